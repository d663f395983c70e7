"""What a stored chapter says of its figures: their numbers, labels, captions and cells."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlia_svm import book

# A caption is one paragraph. The next figure's label may stand at its end.
LABEL_OR_CAPTION = re.compile(
    r'<a id="fig-(?P<label>[\w-]+)"></a>'
    r"|\*\*Figure \d+\.(?P<place>\d+)\.\*\* (?P<caption>(?s:.*?))(?=<a id=|\n\n|\Z)"
)


@dataclass(frozen=True)
class NumberedFigure:
    chapter: int
    place: int
    label: str
    caption: str
    alt: str
    readout: str  # the words that go with an explorer's opening picture
    cell: int  # the code cell that draws it, as an index of the chapter's `code`

    @property
    def title(self) -> str:
        return f"Figure {self.chapter}.{self.place}"

    def file_name(self, format: str) -> str:
        return f"{self.chapter:02}-{self.place:02}_{self.label}.{format}"


@dataclass(frozen=True)
class Chapter:
    path: Path
    number: int
    title: str
    code: list[str]
    figures: list[NumberedFigure]


def read_chapters() -> list[Chapter]:
    """In the book's order. The appendices have no figures."""
    paths = sorted(book.notebooks_folder().glob("[0-9]*"))
    return [read_chapter(path) for path in paths if book.CHAPTER.fullmatch(path.name)]


def read_chapter(path: Path) -> Chapter:
    """A label names the next caption, and a caption follows the cell that draws its figure."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
    except (ValueError, LookupError, TypeError) as error:
        raise ValueError(f"{path} is not a notebook") from error
    number, code, figures = int(path.name[:2]), list[str](), []
    label, alt, readout = "", "", ""
    for cell in cells:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code":
            code.append(source)
            alt, readout = _stored_words(cell)
            continue
        for match in LABEL_OR_CAPTION.finditer(source):
            if match["label"]:
                label = match["label"]
                continue
            place, caption = int(match["place"]), match["caption"].strip()
            if not label:
                raise ValueError(
                    f"{path.name}: figure {number}.{place} has no label to name its file; "
                    'put <a id="fig-what-it-shows"></a> before the picture'
                )
            words = label, caption, alt, readout
            figures.append(NumberedFigure(number, place, *words, len(code) - 1))
            label = ""
    heading = re.search(r"^# (.+)", "".join(cells[0]["source"]), re.M)
    return Chapter(path, number, heading[1] if heading else path.stem, code, figures)


def _stored_words(cell: dict[str, Any]) -> tuple[str, str]:
    """The alt text and the readout in a code cell's outputs."""
    metadata: dict[str, Any] = {}
    for output in cell["outputs"]:
        metadata |= output.get("metadata", {})
    return metadata.get("image/png", {}).get("alt", ""), metadata.get("readout", "")
