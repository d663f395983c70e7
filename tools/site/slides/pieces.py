"""Cut a chapter into the pieces that a slide can show: sentences, displays, figures and so on."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from tools.book.notebook import FENCE, INLINE

KINDS = "sentence", "display", "box", "figure", "table", "code", "output", "question"
TABLE_LETTERS = 700  # on one slide
# What follows the summary is for the reader alone, and holds the solutions.
END = re.compile(r"^## (Terms|Exercises|Write it yourself|Sources)\b", re.M)
BLOCK = re.compile(
    r"^::: (?P<div>\w+)\n(?P<inside>[\s\S]*?)\n:::$"
    r"|^(?P<folded><details>[\s\S]*?</details>)"
    rf"|(?P<fenced>{FENCE})"
    r"|^#+ (?P<heading>.+?) \{#(?P<identifier>.+)\}$"
    r"|^(?P<box>(?:>.*\n?)+)"
    r"|^(?P<table>(?:\|.*\n?)+)"
    r"|^ *(?P<display>\$\$[\s\S]+?\$\$)"
    r"|^ *(?:- |(?P<item>\d+)\. )?(?P<paragraph>\S.*(?:\n(?! *(?:- |\d+\. |\$\$|```|$)).*)*)",
    re.M,
)
LABEL = re.compile(r" ?\[\]\{#[\w-]+ \.label\}")
CAPTION = re.compile(r"\*\*(?P<name>Figure [\w.]+?)\.\*\* ")
# No sentence ends inside maths, code, brackets or emphasis, so "*Proof.*" joins the next.
STOP = re.compile(
    rf"{INLINE}|\b(?:[Cc]h|i\.i\.d)\. [a-z\d]|\*+[^*]+\*+|(?P<mark>[(\[\])])"
    r'|(?P<stop>(?<=[.?!])|(?<=[.?!][)"]))\s+(?!\s|\$\\square)'
)


@dataclass(frozen=True)
class Piece:
    kind: str
    markdown: str
    section: str = ""
    anchor: str = ""  # the section's, on the chapter's page
    block: int = 0  # the sentences of a paragraph share it
    item: str | None = None  # the number of the list item that it starts
    caption: str = ""
    is_explorer: bool = False

    @property
    def words(self) -> str:
        """What an outline's line is looked for in."""
        return plain(f"{self.caption} {self.markdown}")


def plain(markdown: str) -> str:
    """On one line, without emphasis and the addresses of links."""
    text = re.sub(r"\[((?:[^][]|\[.*?\])*)\](\(\S*?\)|\{.*?\})", r"\1", markdown)
    return " ".join(re.sub(r"^>|\*", "", text, flags=re.M).split())


def cut(body: str) -> list[Piece]:
    """The pieces of a page's body, whose headings have identifiers, up to its summary's end."""
    pieces: list[Piece] = []
    section = anchor = ""
    lecture = LABEL.sub("", END.split(body, maxsplit=1)[0])
    for block, match in enumerate(BLOCK.finditer(lecture)):
        if match["heading"]:
            section, anchor = match["heading"], match["identifier"]
        elif match["div"] == "still":  # it follows an explorer's picture
            pieces[-1] = replace(pieces[-1], is_explorer=True)
        elif CAPTION.match(match["paragraph"] or ""):
            _give_caption(pieces, match["paragraph"])
        for k, part in enumerate(_parts(match)):
            item = match["item"] if k == 0 else None
            pieces.append(Piece(*part, section, anchor, block, item))
    return pieces


def _give_caption(pieces: list[Piece], caption: str) -> None:
    for place, piece in enumerate(pieces):
        if piece.kind == "figure" and not piece.caption:
            pieces[place] = replace(piece, caption=caption)


def _parts(match: re.Match[str]) -> Iterator[tuple[str, str]]:
    """The kind and the text of each piece of a block."""
    text = (match["inside"] or match[0]).strip()
    if match["paragraph"]:
        for sentence in sentences(CAPTION.sub("", match["paragraph"])):
            yield "sentence", sentence
    elif match["table"]:
        yield from (("table", part) for part in _short_tables(text))
    elif match["div"] == "picture":
        yield "figure", text
    elif match["div"] == "question":
        yield "question", text
    elif match["fenced"] or match["div"] == "displayed":
        yield from _fenced(text)
    else:
        yield from ((kind, text) for kind in ("box", "display") if match[kind])


def _short_tables(table: str) -> Iterator[str]:
    """A long table in parts, each with the header."""
    header, rule, *rows = table.splitlines()
    for part in even_parts([len(plain(row)) for row in rows], TABLE_LETTERS):
        yield "\n".join([header, rule, *(rows[k] for k in part)])


def even_parts(lengths: list[int], most: int) -> list[list[int]]:
    """The places of `lengths`, in runs of about equal sums, with a mean of at most `most`."""
    total = sum(lengths)
    count, parts = -(-total // most), defaultdict(list)
    for place, end in enumerate(accumulate(lengths)):
        parts[(end - lengths[place] / 2) * count // total].append(place)
    return list(parts.values())


def _fenced(text: str) -> Iterator[tuple[str, str]]:
    if not text.startswith("```"):
        yield "output", text
        return
    first, *lines, last = text.splitlines()
    language = first.lstrip("`")
    if language == "python":
        for definition in "\n".join(lines).split("\n\n\n"):
            yield "code", f"{first}\n{definition}\n{last}"
    else:
        yield "table" if language == "{=html}" else "output", text


def sentences(paragraph: str) -> Iterator[str]:
    start = depth = 0
    for match in STOP.finditer(paragraph):
        if match["mark"]:
            depth += 1 if match["mark"] in "([" else -1
        elif match["stop"] is not None and depth <= 0:
            yield paragraph[start : match.start()]
            start = match.end()
    if rest := paragraph[start:].strip():
        yield rest
