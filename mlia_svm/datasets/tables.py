"""A table in a file, parsed by pandas. A fault is reported by its row and column."""

import io
import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from warnings import catch_warnings

import numpy as np

from mlia_svm.datasets import cells
from mlia_svm.datasets.cells import clean, is_number, is_word
from mlia_svm.datasets.columns import find_columns, is_id
from mlia_svm.datasets.layout import find_layout
from mlia_svm.datasets.rows import data_lines, first_rows
from mlia_svm.datasets.sources import open_text, sheet_text

INFINITE = re.compile(r"[-+−]?(inf|infinity|∞)", re.I)


@dataclass
class Options:
    """What the user says of how a table is written. None leaves it to be found."""

    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    skip_rows: int = 0
    missing: Sequence[str] | None = None
    encoding: str = "utf-8-sig"
    part: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.header, bool | np.bool_ | None):  # pandas' 0 means True
            raise ValueError(f"header must be True or False, got {self.header!r}")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f'decimal must be "." or ",", got {self.decimal!r}')
        mark = self.separator
        if mark is not None and not (isinstance(mark, str) and len(mark) == 1):
            raise ValueError(f'separator must be one character, or " ", got {mark!r}')
        if not isinstance(self.skip_rows, int) or self.skip_rows < 0:
            raise ValueError(f"skip_rows must be 0 or more, got {self.skip_rows!r}")
        if self.missing is not None:
            self.missing = sorted({"", *map(str, np.ravel(self.missing))})


class Table:
    """`frame` holds the numbers and the text, and `rows` each row's number in the file."""

    def __init__(self, path: Path, stated: Options) -> None:
        self.stated, self._open = stated, lambda: open_text(path, stated.encoding)
        if is_sheet := path.suffix.lower() in (".xlsx", ".xlsm"):
            sheet = sheet_text(path, stated.part, stated.decimal)
            self._open = lambda: io.StringIO(sheet, newline=None)
        elif stated.part is not None:
            raise ValueError("it has no sheets or folders; leave part= out")
        with self._open() as file:
            given = "\t" if is_sheet else stated.separator
            sample, self.separator = first_rows(file, given, stated.skip_rows)
        self.layout = find_layout(sample, stated.header, spaced=self.separator == " ")
        top, left, right, names = self.layout
        body = [row for number, row in sample.items() if number >= top + bool(names)]
        if not body:
            raise ValueError("it has no rows of data")
        columns = [[row[j] for row in body if j < len(row)] for j in range(left, right)]
        self.mark = stated.decimal or cells.decimal_mark(columns, self.separator)

        worded = {j for j, column in enumerate(columns) if any(map(is_word, column))}
        self.frame = frame = self._parse(range(right - left), worded)
        odd = [j for j, dtype in frame.dtypes.items() if dtype.kind not in "iuf"]
        if late := [j for j in odd if j not in worded]:  # pandas may have altered them
            frame[late] = self._parse(late, late)
        found = (list(map(clean, frame[j].dropna())) for j in odd)
        self.mark = self.mark or cells.decimal_mark(found, self.separator)
        for j in odd:
            frame[j] = cells.interpret(frame[j], self.mark, stated.missing, False)
        frame.columns = names or range(right - left)

    def to_frame(self, text: Any, like: Any) -> Any:
        """The table, unless a slip has turned a column of numbers into categories."""
        frame, width = self.frame, self.frame.shape[1]
        if like is not None and not self.layout.names and width != like.attrs["width"]:
            if width != like.shape[1]:
                raise ValueError(f"it has {width} columns, and not {like.shape[1]}")
            frame.columns = like.columns
        earlier = {} if like is None else like.dtypes
        kept = find_columns(frame, text)
        for name in frame:
            if name in kept or name in earlier and earlier[name].kind == "O":
                frame[name] = self.text(name)
            elif name in earlier:
                self.check_numbers(name, "It held numbers before, or TRUE and FALSE")
            elif like is None and self._is_numeric(name):
                self.check_numbers(name, f"To keep it as text, pass text=[{name!r}]")
        if indexed := frame.columns[0] == "Unnamed: 0" and is_id(frame, "Unnamed: 0"):
            frame = frame.set_index("Unnamed: 0").rename_axis(None)
        options = vars(self.stated) | {"header": bool(self.layout.names)}
        frame.attrs = {"options": options, "width": width, "row_names": bool(indexed)}
        return frame

    def _is_numeric(self, name: Any) -> bool:
        found, numbers = self.frame[name].dropna(), self.numbers(name).dropna()
        enough = len(numbers) >= (0.5 if (numbers % 1).any() else 0.9) * len(found)
        return enough or all(is_number(c) or INFINITE.fullmatch(c) for c in found)

    def check_numbers(self, name: Any, advice: str) -> None:
        """Name the first cell that is neither missing nor a finite number."""
        column, finite = self.frame[name], np.isfinite(self.numbers(name).to_numpy())
        if finite.all():
            return
        if (faulty := column.notna() & ~finite).any():
            words = faulty & column.map(str).map(is_word)  # "yes" before TRUE
            mend = "Mend it, or delete the row if it holds units or totals. "
            advice = mend * bool(finite.mean() >= 0.5) + advice
            self.refuse(words if words.any() else faulty, name, advice)

    def text(self, name: Any) -> Any:
        """A column as it is written, even if it holds numbers."""
        j = self.frame.columns.get_loc(name)
        written = self._parse([j], [j])[j]
        return cells.interpret(written, self.mark, self.stated.missing, as_text=True)

    def numbers(self, name: Any) -> Any:
        """A column as numbers, with NaN for each cell that is not one."""
        if (column := self.frame[name]).dtype.kind in "iuf":
            return column
        found = column.dropna().unique()
        values = cells.to_numbers(found, self.mark)
        return column.map(dict(zip(found, values, strict=True)))

    def refuse(self, faulty: Any, name: Any, advice: str, problem: str = "") -> None:
        """Name a column's first faulty cell, if it has one."""
        if not faulty.any():
            return
        k, j = int(np.argmax(faulty)), self.frame.columns.get_loc(name)
        cell = clean(self._parse([j], [j], na_filter=False)[j][k])
        if self.frame[name].isna()[k]:
            problem = "marks a missing value (if not, see missing=)"
        elif not problem and is_number(cell) and re.search("[.,]", cell):
            problem = "has another decimal mark" if self.mark else "may be in thousands"
            advice = f'Pass decimal="." or decimal=",". {advice}'
        found = f"{cell[:40]!r} {problem or 'is not a finite number'}"
        heading = f" ({name!r})" if self.layout.names else ""
        place = f"row {self.rows[k]}, column {self.layout.left + j + 1}{heading}"
        raise ValueError(f"{place}: {found if cell else 'the cell is empty'}. {advice}")

    def _parse(self, columns: Any, text: Iterable[int], na_filter: bool = True) -> Any:
        import pandas as pd

        self.rows, mixed = array("q"), pd.errors.DtypeWarning
        with self._open() as file, catch_warnings(action="ignore", category=mixed):
            lines = data_lines(file, self.layout, self.separator, self.rows)
            return pd.read_csv(
                SimpleNamespace(read=lambda _: next(lines, ""), __iter__=0),
                sep=r"\s+" if self.separator == " " else self.separator,
                header=None,
                usecols=columns,
                dtype=dict.fromkeys(text, object),
                decimal=self.mark or "\1",  # until it is known, no cell is guessed at
                na_filter=na_filter,
                na_values=self.stated.missing or cells.USUAL_MISSING,
                keep_default_na=False,
                # From 3.1 on, pandas rounds correctly without being asked.
                **{"float_precision": "round_trip"} if pd.__version__ < "3.1" else {},
            )
