"""Tell a table's titles and header from its data, or say why that cannot be done."""

import re
from collections import Counter
from statistics import mode

import numpy as np

from mlia_svm.datasets.cells import is_number, is_word, mostly_numbers, to_numbers
from mlia_svm.datasets.columns import LABEL, named
from mlia_svm.datasets.rows import Layout, Sample
from mlia_svm.datasets.sources import listed


def find_layout(sample: Sample, header: bool | None, spaced: bool) -> Layout:
    at, rows = list(sample), list(sample.values())
    data = [row for row in rows if any(map(is_number, row))] or rows
    length = mode(map(len, reversed(data)))
    right = max(_filled(row)[-1] + 1 for row in data if len(row) == length)
    left = min(_filled(row)[0] for row in data)
    seen = Counter(cell for row in rows for cell in set(row))

    def is_prose(row: list[str]) -> bool:
        """A damaged row of data has mostly numbers, or a label that others have too."""
        tokens = re.split(r"[\s,;|]+", " ".join(row).strip())
        opening = tokens[:1] * (tokens[0] not in seen)  # "Run 3", all in one cell
        fresh = {seen[cell] for cell in row if is_word(cell)} == {1}
        return fresh and sum(is_word(t) - is_number(t) for t in opening + tokens) > 0

    def spans(row: list[str]) -> bool:
        wide = right - 1 <= _filled(row)[-1] < length or len(row) == length > left + 2
        return wide and len(_filled(row)) > (right - left) / 2

    def is_header(row: list[str]) -> bool:
        return row not in data and spans(row) and is_prose(row)

    for k, row in enumerate(rows):
        below, end = rows[k + 1 :], _filled(row)[-1] + 1
        if spaced and row[0] == "#" and below:
            row = row[1:]  # a comment, unless it is a header as np.savetxt writes it
            if len(row) != right or not is_header(row) or below[0][0] == "#":
                continue
        ids = [cells[0] for cells in below]  # R gives its row names no heading at all
        short = end == right - 1 > 1 and len(set(ids)) == len(ids) > 0 and is_prose(row)
        counted = ids == [str(i + 1) for i in range(max(3, len(ids)))]
        if short and below[0] in data and (header or counted or all(map(is_word, ids))):
            row = ["", *row]
            break
        if not below or not (is_prose(row) or row[0].startswith("# ")):
            if spans(row) or not any(map(is_header, below[:5])):
                break
        elif spans(row):
            if not ((spaced or at[k + 1] > at[k] + 1) and is_header(below[0])):
                break
        elif not is_prose(below[0]) and not row[0].startswith("#"):
            if end == right and not row[left]:  # a label without its features
                break
            if len(_filled(row)) > 1 and (not spaced or short and ids[0].isdecimal()):
                raise ValueError(
                    f"row {at[k]} ({listed(row)}) does not fit the {right - left} columns "
                    f"below it. If it is a title, pass skip_rows={at[k]}; if the first "
                    "column names the rows, header=True; otherwise check the separators"
                )
    found = _is_header(row[:right], below) if header is None else header
    if found is None or found and not header and row[left] and not spans(row):
        raise ValueError(
            f"row {at[k]} ({listed(row)}) could be a header or data; pass header=True or "
            f"header=False, or skip_rows={at[k]} if it is a title"
        )
    if not found:
        return Layout(at[k], left, right, [])
    left, right = min(left, _filled(row)[0]), max(right, _filled(row)[-1] + 1)
    names, used = [], Counter[str]()
    for j, cell in enumerate((row + [""] * right)[left:right]):
        used[name := cell.removeprefix("# ") or f"Unnamed: {j}"] += 1
        names.append(name if used[name] == 1 else f"{name} ({used[name]})")
    return Layout(at[k], left, right, names)


def _filled(row: list[str]) -> list[int]:
    return [j for j, cell in enumerate(row) if cell]


def _is_header(row: list[str], below: list[list[str]]) -> bool | None:
    """A header has words above the numbers, and none of the words below it. None: in doubt."""
    columns = [[r[j] for r in below if len(r) > j and r[j]] for j in range(len(row))]
    numeric = {j: column for j, column in enumerate(columns) if mostly_numbers(column)}
    tops = [row[j] for j in numeric] or row
    recurs = [cell in column for cell, column in zip(row, columns, strict=True)]
    if any(map(is_word, tops)):
        if not any(map(is_number, tops)) and not any(recurs):
            return True
        return None if numeric or below and 2 * sum(recurs) <= len(row) else False
    filled = [cell for cell in row if cell]
    doubt = len(filled) > 2 and filled == [str(j) for j in range(len(filled))]
    for j in (0, -1):  # years or wavelengths are headings, beside one for the label
        if below and not recurs[j] and (is_word(row[j]) or j and is_number(row[j])):
            n, lone = len(columns[j]), list(Counter(columns[j]).values()).count(1)
            doubt |= n > max(3, 20 * lone) or named(LABEL, row[j])
            doubt = doubt or _unlike(row, numeric)
    return None if doubt else False


def _unlike(row: list[str], columns: dict[int, list[str]]) -> bool:
    """Whether rising numbers are evenly spaced, or of another size, unlike those below."""
    rows = zip(*([row[j], *column] for j, column in columns.items()), strict=False)
    X = abs(np.array([to_numbers([c.replace(",", ".") for c in r], ".") for r in rows]))
    if len(X) < 3 or len(columns) < 2 or not all(np.diff(X[0]) > 0):
        return False
    even = [len(x) > 2 and np.allclose(np.diff(x, 2), 0) for x in X[:2]]
    far = (X[0] > 5 * X[1:].max(axis=0)) | (5 * X[0] < X[1:].min(axis=0))
    return even == [True, False] or all(far) and X[0, 0] > 0
