"""Which source files a compiled function may depend on, and a digest of them."""

import ast
import hashlib
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

PACKAGE = __name__.partition(".")[0]
ROOT = Path(__file__).parents[__name__.count(".")]  # the folder that holds the package


@cache
def source_digest(module: str) -> bytes | None:
    """It covers a module of ours and all of ours that it imports, at any remove.

    Numba builds their functions and constants into the module's loops. With no source, None.
    """
    if not _find(module):
        return None
    digests, waiting = dict[Path, bytes](), [module]
    while waiting:
        path = _find(waiting.pop())
        if path and path not in digests:
            digests[path], imported = _read(path)
            waiting += imported
    return hashlib.sha256(b"".join(digests[path] for path in sorted(digests))).digest()


@cache
def _find(name: str) -> Path | None:
    if name.partition(".")[0] != PACKAGE:
        return None
    stem = ROOT.joinpath(*name.split("."))
    paths = stem / "__init__.py", stem.with_suffix(".py")
    return next((path for path in paths if path.is_file()), None)


@cache
def _read(path: Path) -> tuple[bytes, list[str]]:
    """A file's digest and what it imports. Read once: a later edit is not what runs here."""
    source, names = path.read_bytes(), []
    package = ".".join(path.parent.relative_to(ROOT).parts)
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            names += [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
    return hashlib.sha256(source).digest(), names
