"""Scores, votes and probabilities, against their definitions, for any number of rows."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from mlia_svm import SVC, SVR, OneClassSVM
from mlia_svm.estimators import prediction
from mlia_svm.estimators.voting import coupled, votes
from mlia_svm.fast import to_dense, tuning

KERNELS = {
    "rbf": lambda A, B: np.exp(-0.2 * cdist(A, B, "sqeuclidean")),
    "poly": lambda A, B: (0.2 * A @ B.T) ** 3,
    "sigmoid": lambda A, B: np.tanh(0.2 * A @ B.T),
    "linear": lambda A, B: A @ B.T,
}


def points(rng, n):
    return rng.normal(size=(n, 12)) * (rng.random((n, 12)) < 0.2)


def by_definition(model, K):
    """K has a column for each support vector."""
    table = to_dense(model.dual_coef_)
    if len(table) == 1:
        return K @ table[0] + model.intercept_
    own = np.split(np.arange(K.shape[1]), model.n_support_.cumsum()[:-1])
    sums = [
        K[:, own[i]] @ table[j - 1, own[i]] + K[:, own[j]] @ table[i, own[j]]
        for i, j in combinations(range(len(own)), 2)
    ]
    return np.transpose(sums) + model.intercept_


FORMS = {
    "dense": np.array,
    "Fortran": np.asfortranarray,
    "sparse": sparse.csr_array,
    "mostly unused columns": lambda X: sparse.csr_matrix(np.pad(X, [(0, 0), (0, 900)])),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("k", [1, 2, 5])
def test_a_row_scores_as_defined_whichever_rows_come_with_it(k, kernel, form):
    rng = np.random.default_rng(k)
    X, new = points(rng, 80), points(rng, 333)
    X[:, 3] = 0  # only new rows have it
    if form == "sparse" and kernel in ("rbf", "linear"):  # it is centred
        X[:, 0], new[:, 0] = X[:, 0] + 30, new[:, 0] + 30
    model = SVC(decision_function_shape="ovo") if k > 1 else OneClassSVM()
    model.set_params(kernel=kernel, gamma=0.2).fit(FORMS[form](X), np.arange(80) % k)
    expected = by_definition(model, KERNELS[kernel](new, X[model.support_]))
    for n in 1, 13, 333:
        found = model.decision_function(FORMS[form](new[:n]))
        assert_allclose(found, expected[:n], rtol=1e-10, atol=1e-9)


@pytest.mark.parametrize("kernel", ["precomputed", KERNELS["rbf"]])
def test_so_it_does_with_the_users_own_kernel(kernel):
    rng = np.random.default_rng(0)
    X, new = points(rng, 80), points(rng, 100)
    K = KERNELS["rbf"](new, X)
    if kernel == "precomputed":
        X, new = KERNELS["rbf"](X, X), K
    model = SVC(kernel=kernel, decision_function_shape="ovo").fit(X, np.arange(80) % 4)
    expected = by_definition(model, K[:, model.support_])
    for n in 1, 100:
        assert_allclose(model.decision_function(new[:n]), expected[:n], atol=1e-12)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_one_row_keeps_its_digits_far_from_the_origin(form):
    X = 1e6 * points(np.random.default_rng(0), 40)
    model, new = SVR(gamma=0.2).fit(form(X), np.arange(40)), X[5:6] + 0.1
    expected = by_definition(model, KERNELS["rbf"](new, X[model.support_]))
    assert_allclose(model.predict(form(new)), expected, rtol=1e-12)


def test_one_row_that_overflows_is_refused():
    model = SVC(kernel="poly").fit([[0], [1]], [0, 1])
    with pytest.raises(ValueError, match="overflows"):
        model.predict([[1e100]])


def test_threads_and_pieces_change_no_bit(monkeypatch):
    rng = np.random.default_rng(0)
    model = SVC(decision_function_shape="ovo").fit(points(rng, 90), np.arange(90) % 6)
    new = points(rng, 320)
    with threadpool_limits(1):
        expected = model.decision_function(new)
    monkeypatch.setattr(tuning, "THREAD_NS", 1)
    monkeypatch.setattr(prediction, "BLOCK_ENTRIES", 22_000)
    with threadpool_limits(2):
        assert_array_equal(model.decision_function(new), expected)


@settings(max_examples=30)
@given(st.integers(0, 999), st.integers(3, 9), st.integers(1, 40))
def test_votes_are_counted_as_by_hand(seed, k, n):
    pairs = list(combinations(range(k), 2))
    scores = np.random.default_rng(seed).integers(-2, 3, (n, len(pairs))) / 2
    strict, loose, totals = np.zeros((3, n, k))
    for score, (i, j) in zip(scores.T, pairs, strict=True):
        strict[range(n), np.where(score > 0, i, j)] += 1
        loose[range(n), np.where(score >= 0, i, j)] += 1
        totals[:, [i, j]] += np.outer(score, [1, -1])
    assert_array_equal(votes(scores, k, False), strict)
    assert_allclose(votes(scores, k, True), loose + totals / (3 * abs(totals) + 3))


@settings(max_examples=30)
@given(st.integers(0, 999), st.integers(3, 40))
def test_coupling_is_least_squares_even_where_the_pairs_disagree(seed, k):
    first = np.random.default_rng(seed).random((1, k * (k - 1) // 2))
    (i, j), unit = np.triu_indices(k, 1), np.eye(k)
    residuals = (1 - first.T) * unit[i] - first.T * unit[j]
    best = np.linalg.solve(residuals.T @ residuals, np.ones(k))
    assert_allclose(coupled(first, k)[0], best / best.sum(), rtol=1e-8)


def test_many_rows_are_scored_by_machines_with_no_support_vector():
    X = np.random.default_rng(0).normal(size=(3000, 20))
    model = SVC(tol=100, decision_function_shape="ovo").fit(X[:30], np.arange(30) % 3)
    assert not len(model.support_)
    assert (model.decision_function(X) == model.intercept_).all()
