"""One layout of a matrix for compiled loops, and what those loops do with a row."""

from copy import copy
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.fast.compiled.jit import compiled, prefetch


class Rows(NamedTuple):
    """CSR arrays. A dense matrix has no `columns`, since each row has them all."""

    values: Array
    columns: Array
    starts: Array


def best_layout(X: Matrix, dense_above: float) -> Matrix:
    """Dense or CSR by the share of non-zeros, so that both kinds of input give the same bits."""
    if sparse.issparse(X):
        X = to_csr(X)
        return X.toarray() if X.nnz > dense_above * X.shape[0] * X.shape[1] else X
    if np.count_nonzero(X) > dense_above * X.size:
        return np.ascontiguousarray(X)
    return to_csr(X)


def to_dense(X: Matrix) -> Array:
    return X.toarray() if sparse.issparse(X) else X


def is_tidy(X: Matrix) -> bool:
    """Whether a CSR matrix is already as `to_csr` would leave it."""
    return bool(X.has_canonical_format and X.data.all())


def to_csr(X: Matrix) -> sparse.csr_array:
    """With sorted columns, and no entry that is zero or stored twice."""
    if not sparse.issparse(X):
        places = np.flatnonzero(X != 0)
        starts = np.searchsorted(places, X.shape[1] * np.arange(len(X) + 1))
        return sparse.csr_array((X.take(places), places % X.shape[1], starts), X.shape)
    # SciPy notes what it finds on the object, which must not be the caller's.
    X = copy(X) if isinstance(X, sparse.csr_array) else sparse.csr_array(X)
    if not is_tidy(X):
        X = X.copy()
        X.sum_duplicates()
        X.eliminate_zeros()
    return X


def column_sums(X: Matrix) -> tuple[Array, Array]:
    """Of the entries, and of their squares."""
    sums, squares = np.zeros((2, X.shape[1]))
    _add_columns(as_rows(X), sums, squares)
    return sums, squares


@compiled
def _add_columns(rows: Rows, sums: Array, squares: Array) -> None:
    for i in range(len(rows.starts) - 1):
        start = rows.starts[i]
        for k in range(start, rows.starts[i + 1]):
            column = np.uint64(rows.columns[k]) if len(rows.columns) else k - start
            sums[column] += rows.values[k]
            squares[column] += rows.values[k] ** 2


def minus(X: Matrix, centre: Array) -> Matrix:
    """A sparse X must be as `to_csr` leaves it. It gains columns if `centre` is longer."""
    if not centre.any():
        return X
    if not sparse.issparse(X):
        return X - centre
    moved, n = np.flatnonzero(centre), X.shape[0]
    room = X.nnz + n * len(moved) + 1
    starts = np.zeros(n + 1, np.uint64)
    into = Rows(np.empty(room), np.empty(room, np.uint32), starts)
    _subtract(as_rows(X), moved, centre[moved], into)
    index, end = sparse.get_index_dtype(maxval=room), int(starts[-1])
    parts = into.values[:end], into.columns[:end].view(np.int32), starts.astype(index)
    return sparse.csr_array(parts, (n, len(centre)))


@compiled
def _subtract(rows: Rows, moved: Array, by: Array, into: Rows) -> None:
    """Merge each row with the moved columns, and keep no zeros."""
    size = 0
    for i in range(len(rows.starts) - 1):
        k, end = np.int64(rows.starts[i]), np.int64(rows.starts[i + 1])
        for m in range(len(moved) + 1):
            while k < end and (m == len(moved) or rows.columns[k] < moved[m]):
                into.values[size], into.columns[size] = rows.values[k], rows.columns[k]
                k, size = k + 1, size + 1
            if m < len(moved):
                is_stored = k < end and rows.columns[k] == moved[m]
                into.values[size] = (rows.values[k] if is_stored else 0.0) - by[m]
                into.columns[size] = moved[m]
                k, size = k + is_stored, size + (into.values[size] != 0)
        into.starts[i + 1] = size


def as_rows(X: Matrix) -> Rows:
    """Unsigned indices spare the loops a test for negative ones."""
    if sparse.issparse(X):
        values, columns, starts = X.data, X.indices, X.indptr
        columns = columns if len(columns) else np.zeros(1)  # empty would mean dense
    else:
        values, columns = X.ravel(), np.empty(0, np.int32)
        starts = X.shape[1] * np.arange(len(X) + 1)
    return Rows(  # always the same types, so that each loop is compiled once
        _plain(values, np.float64),
        _plain(columns, np.int32).view(np.uint32),
        starts.astype(np.uint64),
    )


def _plain(array: Array, dtype: type) -> Array:
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.writeable else array.copy()


def squared_lengths(rows: Rows) -> Array:
    lengths = np.zeros(len(rows.starts) - 1)
    _add_squares(rows, lengths)
    return lengths


@compiled
def _add_squares(rows: Rows, lengths: Array) -> None:
    for i in range(len(lengths)):
        for value in rows.values[rows.starts[i] : rows.starts[i + 1]]:
            lengths[i] += value * value


@compiled
def dot(rows: Rows, i: int, w: Array) -> float:
    """x_i . w"""
    start, end, total = rows.starts[i], rows.starts[i + 1], 0.0
    if len(rows.columns):
        # Two plain sums are quicker than the vector gathers that one would compile to.
        k, one, other = start, np.uint64(1), 0.0
        while k + one < end:
            total += rows.values[k] * w[rows.columns[k]]
            other += rows.values[k + one] * w[rows.columns[k + one]]
            k += one + one
        total += other + (rows.values[k] * w[rows.columns[k]] if k < end else 0.0)
    else:
        for k in range(end - start):
            total += rows.values[start + k] * w[k]
    return total


@compiled
def add(rows: Rows, i: int, amount: float, w: Array) -> None:
    """w += amount x_i"""
    start, end = rows.starts[i], rows.starts[i + 1]
    if len(rows.columns):
        for k in range(start, end):
            w[rows.columns[k]] += amount * rows.values[k]
    else:
        for k in range(end - start):
            w[k] += amount * rows.values[start + k]


@compiled
def squared_distance(A: Rows, i: int, B: Rows, j: int) -> float:
    """|a_i - b_j|^2, by subtracting first. Both must be dense, or both sparse."""
    a, a_end = np.int64(A.starts[i]), np.int64(A.starts[i + 1])
    b, b_end, total = np.int64(B.starts[j]), np.int64(B.starts[j + 1]), 0.0
    dense = len(A.columns) == 0
    while a < a_end or b < b_end:
        in_a = a < a_end and (dense or b == b_end or A.columns[a] <= B.columns[b])
        in_b = b < b_end and (dense or a == a_end or B.columns[b] <= A.columns[a])
        total += ((A.values[a] if in_a else 0.0) - (B.values[b] if in_b else 0.0)) ** 2
        a, b = a + in_a, b + in_b
    return total


@compiled
def look_ahead(rows: Rows, order: Array, k: int) -> None:
    """Rows drawn at random are not in the cache, so fetch those that come soon after k."""
    if k + 16 < len(order):
        prefetch(rows.starts, np.int64(order[k + 16]))
        i = order[k + 4]
        start, end = np.int64(rows.starts[i]), np.int64(rows.starts[i + 1])
        length = min(max(int(end - start) + 7, 32), 256)
        for entry in range(start, start + length, 8):
            prefetch(rows.values, entry)
            if len(rows.columns):
                prefetch(rows.columns, entry)


@compiled
def shuffle(order: Array, state: Array) -> None:
    """Fisher and Yates's shuffle. NumPy's takes about as long as the pass that it orders."""
    x = state[0]
    for k in range(len(order) - 1, 0, -1):
        x = x * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        j = ((x >> np.uint64(32)) * np.uint64(k + 1)) >> np.uint64(32)
        order[k], order[j] = order[j], order[k]
    state[0] = x
