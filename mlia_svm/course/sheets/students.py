"""Read a class list, and give each student a file name."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from mlia_svm.datasets.cells import clean

MAX_BYTES, MAX_STUDENTS, MAX_NAME = 10**7, 5000, 200
SEPARATORS = ",;\t"
HEADING = re.compile(
    r"students?|(student|full|user)?[ _-]?(id|name|number|e-?mail)s?", re.IGNORECASE
)
SAVE_AS = 'save it as UTF-8 text, or as "CSV UTF-8" from a spreadsheet'
Rows = Iterator[tuple[int, list[str]]]


def read_students(path: Path, columns: Sequence[str] = ()) -> list[str]:
    """The ids or names in a file: one a line, or in the columns with these headings."""
    try:
        text = _text(path)
        return _checked(_in_columns(text, columns) if columns else _one_a_line(text))
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


def file_names(students: Sequence[str]) -> list[str]:
    """Each name's letters and digits, distinct even on a disk that ignores case."""
    names, taken = [], set()
    for student in students:
        kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in student)
        # At up to four bytes a character, this stays within a file name's 255.
        name = stem = "-".join("".join(kept).split())[:50].rstrip("-") or "student"
        numbers = count(2)
        while name.upper().casefold() in taken:
            name = f"{stem}_{next(numbers)}"
        taken.add(name.upper().casefold())
        names.append(name)
    return names


def _text(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise ValueError(f"it holds more than the limit of {MAX_BYTES:,} bytes")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"it is not UTF-8 text; {SAVE_AS}") from None
    if "\0" in text:
        raise ValueError(f"it is not plain text; {SAVE_AS}")
    return text


def _rows(text: str, separator: str) -> Rows:
    """Each row that is not blank, with the number of its first line."""
    lines = io.StringIO(text, newline=None)
    reader, number = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    for row in reader:
        cells = list(map(clean, row))
        if any(cells):
            yield number, cells
        number = reader.line_num + 1


def _one_a_line(text: str) -> Iterator[tuple[int, str]]:
    first = True
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        # A spreadsheet pads a row with empty cells, and quotes a name with a comma.
        line = line.strip(f"{SEPARATORS} \n")
        if quoted := re.fullmatch(r'"((?:[^"]|"")*)"', line):
            line = quoted[1].replace('""', '"')
        elif re.search(r'[;\t]|,(?! )|, "', line):
            raise ValueError(
                f"line {number} has several columns; "
                "give the heading of the students' column with --column"
            )
        elif line.count('"') % 2:
            raise _open_quote(number)
        if not (name := clean(line)):
            continue
        if not HEADING.fullmatch(name):
            yield number, name
        elif not first:
            raise ValueError(
                f"line {number} looks like a heading; "
                f"remove it, or skip the lines above it with --column {name!r}"
            )
        first = False


def _open_quote(number: int) -> ValueError:
    return ValueError(f"line {number} has a quote that does not close on that line")


def _in_columns(text: str, columns: Sequence[str]) -> Iterator[tuple[int, str]]:
    rows, places = _below_headings(text, columns)
    for number, cells in rows:
        chosen = [cells[place] for place in places if place < len(cells)]
        if not any(chosen):
            raise ValueError(f"line {number} has nothing under {columns[0]!r}")
        if any("\n" in cell for cell in chosen):  # it may have swallowed other students
            raise _open_quote(number)
        yield number, " ".join(filter(None, chosen))


def _below_headings(text: str, columns: Sequence[str]) -> tuple[Rows, list[int]]:
    """The rows after the one with these headings, which also shows the separator."""
    wanted = [clean(column).casefold() for column in columns]
    # Of the separators that reveal the headings, the right one finds the most cells.
    found = []
    for separator in SEPARATORS:
        rows = _rows(text, separator)
        for _, cells in rows:
            headings = [" ".join(cell.casefold().split()) for cell in cells]
            if set(wanted) <= set(headings):
                found.append((headings, rows))
                break
    if not found:
        raise ValueError(f"no row has the heading {' and '.join(map(repr, columns))}")
    headings, rows = max(found, key=lambda each: len(each[0]))
    return rows, [headings.index(heading) for heading in wanted]


def _checked(numbered: Iterator[tuple[int, str]]) -> list[str]:
    students, lines = [], dict[str, int]()
    for number, name in numbered:
        if len(name) > MAX_NAME:
            raise ValueError(
                f"line {number} is over the limit of {MAX_NAME} characters"
            )
        if (first := lines.setdefault(name.casefold(), number)) != number:
            raise ValueError(
                f"{name!r} is on lines {first} and {number}; "
                "remove one, or use ids if they are two students"
            )
        students.append(name)
        if len(students) > MAX_STUDENTS:
            raise ValueError(
                f"it lists more than the limit of {MAX_STUDENTS:,} students"
            )
    if not students:
        raise ValueError("it lists no students")
    return students
