"""`load_table` and `load_file`: find what kind of file the reader has, and read it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from mlia_svm.core.checks import Array, finite_matrix, switch
from mlia_svm.datasets.arrays import matching, to_arrays
from mlia_svm.datasets.bitmaps import read_bitmaps
from mlia_svm.datasets.cells import one_spelling, whole
from mlia_svm.datasets.columns import NAME_IT, Column, choose_columns
from mlia_svm.datasets.sources import DAMAGE, check_unpacked_size, choose, open_text
from mlia_svm.datasets.svmlight import aligned, is_svmlight, read_svmlight
from mlia_svm.datasets.tables import Options, Table

File = str | PathLike[str]
KINDS = {".xlsx": "table", ".xlsm": "table", ".zip": "bitmaps", ".npz": "npz"}


def load_table(path: File, *, text: Any = (), like: Any = None, **options: Any) -> Any:
    """A pandas DataFrame from a table of text or a workbook. Missing values become NaN.

    text: the columns to keep as they are written, by name or by position from 0.
    like: an earlier table, or part of one, whose options and kinds of column this shares.
    header, separator, decimal, skip_rows, missing, encoding, part: see docs/files.md.
    """
    if like is not None and "options" not in getattr(like, "attrs", ()):
        raise ValueError("like must be a table from load_table, or a part of one")
    stated = Options(**({} if like is None else like.attrs["options"]) | options)
    with _naming(file := Path(path).expanduser()):
        if (kind := _kind(file, stated)) != "table":
            raise ValueError(f"it holds {kind} data, and no table; use load_file")
        return Table(file, stated).to_frame(text, like)


def load_file(
    path: File | Sequence[File],
    *,
    target: Column | None = None,
    features: Sequence[Column] | None = None,
    exclude: Sequence[Column] = (),
    part: str | Sequence[str] | None = None,
    text_labels: bool = False,
    drop_incomplete: bool = False,
    **options: Any,
) -> tuple[Any, ...]:
    """X and y from a table, an svmlight file, or a folder or zip of text bitmaps.

    A list of paths, or of parts, gives `X, y, X_test, y_test, ...` with matching columns.

    target, features, exclude: the label, X's columns, those to omit; names or positions.
    part: the sheet of a workbook, or the folder of bitmaps, if there are several.
    text_labels: keep the labels as strings, even those that look like numbers.
    drop_incomplete: leave out the rows with a missing value, which are otherwise an error.
    header, separator, decimal, skip_rows, missing, encoding: see docs/files.md.
    """
    paths = [Path(file).expanduser() for file in _one_or_more("path", path)]
    features = None if features is None else _one_or_more("features", features)
    switch(text_labels=text_labels, drop_incomplete=drop_incomplete)
    stated, chosen = Options(**options), [target, *(features or []), *np.ravel(exclude)]
    for_tables = chosen != [None] or stated != Options(encoding=stated.encoding)
    headed = stated.header is None and any(isinstance(name, str) for name in chosen)
    Xs, ys, kinds, first = [], [], set(), None
    for file, name in product(paths, _one_or_more("part", part)):
        with _naming(file):
            kinds.add(kind := _kind(file, stated))
            if kind == "table":
                form = replace(stated, header=True) if headed and not first else stated
                table = Table(file, replace(form, part=name))
                if not first:
                    found = choose_columns(table.frame, target, features, exclude)
                    first = table, [*found[0], found[1]]
                names = matching(table, *first)
                X, y = to_arrays(table, names, text_labels, drop_incomplete)
            elif for_tables or name is not None and kind == "svmlight":
                raise ValueError(f"it is {kind} data, and takes no options for tables")
            elif kind == "bitmaps":
                X, labels = read_bitmaps(file, name, stated.encoding)
                digits = all(label.removeprefix("-").isdecimal() for label in labels)
                y = np.array(labels, float if digits and not text_labels else str)
            elif kind == "npz":
                X, y = _read_npz(file, name)
            else:
                X, y = read_svmlight(file, stated.encoding)
            if not len(y):
                raise ValueError("it has no rows of data")
        Xs.append(X)
        ys.append(whole(y).astype(str) if text_labels else whole(y))

    with _naming(" and ".join(map(str, paths))):
        if len(kinds) > 1:
            raise ValueError(f"cannot read {' with '.join(sorted(kinds))} data")
        Xs = aligned(Xs) if kind == "svmlight" else Xs
        if len(shapes := {X.shape[1:] for X in Xs}) > 1:
            raise ValueError(f"the points differ in shape: {sorted(shapes)}")
        if len({y.dtype.kind == "U" for y in ys}) > 1:
            raise ValueError("only some labels are numbers; pass text_labels=True")
    if kind == "bitmaps":
        Xs = [X.reshape(len(X), -1).astype(np.float64) for X in Xs]
    if text_labels:
        known = set(np.concatenate(ys).tolist())
        ys = [np.array(one_spelling(y.tolist(), known)) for y in ys]
    return tuple(array for pair in zip(Xs, ys, strict=True) for array in pair)


def _one_or_more(name: str, value: Any) -> list[Any]:
    if isinstance(value, str) or not np.iterable(value):
        return [value]
    if not (values := list(value)):
        raise ValueError(f"{name} is an empty list")
    return values


@contextmanager
def _naming(file: File) -> Iterator[None]:
    """Say which file a fault is in."""
    try:
        yield
    except UnicodeError as error:
        raise ValueError(
            f"{file} is not text in this encoding ({error}); save it as UTF-8, "
            'or pass, say, encoding="cp1252" or encoding="utf-16"'
        ) from None
    except DAMAGE as error:
        raise ValueError(f"{file} is damaged or misnamed: {error}") from None
    except ValueError as error:
        cause = str(error).replace(NAME_IT, f"{NAME_IT}, or else use load_table")
        named = cause.startswith(f"{file} is")
        raise ValueError(cause if named else f"{file}: {cause}") from None


def _kind(file: Path, stated: Options) -> str:
    if file.is_dir():
        return "bitmaps"
    check_unpacked_size(file)
    if (suffix := file.suffix.lower()) in (".xls", ".xlsb", ".ods", ".numbers"):
        raise ValueError(f"{suffix} files are not read; save it as .xlsx or .csv")
    if suffix in KINDS:
        return KINDS[suffix]
    with open_text(file, stated.encoding, errors="replace") as text:
        return "svmlight" if not stated.separator and is_svmlight(text) else "table"


def _read_npz(file: Path, part: str | None) -> tuple[Array, Array]:
    with np.load(file) as arrays:
        ends = {k[2:]: k[1:] for k in arrays if k[0] == "X" and f"y{k[1:]}" in arrays}
        if not ends:
            raise ValueError("it has no arrays X and y, or X_train and y_train")
        end = ends[choose(ends, part, "parts")]
        X, y = finite_matrix("X", arrays[f"X{end}"]).copy(), arrays[f"y{end}"]
    if y.shape != X.shape[:1]:
        raise ValueError(f"X has {len(X)} rows, but y has shape {y.shape}")
    return X, y
