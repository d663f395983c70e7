"""The page beside the files: each figure's caption and alt text, and whom to credit."""

import re
from collections.abc import Collection
from textwrap import indent

from mlia_svm import book
from mlia_svm.cli.figures.chapters import Chapter, NumberedFigure

INDEX = "figures.md"
FORMATS = ("svg", "pdf")
CREDIT = """\
# Figures

From *Support Vector Machines, Step by Step*, by the mlia_svm developers,
under the [MIT licence](#licence).

Some figures show public data:

- the Palmer penguins, by Kristen Gorman and the Palmer Station LTER (CC0 1.0);
- Breast Cancer Wisconsin (Diagnostic), by Wolberg, Street and Mangasarian (CC BY 4.0);
- the handwritten digits, by Alpaydin and Kaynak (UCI Machine Learning Repository);
- word counts from the SpamAssassin public corpus (CC0 1.0)."""
# A link within the book would lead nowhere from here. Maths is stepped over.
LINK = re.compile(r"(\$[^$]+\$)|\[([^\[\]]+)\]\((?!https?:)[^()\s]+\)")


def index_page(chapters: list[Chapter], files: Collection[str]) -> str:
    """Markdown for the figures that are among `files`, whichever run drew them."""
    parts = [CREDIT]
    for chapter in chapters:
        entries = [part for f in chapter.figures for part in _entry(f, files)]
        if entries:
            parts += [f"## {chapter.title}", *entries]
    licence = (book.book_folder() / "LICENSE").read_text(encoding="utf-8")
    return "\n\n".join([*parts, "## Licence", licence])


def _entry(figure: NumberedFigure, files: Collection[str]) -> list[str]:
    names = [name for name in map(figure.file_name, FORMATS) if name in files]
    if not names:
        return []
    parts = [
        f"### {figure.title}",
        ", ".join(f"[{name}]({name})" for name in names),
        LINK.sub(r"\1\2", figure.caption),
        f"Alt text: {figure.alt}",
    ]
    if figure.readout:
        parts += ["Readout:", indent(figure.readout, "    ")]
    return parts
