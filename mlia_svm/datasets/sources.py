"""Open a user's file within the size limit, and choose among its parts."""

import bz2
import gzip
import zlib
from collections.abc import Collection, Iterable
from math import isfinite
from pathlib import Path
from typing import Any, TextIO
from zipfile import BadZipFile, ZipFile

from mlia_svm.datasets.cells import clean, is_number

MAX_BYTES = 10**9
MAX_LINE = 10**7
SAMPLE = 2**16  # characters at the top of a file, from which its form is judged
OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
DAMAGE = gzip.BadGzipFile, BadZipFile, EOFError, KeyError, SyntaxError, zlib.error


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"it holds more than the limit of {MAX_BYTES:,} bytes")


def check_unpacked_size(path: Path) -> None:
    suffix, size = path.suffix.lower(), 0
    check_size(path.stat().st_size)
    if suffix in OPENERS:  # these record no size that can be trusted
        with OPENERS[suffix](path) as file:
            while block := file.read(2**20):
                check_size(size := size + len(block))
    elif suffix in (".zip", ".xlsx", ".xlsm", ".npz"):
        with ZipFile(path) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))


def open_text(path: Path, encoding: str, errors: str = "strict") -> TextIO:
    opener = OPENERS.get(path.suffix.lower(), open)
    return opener(path, "rt", encoding=encoding, errors=errors)


def first_lines(file: TextIO) -> list[str]:
    lines, size = list[str](), 0
    while (size < SAMPLE or len(lines) < 10) and (line := file.readline(MAX_LINE)):
        if len(line) == MAX_LINE:
            raise ValueError(f"a line reaches the limit of {MAX_LINE:,} characters")
        lines.append(line)
        size += len(line)
    return lines


def sheet_text(path: Path, part: str | None, decimal: str | None) -> str:
    """A sheet of a workbook, with tabs between its cells and a line for each row."""
    import pandas as pd

    as_stored = {"header": None, "dtype": object, "na_filter": False}
    book = pd.read_excel(path, None, engine="openpyxl", **as_stored)
    # A sheet of notes has no numbers, so it is not worth asking about.
    names = [n for n in book if any(is_number(str(c)) for c in book[n].values.flat)]
    sheet = book[part if part in book else choose(names or book, part, "sheets")]
    typed = (clean(cell) for cell in sheet.values.flat if isinstance(cell, str))
    commas = decimal == "," or any("," in cell and is_number(cell) for cell in typed)

    def as_text(value: Any) -> str:
        if commas and isinstance(value, float) and isfinite(value):
            # Exact, and with no decimal mark to clash with that of numbers stored as text.
            digits, power = f"{value:.16e}".replace(".", "").split("e")
            return f"{digits}e{int(power) - 16}"
        return " ".join(str(value).split())

    return sheet.map(as_text).to_csv(sep="\t", header=False, index=False)


def choose(parts: Collection[str], part: str | None, noun: str) -> str:
    """Parts are often a training set and a test set, so they are never joined or guessed."""
    if part is None and len(parts) == 1:
        return next(iter(parts))
    if part is None or part not in parts:
        advice = "choose one with part=, or several with part=[train, test]"
        raise ValueError(f"it has the {noun} {listed(parts)}; {advice}")
    return part


def listed(names: Iterable[Any]) -> str:
    shown = [repr(str(name)[:40]) for name in names]
    return ", ".join([*shown[:9], "...", *shown[-3:]] if len(shown) > 12 else shown)
