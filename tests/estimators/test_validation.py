"""The quick checks of input against scikit-learn's, whose place they take."""

import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from mlia_svm import SVC, LinearSVC
from mlia_svm.estimators import validation
from mlia_svm.estimators.validation import INPUT, checked_data, encoded_labels
from mlia_svm.fast import to_dense

X = np.arange(48.0).reshape(24, 2)
Y = np.arange(24) % 3
TABLE = pd.DataFrame(X, columns=["a", "b"])
WORDS = np.array(["z", "x", "y"])[Y]

PLAIN_ROWS = [
    *(X.astype(kind) for kind in (float, np.float32, ">f8", int, bool)),
    np.asfortranarray(X),
    X.tolist(),
    sparse.csr_array(X),
    sparse.csr_matrix(X, dtype=int),
    TABLE,
    TABLE.astype({"a": bool}),
    pd.DataFrame(X),
]
OTHER_ROWS = [
    *(np.where(X == 5, bad, X) for bad in (np.nan, np.inf, 1j, None)),
    *(X[:0], X[:, :0], X[:, 0], X[:, :1], X[1:], X[None], X * 1e306, X.astype(str)),
    [[1, 2], [3]],
    sparse.csc_array(X),
    sparse.csr_array(np.where(X == 5, np.nan, X)),
    *(TABLE.set_axis(names, axis=1) for names in (["b", "a"], ["a", 1], ["a", "a"])),
    TABLE.astype("Float64").mask(X == 5),
    TABLE.astype(pd.SparseDtype(float, 0)),
]
PLAIN_LABELS = [
    *(Y, Y > 0, 1.0 * Y, Y.tolist(), pd.Series(Y)),
    *(
        WORDS,
        WORDS.astype(object),
        pd.Series(WORDS),
        pd.Series(WORDS, dtype="category"),
    ),
]
OTHER_LABELS = [
    *(None, Y[:, None], Y / 2, 1e300 * Y, np.arange(24), Y.astype(object), 1j * Y),
    *(np.where(Y, Y, np.nan), np.where(Y, WORDS, None), WORDS.astype(bytes)),
    *(pd.Series(Y, dtype=kind) for kind in ("Int64", "category")),
    pd.Series(Y > 0, dtype="boolean"),
]


def ours(model, X, y, reset):
    X, y = checked_data(model, X, y, reset)
    return X, *encoded_labels(y)


def theirs(model, X, y, reset):
    X, y = validate_data(model, X, y, reset=reset, **INPUT)
    check_classification_targets(y)
    return X, *np.unique(y, return_inverse=True)


def outcome(check, X, y, seen):
    model = LinearSVC()
    if seen is not None:
        validate_data(model, seen)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            parts = check(model, X, y, reset=seen is None)
        except Exception as error:
            return repr(error)
    values = [(type(part), part.dtype, to_dense(part).tolist()) for part in parts]
    return (
        values,
        repr(sorted(vars(model).items())),
        [str(each.message) for each in caught],
    )


@pytest.mark.parametrize("seen", [None, X, TABLE], ids=["fit", "array", "table"])
def test_results_errors_and_warnings_are_scikit_learns(seen):
    cases = [(rows, Y) for rows in PLAIN_ROWS + OTHER_ROWS]
    for rows, y in cases + [(X, y) for y in PLAIN_LABELS + OTHER_LABELS]:
        assert outcome(ours, rows, y, seen) == outcome(theirs, rows, y, seen)


@pytest.mark.parametrize("estimator", [SVC, LinearSVC])
def test_plain_input_is_spared_scikit_learns_checks(estimator, monkeypatch):
    for name in "validate_data", "check_classification_targets", "check_is_fitted":
        monkeypatch.setattr(validation, name, None)
    for rows, y in [(rows, Y) for rows in PLAIN_ROWS] + [(X, y) for y in PLAIN_LABELS]:
        assert set(estimator().fit(rows, y).predict(rows)) <= set(y)
