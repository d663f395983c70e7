import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from threadpoolctl import threadpool_limits

from mlia_svm import RBF, Linear, Polynomial, Sigmoid
from mlia_svm.fast import KernelMatrix
from mlia_svm.fast.kernel.cache import RowCache
from mlia_svm.fast.kernel.named import gram_of

KERNELS = [Linear(), RBF(0.05), Polynomial(5, 0.02, -0.5), Sigmoid(0.02, 0.3)]


@settings(max_examples=150)
@given(
    st.sampled_from(KERNELS),
    st.sampled_from([1, 3, 40, 300]),
    st.sampled_from([0, 0.1, 1]),
    st.sampled_from([np.array, sparse.csr_array]),
    st.integers(1, 30),
    st.integers(1, 200),
)
def test_tiles_agree_with_the_readable_kernels(kernel, d, density, form, m, n):
    rng = np.random.default_rng(m * n)
    A = rng.normal(size=(40, d)) * (rng.random((40, d)) < density)
    B = rng.normal(size=(200, d)) * (rng.random((200, d)) < 0.5)
    rows, columns = rng.permutation(40)[:m], rng.permutation(200)[:n]
    gram, weights = gram_of(kernel, form(A)).against(form(B)), rng.normal(size=m)
    K = kernel(A[rows], B[columns])
    assert_allclose(gram.block(rows, columns), K, rtol=1e-12, atol=1e-13)
    sums = gram.matvec(rows, weights, columns)
    assert_allclose(sums, weights @ K, rtol=1e-12, atol=1e-11)


@settings(max_examples=40)
@given(
    st.sampled_from([2, 6000]),
    st.sampled_from([0.1, 1]),
    st.sampled_from([1, 31, 64, 65, 230]),
)
def test_half_of_a_symmetric_matrix_stands_for_the_whole(d, density, n):
    """With 6,000 features, the rows come in more than one piece."""
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, d)) * (rng.random((n, d)) < density)
    K, rows, weights = KernelMatrix(RBF(1 / d), X), rng.permutation(n), rng.random(n)
    whole = K.block(rows, rows.copy())
    assert_allclose(K.block(rows, rows), whole, rtol=1e-14)
    assert_allclose(K.matvec(rows, weights, rows), weights @ whole, rtol=1e-14)


def test_the_sigmoid_keeps_the_digits_of_small_and_large_values():
    x = np.geomspace(1e-30, 1e3, 2000)[:, None] * np.resize([1, -1], (2000, 1))
    gram = gram_of(Sigmoid(1, 0), np.ones((1, 1))).against(x)
    assert_allclose(
        gram.block(np.array([0]), np.arange(2000)), np.tanh(x.T), rtol=2e-15
    )


def test_the_exponential_is_right_to_its_last_digits_over_its_whole_range():
    x = np.sqrt(np.linspace(0, 250, 5000))[:, None]
    gram = gram_of(RBF(1), np.zeros((1, 1))).against(x)
    found = gram.block(np.array([0]), np.arange(5000))[0]
    assert (
        np.abs(found / np.exp(-(x[:, 0] ** 2)) - 1) < 4e-16 * (1 + x[:, 0] ** 2)
    ).all()


@pytest.mark.parametrize("density", [0.1, 1])
def test_near_points_far_from_the_rest_keep_their_distance(density):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 20)) * (rng.random((100, 20)) < density)
    X[:, 3] = 1e9 * rng.integers(0, 3, 100)
    everyone = np.arange(100)
    assert_allclose(
        KernelMatrix(RBF(0.1), X).block(everyone, everyone), RBF(0.1)(X, X), atol=1e-14
    )


def test_the_number_of_threads_changes_no_bit():
    X, everyone = np.random.default_rng(0).normal(size=(1000, 9)), np.arange(1000)
    found = []
    for threads in 1, 3:
        with threadpool_limits(threads):
            gram, weights = gram_of(RBF(), X), X[:, 0].copy()
            sides = everyone, everyone.copy()
            found.append([gram.matvec(everyone, weights, side) for side in sides])
    assert_array_equal(*found)


@given(st.integers(0, 99), st.sampled_from([0.01, 0.2, 5]))
def test_the_row_cache_changes_no_answer_as_it_evicts_shrinks_and_unshrinks(
    seed, megabytes
):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(300, 2))
    K, cache = (
        RBF()(X, X),
        RowCache(gram_of(lambda A, B: RBF()(A, B), X), 300, megabytes),
    )
    cache.cover(np.arange(300))
    for _ in range(12):
        rows, size = rng.permutation(300)[: rng.integers(1, 150)], len(cache.columns)
        weights, places = (
            rng.normal(size=len(rows)),
            np.flatnonzero(rng.random(size) < 0.8),
        )
        assert_allclose(
            cache.matvec(rows, weights), weights @ K[rows][:, cache.columns], atol=1e-12
        )
        points = cache.columns[places]
        table, slots, columns, block, row_of = cache.block(places, float)
        for k, row in enumerate(row_of):
            found = block[row, : len(places)] if row >= 0 else table[slots[k], columns]
            assert np.abs(found - K[points[k], points]).max() <= 1e-15
        if (chance := rng.random()) < 0.15:
            cache.cover(np.arange(300))
        elif chance < 0.5:
            cache.shrink(places)
