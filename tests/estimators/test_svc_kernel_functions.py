"""A kernel function gets the rows as the user gave them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.model_selection import cross_val_score

from mlia_svm import SVC
from mlia_svm.datasets import make_blobs

X, y = make_blobs(120, separation=2)
LINEAR = SVC(kernel="linear", tol=1e-9).fit(X, y).decision_function(X)


def shared_tokens(A, B):
    return [[len(set(a) & set(b)) for b in B] for a in A]


@pytest.mark.parametrize("solver", ["auto", "platt", "incas"])
@pytest.mark.parametrize(
    "rows",
    [
        [["a"], ["b", "c"]],
        [["a", "d"], ["b", "c"]],
        ({"a"}, {"b", "c"}),
        [{"a": 1}, {"b": 1, "c": 2}],
        ["a", "bc"],
        pd.Series([["a"], ["b", "c"]], index=[7, 3]),
    ],
    ids=lambda rows: type(rows).__name__,
)
def test_tokens_in_any_container(rows, solver):
    def kernel(A, B):
        assert all(row in list(rows) for row in [*A, *B])
        return shared_tokens(A, B)

    model = SVC(kernel=kernel, solver=solver).fit(rows, [0, 1])
    assert_allclose(model.decision_function(rows), [-1, 1])
    assert list(model.support_vectors_) == list(rows)


def test_new_token_lists_of_any_length_with_classes_weights_and_probabilities():
    rows = [[f"topic{k % 3}", *map(str, range(k % 5))] for k in range(45)]
    labels = np.arange(45) % 3
    model = SVC(kernel=shared_tokens, probability=True)
    model = pickle.loads(pickle.dumps(model.fit(rows, labels, np.arange(45) > 0)))
    new = [["topic2"], ["0", "1", "unseen", "topic1"]]
    assert (
        model.predict(new).tolist()
        == model.predict_proba(new).argmax(1).tolist()
        == [2, 1]
    )
    assert cross_val_score(SVC(kernel=shared_tokens), rows, labels).mean() == 1


def test_a_data_frame_by_column_name_with_text_and_empty_cells():
    table = pd.DataFrame(
        {"u": X[:, 0], "v": X[:, 1], "note": ["x", None] * 60},
        index=range(500, 380, -1),
    )
    model = SVC(kernel=lambda A, B: A[["u", "v"]] @ B[["u", "v"]].T, tol=1e-9)
    assert_allclose(model.fit(table, y).decision_function(table), LINEAR, atol=1e-6)
    with pytest.raises(ValueError, match="feature names"):
        model.predict(table[["u", "note"]])


@pytest.mark.parametrize(
    "kernel, rows",
    [
        (lambda A, B: X[A[:, 0]] @ X[B[:, 0]].T, np.arange(120)[:, None]),
        (lambda A, B: A @ B.T, sparse.coo_matrix(X)),
        (lambda A, B: A @ B.T, X.tolist()),
        (lambda A, B: np.einsum("ikl,jkl->ij", A, B), X.reshape(120, 2, 1)),
    ],
)
def test_numbers_come_as_arrays_of_their_own_shape_and_type(kernel, rows):
    model = SVC(kernel=kernel, tol=1e-9).fit(rows, y)
    assert_allclose(model.decision_function(rows), LINEAR, atol=1e-6)


@pytest.mark.parametrize(
    "rows, labels, cause",
    [
        ([], [], "0 sample"),
        (X, y[1:], "inconsistent numbers"),
        (X * np.nan, y, "NaN.*missing values"),
        (iter(X), y, "sequence of rows"),
        (X, None, "requires y"),
    ],
)
def test_bad_input_is_named(rows, labels, cause):
    with pytest.raises(ValueError, match=cause):
        SVC(kernel=lambda A, B: A @ B.T).fit(rows, labels)
