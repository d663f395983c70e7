"""Find what divides a table's cells, and check its rows before pandas parses them."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from typing import Any, NamedTuple, TextIO

from mlia_svm.datasets.cells import FITS, clean, is_number
from mlia_svm.datasets.sources import first_lines, listed

Sample = dict[int, list[str]]  # the first rows, each under its number in the file
Lines = Iterator[tuple[int, str]]
WORD = re.compile(r"\w")
QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*"')


class Layout(NamedTuple):
    top: int  # the row of the header or, if there is none, the first row of data
    left: int  # the table's cells are row[left:right]
    right: int
    names: list[str]


def first_rows(file: TextIO, separator: str | None, skip: int) -> tuple[Sample, str]:
    """The first rows, without blank ones and repeats of a header, and the separator."""
    next(islice(file, skip, skip), None)
    lines = first_lines(file)
    if lines and (stated := re.match(r'"?sep=(.)"?\W*$', lines[0], re.I)):  # Excel's
        lines[0], separator = "\n", separator or stated[1]
    separator, sample = separator or _find_separator(lines), Sample()
    for row, line in (numbered := _numbered(chain(lines, file), count(skip + 1))):
        cells = list(map(clean, _split(row, line, numbered, separator)))
        if any(map(is_number, cells)) or any(cells) and cells not in sample.values():
            sample[row] = cells
        if sample and row >= skip + len(lines):
            break
    if not sample:
        raise ValueError("it has no rows of data")
    return sample, separator


def data_lines(file: TextIO, layout: Layout, mark: str, rows: Any) -> Iterator[str]:
    """The table's rows in blocks, with their numbers added to `rows`. pandas pads a short one."""
    (top, _, _, names), numbers, heading = layout, count(layout.top), ""
    next(islice(file, top - 1, top - 1), None)
    if names:
        row, line = next(below := _numbered(file, numbers))
        heading, _ = line.strip(), _split(row, line, below, mark)
    while block := list(islice(file, 200)):
        if _is_plain(block, text := "".join(block), layout, mark, heading):
            rows.extend(islice(numbers, len(block)))
            yield text
            continue
        rest = iter(block)
        below = _numbered(chain(rest, file), numbers)
        kept = []
        for row, line in _numbered(rest, numbers):
            if names and line.strip() == heading:  # joined files repeat it
                _split(row, line, below, mark)
            elif line := _checked(row, line, below, layout, mark):
                rows.append(row)
                kept.append(line)
        if kept:
            yield "".join(kept)


def _is_plain(
    lines: list[str], text: str, layout: Layout, mark: str, heading: str
) -> bool:
    """Whether pandas can take these lines as they are. `text` is all of them."""
    if layout.left or any(
        odd and odd in text for odd in ('"', "\0", "\ufeff", heading)
    ):
        return False
    if mark == " ":
        widths = {len(line.encode().split()) for line in lines}
    else:
        widths = {line.count(mark) + 1 for line in lines}
    return widths == {layout.right} and all(map(WORD.search, lines))


def _checked(row: int, line: str, below: Lines, layout: Layout, mark: str) -> str:
    """The row as pandas should see it, or nothing if it is blank."""
    _, left, right, _ = layout
    if _is_plain([line], line, layout, mark, ""):
        return line
    if not any(map(clean, cells := _split(row, line, below, mark))):
        return ""
    if len(cells) < right or clean("".join(cells[:left] + cells[right:])):
        raise ValueError(
            f"row {row} has {len(cells)} cells ({listed(cells)}), but the table "
            f"runs from column {left + 1} to column {right}"
        )
    escaped = [cell.replace('"', '""') for cell in cells[left:right]]
    line = '"' + f'"{mark}"'.join(escaped) + '"\n'
    return line.replace("\0", "\1")  # pandas would end the cell there


def _numbered(lines: Iterable[str], numbers: Iterator[int]) -> Lines:
    return ((next(numbers), line.lstrip("\ufeff")) for line in lines)


def _split(row: int, line: str, below: Lines, mark: str) -> list[str]:
    """The cells of the row that starts with this line. A quoted cell may run on below."""
    line = line.replace("\t", " ").strip() + "\n" if mark == " " else line
    text = chain([line], (more for _, more in below))
    reader = csv.reader(text, delimiter=mark, skipinitialspace=True, strict=True)
    try:  # unless it is strict, the reader lets a stray quote swallow the rows below
        return next(reader)
    except csv.Error as error:
        raise ValueError(f"row {row}: {error}; check its quotes") from None


def _find_separator(lines: list[str]) -> str:
    """The one that gives rows of equal length with the largest share of numbers."""
    text = QUOTED.sub("quoted", "".join(line for line in lines if line[:2] != "# "))
    top, commas = text.strip().partition("\n")[0], re.findall(r"(?m)^.*,.*", text)
    if commas and "," not in top and all(FITS[","](line.strip()) for line in commas):
        advice = 'pass separator=";" for one column, or separator="," for two'
        raise ValueError(f"{commas[0]!r} could have a decimal comma; {advice}")
    lines = text.split("\n")
    is_there = {mark: mark in text for mark in "\t;,|"} | {
        " ": " " in text or "\t" in text
    }
    scores = {mark: _score(lines, mark) if is_there[mark] else 0 for mark in is_there}
    best = max("\t;,|", key=scores.__getitem__)
    if best == "," and scores[best] == scores[" "] > 0:
        raise ValueError('commas or spaces could divide it; pass separator="," or " "')
    # Tabs are spaces too, so a label such as "class 1" must not tip the balance.
    return best if scores[best] * (2 if best == "\t" else 1) > scores[" "] else " "


def _score(lines: list[str], mark: str) -> float:
    """A row counts for little if it seems to be divided by something else as well."""
    other = r"[,;|]" if mark == " " else r"^[-+]?[\d.,]+ [-+.]?\d"
    scores, headed = defaultdict(float, {0: 0.0}), set()
    for line in lines:
        cells = re.findall(r"[^ \t]+", line) if mark == " " else line.split(mark)
        words = [c for c in map(clean, cells) if not is_number(c) or c[-1] == ","]
        if (n := len(cells)) > 1 and any(cells):
            mixed = n not in headed and any(re.search(other, word) for word in words)
            headed |= {n} if len(words) == n and not mixed and mark != " " else set()
            scores[n] += (2 - len(words) / n) * (0.001 if mixed else 1)
    return max(scores.values())
