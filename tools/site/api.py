"""The API reference: a page for each module that has an `__all__`, from its docstrings."""

import inspect
import pkgutil
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import griffe

from tools.site.pages import Page, escaped, fenced

WIDTH = 88


def api_pages(root: Path, package: str) -> list[Page]:
    top = griffe.load(package, search_paths=[root], allow_inspection=False)
    modules = [top, *(module for _, module in sorted(top.modules.items()))]
    return [
        Page(
            f"api/{module.name}.md",
            "API reference",
            module.path,
            "\n\n".join(_module(module)),
        )
        for module in modules
        if not module.is_alias and module.exports
    ]


def _module(module: Any) -> Iterator[str]:
    yield _docstring(module)
    for name in sorted(module.exports, key=str.lower):
        member = module[name]
        if (
            member.is_module
        ):  # griffe lets a file hide the function that it is named after
            member = member[name]
        yield f"## `{name}`"
        yield fenced(_declaration(member), "python")
        yield _docstring(member)
        if member.is_class:
            yield from _members(member)


def _members(owner: Any) -> Iterator[str]:
    """Public fields, properties and methods, with those inherited within the package."""
    members = [
        member
        for name, member in owner.all_members.items()
        if not name.startswith("_") or name == "__call__"
        if not member.is_attribute or member.annotation is not None
        if name not in owner.parameters
    ]
    bare = [m for m in members if m.is_attribute and not m.docstring]
    if bare:
        fields = "\n".join(map(_declaration, bare))
        yield f"::: member\n{fenced(fields, 'python')}\n:::"
    for member in members:
        if member.is_function or member.docstring:
            code = fenced(_declaration(member), "python")
            yield f"::: member\n{code}\n\n{_docstring(member)}\n\n:::"


def _declaration(member: Any) -> str:
    if member.is_attribute:
        if member.annotation is not None:
            return f"{member.name}: {member.annotation}"
        assigned = f"{member.name} = {member.value}"
        return assigned if len(assigned) <= WIDTH else member.name
    if member.is_class and not list(_parameters(member)):
        bases = ", ".join(map(str, member.bases))
        return f"class {member.name}({bases})".removesuffix("()")
    if member.is_class:
        start, end = f"class {member.name}", ""
    else:
        start = f"def {member.name}"
        end = f" -> {member.returns}" if member.returns else ""
    parameters = list(_parameters(member))
    line = f"{start}({', '.join(parameters)}){end}"
    if len(line) <= WIDTH:
        return line
    return "\n".join([f"{start}(", *(f"    {p}," for p in parameters), f"){end}"])


def _parameters(member: Any) -> Iterator[str]:
    kinds = griffe.ParameterKind
    starred = False
    for parameter in member.parameters:
        if parameter.name in ("self", "cls"):
            continue
        if parameter.kind is kinds.keyword_only and not starred:
            yield "*"
        starred |= parameter.kind in (kinds.keyword_only, kinds.var_positional)
        stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}.get(parameter.kind)
        text = f"{stars or ''}{parameter.name}"
        if parameter.annotation is not None:
            text += f": {parameter.annotation}"
        if parameter.default is not None and not stars:
            text += f" = {parameter.default}"
        yield text


def _docstring(member: Any) -> str:
    """Docstrings are plain text with `code`, so the stars of `a * b * c` must survive."""
    text = member.docstring.value if member.docstring else ""
    # A decorator fills in the text that classes share.
    if re.search(r"^\$\w+$", text, re.M):
        text = inspect.getdoc(pkgutil.resolve_name(member.path)) or ""
    return "\n\n".join(map(_paragraph, text.split("\n\n")))


def _paragraph(text: str) -> str:
    if re.search("^( |>>>|---)", text, re.M):  # laid out by hand
        return fenced(text, "output")
    pieces = re.split("(`[^`]+`)", text)
    pieces[::2] = map(escaped, pieces[::2])
    return "".join(pieces)
