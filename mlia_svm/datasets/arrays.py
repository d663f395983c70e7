"""X and y from a table, or the cell that stands in the way."""

from typing import Any

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.datasets.columns import NAME_IT, find_column, is_measured
from mlia_svm.datasets.tables import Table

SPOILT = r"#(?:(?:REF|VALUE|NUM|NULL|DIV/0)!|NAME\?)$|.*[\x00-\x1f]"
CHOOSE = "Choose with features=[...] and target=, or keep everything with load_table"


def matching(table: Table, first: Table, names: list[Any]) -> list[Any]:
    """The columns that were chosen in the first table: by name if both have a header."""
    own, theirs = table.frame.columns, first.frame.columns
    if table.layout.names and first.layout.names and not own.equals(theirs):
        return [find_column(table.frame, name, f". {CHOOSE}") for name in names]
    if len(own) != len(theirs):
        raise ValueError(f"it has {len(own)} columns, but the first has {len(theirs)}")
    return list(own[theirs.get_indexer(names)])


def to_arrays(table: Table, names: Any, text: bool, drop: bool) -> tuple[Array, Array]:
    """The last of the names is the label's."""
    frame = table.frame[names]
    gaps, features = frame.isna().to_numpy(), frame.iloc[:, :-1]
    is_numeric = np.array([dtype.kind in "iuf" for dtype in features.dtypes])
    X = np.full(features.shape, np.nan)
    X[:, is_numeric] = features.iloc[:, is_numeric].to_numpy(float)
    for j in np.flatnonzero(~np.isfinite(X).all(axis=0)):
        table.check_numbers(names[j], CHOOSE)
        X[:, j] = table.numbers(names[j])
    if not (complete := ~gaps.any(axis=1)).any() or not (drop or complete.all()):
        advice = f"drop_incomplete=True leaves out such rows. {CHOOSE}"
        j = np.argwhere(gaps)[0, 1]
        table.refuse(gaps[:, j], names[j], advice)
    y = _labels(table, names[-1], text)[complete]
    return X if complete.all() else X[complete], np.array(y.tolist())


def _labels(table: Table, name: Any, text: bool) -> Any:
    labels, numbers = table.frame[name], table.numbers(name)
    if labels.dtype.kind == "O":
        problem = "is a spreadsheet's error value, or holds a control character"
        spoilt = labels.str.match(SPOILT, na=False)
        table.refuse(spoilt, name, "A stray quote can cause this", problem)
    if text or numbers.abs().between(2**53, np.inf, "left").any():
        return table.text(name)  # as floats, long codes would merge
    if numbers.notna().any():
        table.check_numbers(name, "To keep every label, pass text_labels=True")
    if is_measured(labels):
        problem = "holds measurements (if they are classes, pass text_labels=True)"
        raise ValueError(f"column {name!r} {problem}{NAME_IT}")
    return labels
