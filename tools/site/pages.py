"""The pages of the book, each read into Markdown."""

import base64
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tools.book.notebook import CHOICE
from tools.site import BuildError

HOME = "README.md"
ABOUT = ["data/README.md", "CHANGELOG.md", "LICENSE"]
# Each part runs from this chapter to the first of the next.
PARTS = {
    "00": "Part I. The model",
    "05": "Part II. Sequential minimal optimisation",
    "11": "Part III. Other solvers",
    "16": "Part IV. Practice",
    "18": "Part V. Further",
    "A": "Appendices",
}
PROGRESS_BAR = re.compile(r"^0% +100%\n#+\n", re.M)
QUESTION = re.compile(rf"^\*\*Quick question .*?(?:\s*{CHOICE.pattern})+", re.M | re.S)
BLANK_CELL = "# Your turn."
STILL = "A still picture. Run the notebook to use the controls."

# Pandoc's Markdown, brought close to Jupyter's and GitHub's.
DIALECT = (
    "markdown+lists_without_preceding_blankline+autolink_bare_uris"
    "-blank_before_header-citations-example_lists-fancy_lists-implicit_figures"
    "-implicit_header_references-raw_tex-simple_tables-multiline_tables"
    "-subscript-superscript"
)


@dataclass(frozen=True)
class Page:
    source: str  # its path in the repository
    part: str  # the group in which the navigation lists it
    title: str
    body: str
    pictures: dict[str, bytes] = field(default_factory=dict)  # by path from the root

    @property
    def name(self) -> str:
        """Its path on the site, without a suffix."""
        return re.sub("README$", "index", Path(self.source).with_suffix("").as_posix())


def read_pages(root: Path) -> list[Page]:
    """In reading order. Folders under notebooks/ are left out: they hold model solutions."""
    home = _markdown_page(root, root / HOME, "")
    chapters = sorted(root.glob("notebooks/*.ipynb"))
    listed = re.findall(r"^\| *\[.*?\]\((docs/[\w-]+\.md)\)", home.body, re.M)
    manual = sorted(root.glob("docs/*.md"))
    order = {root / source: place for place, source in enumerate(listed)}
    manual.sort(key=lambda path: order.get(path, len(listed)))
    about = [root / source for source in ABOUT if (root / source).exists()]
    return [
        home,
        *(_notebook_page(root, path) for path in chapters),
        *(_markdown_page(root, path, "Manual") for path in manual),
        *(_markdown_page(root, path, "About") for path in about),
    ]


def write_pictures(pages: list[Page], folder: Path) -> None:
    for page in pages:
        for name, content in page.pictures.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def escaped(text: str) -> str:
    """Markdown that shows `text` as it is."""
    return re.sub(r"([\\`*_{}\[\]<>#$|~^&@])", r"\\\1", text)


def fenced(code: str, language: str) -> str:
    fence = max(["``", *re.findall("`+", code)], key=len) + "`"
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"


def _markdown_page(root: Path, path: Path, part: str) -> Page:
    text = path.read_text(encoding="utf-8")
    source = path.relative_to(root).as_posix()
    if source == "LICENSE":
        text = f"# Licence\n\n{text}"
    return Page(source, part, *_title_and_body(source, _prose(text)))


def _notebook_page(root: Path, path: Path) -> Page:
    source = path.relative_to(root).as_posix()
    blocks: list[str] = []
    pictures: dict[str, bytes] = {}
    for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
        text = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            blocks.append(_prose(text))
        elif cell["cell_type"] == "code" and text.strip() not in ("", BLANK_CELL):
            if cell["execution_count"] is None:
                raise BuildError(f"{source} has not been run: see `make refresh`")
            blocks.append(_code(text, cell["metadata"]))
            blocks += [_output(source, out, pictures) for out in cell["outputs"]]
    title, body = _title_and_body(source, "\n\n".join(blocks))
    part = PARTS[max(first for first in PARTS if first <= path.name)]
    return Page(source, part, title, body, pictures)


def _code(text: str, metadata: dict[str, Any]) -> str:
    """A folded cell shows its first line, a comment, as it does in JupyterLab."""
    if not metadata.get("jupyter", {}).get("source_hidden"):
        return fenced(text, "python")
    comment, _, code = text.partition("\n")
    summary = f"<summary>Code: {escaped(comment.removeprefix('# '))}</summary>"
    details = f"<details>\n{summary}\n\n{fenced(code, 'python')}\n\n</details>"
    return f"::: folded\n{details}\n:::"


def _output(source: str, output: dict[str, Any], pictures: dict[str, bytes]) -> str:
    """An output as Markdown. A picture is added to `pictures`."""
    if output["output_type"] == "stream":
        text = PROGRESS_BAR.sub("", "".join(output["text"]))
        return fenced(text, "output") if text else ""
    if output["output_type"] == "error":
        return fenced(f"{output['ename']}: {output['evalue']}", "output")
    data = output["data"]
    if "image/png" in data:
        name = f"figures/{Path(source).stem}-{len(pictures) + 1}.png"
        pictures[name] = base64.b64decode("".join(data["image/png"]))
        details = output["metadata"].get("image/png", {})
        size = f"{{width={details['width']}}}" if "width" in details else ""
        picture = f"![{escaped(details.get('alt', ''))}](../{name}){size}"
        return f"::: picture\n{picture}\n:::"
    if "readout" in output["metadata"]:  # it follows an explorer's picture
        lines = [
            *map(escaped, output["metadata"]["readout"].splitlines()),
            f"*{STILL}*",
        ]
        return "::: still\n" + "\\\n".join(filter(None, lines)) + "\n:::"
    if "text/markdown" in data:
        return f"::: displayed\n{''.join(data['text/markdown'])}\n:::"
    if "text/html" in data:
        return fenced("".join(data["text/html"]), "{=html}")
    return fenced("".join(data["text/plain"]), "output")


def _prose(text: str) -> str:
    # Quarto would turn the alt text of a picture that stands alone into a caption.
    text = re.sub(r"^!\[.*\]\(\S+\)$", r"::: picture\n\g<0>\n:::", text, flags=re.M)
    # Pandoc would curl the quotation marks, as it takes this code for prose.
    text = re.sub("<code>.*?</code>", lambda code: code[0].replace('"', r"\""), text)
    return QUESTION.sub(r"::: question\n\g<0>\n:::", text)


def _title_and_body(source: str, text: str) -> tuple[str, str]:
    first, _, body = text.lstrip().partition("\n")
    if not first.startswith("# "):
        raise BuildError(f"{source} must start with a title, as `# Title`")
    return first[2:].strip(), body
