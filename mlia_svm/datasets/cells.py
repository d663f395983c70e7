"""What a cell holds: a word, a missing value, or a number such as 1234.5 or 1 234,5."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from mlia_svm.core.checks import Array

USUAL_MISSING = ["", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "?"]
MISSING = {*map(str.lower, USUAL_MISSING), "none", "<na>", "n.a.", "\\n", "--", *".-–—"}
# Joiners stay where they shape Arabic and Indic letters, or emoji.
INVISIBLE = re.compile(
    r"[\xad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
    r"|(?<![^\0-\u05ff])[\u200c\u200d]|[\u200c\u200d](?![^\0-\u05ff])"
)
TRUTH = {"true": 1.0, "false": 0.0, "1": 1.0, "0": 0.0}
MARKS = (".", ","), (",", ".")  # the decimal mark M, and G, which groups thousands
FORM = r"[-+−]?(?=[M]?\d)(\d*|[1-9]\d{0,2}([G'’ ])\d{3}(\2\d{3})*)([M]\d*)?([eE][-+−]?\d+)?"
FITS = {m: re.compile(FORM.replace("M", m).replace("G", g)).fullmatch for m, g in MARKS}
PLAIN = {m: str.maketrans(f"{m}−", ".-", f"{group}'’ ") for m, group in MARKS}


def clean(cell: str) -> str:
    """Cells that look alike become equal: no invisible characters, and plain spaces."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", INVISIBLE.sub("", cell))
    return cell.strip() if "\n" in cell else " ".join(cell.strip("\0\1").split())


def is_number(cell: str) -> bool:
    return bool(FITS["."](cell) or FITS[","](cell)) or cell.lower() in TRUTH


def is_word(cell: str) -> bool:
    return cell.lower() not in MISSING and not is_number(cell)


def mostly_numbers(cells: Iterable[str]) -> bool:
    return sum(is_number(c) or -(c.lower() not in MISSING) for c in cells) > 0


def interpret(column: Any, mark: str | None, missing: Any, as_text: bool) -> Array:
    """A pandas column of text as numbers, if all its cells are, or else as clean text."""
    codes, distinct = column.fillna("").factorize()
    found = list(map(clean, distinct))
    gaps = set(missing or (cell for cell in found if cell.lower() in MISSING))
    if not missing and any(map(is_word, found)):  # among words, some markers are words
        gaps -= {"None", "none", "NONE", "Na", "Nan", "-" if "+" in found else "+"}
    absent = np.array([cell in gaps for cell in found])
    as_text |= any(len(cell) > 15 and cell.isdecimal() for cell in found)  # long codes
    if as_text or not np.isfinite((values := to_numbers(found, mark))[~absent]).all():
        values = np.array(one_spelling(found, set(found)), object)
    return whole(np.where(absent, np.nan, values))[codes]


def decimal_mark(columns: Iterable[Collection[str]], separator: str) -> str | None:
    """The mark that the numbers prove. 1,234 proves none, nor 1.234 between semicolons."""
    numbers = (cell for column in filter(mostly_numbers, columns) for cell in column)
    marked = [cell for cell in numbers if "," in cell or "." in cell]
    fits = Counter("".join(m for m in ".," if FITS[m](c)) for c in marked)
    if fits["."] or fits[","]:
        return max(".,", key=fits.__getitem__)
    return "." if marked and separator != ";" and "," not in "".join(marked) else None


def to_numbers(cells: Collection[str], mark: str | None) -> Array:
    """The cells' values, with NaN for each that is not a number with this decimal mark."""
    if all(cell.lower() in TRUTH or cell.lower() in MISSING for cell in cells):
        return np.array([TRUTH.get(cell.lower(), np.nan) for cell in cells])
    fits, plain = FITS[mark or "."], PLAIN[mark or "."]
    sure = (c if mark or not ("," in c or "." in c) else "" for c in cells)
    return np.array([float(c.translate(plain)) if fits(c) else np.nan for c in sure])


def one_spelling(cells: Iterable[str], known: Collection[str]) -> list[str]:
    """1.0 becomes 1, if that is among the known cells."""
    short = ((cell, re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", cell)) for cell in cells)
    return [brief if brief in known else cell for cell, brief in short]


def whole(values: Array) -> Array:
    """Numbers such as 1.0 become integers, so that every format gives the same."""
    exact = values.dtype.kind == "f" and (np.abs(values) < 2**53).all()
    return values.astype(np.int64) if exact and not (values % 1).any() else values
