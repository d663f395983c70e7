"""Products of a matrix with itself."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.rows import Rows, as_rows, squared_lengths
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.cholesky import add_products, padded_zeros
from mlia_svm.fast.tuning import CALL_NS

BLOCK = 48  # dense rows that are added together, and stay in the first cache


class Hessian:
    """Z' diag(curvature) Z. Few rows change from one step to the next, so it is updated."""

    def __init__(self, Z: Matrix, rows: Rows | None = None) -> None:
        self.Z, self.rows = Z, rows or as_rows(Z)
        self.is_sparse = sparse.issparse(Z)

    @cached_property
    def row_ns(self) -> float:
        n, d = self.Z.shape
        entries = np.diff(self.Z.indptr).astype(float) if self.is_sparse else None
        squared = d**2 if entries is None else entries @ entries / max(n, 1)
        return float(tuning.outer_product_ns(squared, self.is_sparse))

    def solve_ns(self, rows: int) -> float:
        """To add up this many rows, and factor the result."""
        return rows * self.row_ns + tuning.cholesky_ns(self.Z.shape[1])

    def at(self, curvature: Array) -> Array:
        """Only its upper triangle counts. Do not write to it; the next call will."""
        H, known, peak, changed, amounts = self._state
        count = _changes(curvature, known, changed, amounts)
        if count > 0:
            self._add(changed[:count], amounts[:count], H)
        if count < 0 or _has_lost_digits(H, peak):
            H[:] = known[:] = peak[:] = 0
            return self.at(curvature)
        return H[:, : len(H)]

    @cached_property
    def _state(self) -> tuple[Array, ...]:
        n, d = self.Z.shape
        sums = padded_zeros(d, d), np.zeros(n), np.zeros(d)
        return *sums, np.empty(n, np.int64), np.empty(n)

    @cached_property
    def _block(self) -> Array:
        return padded_zeros(BLOCK, self.Z.shape[1])

    def _add(self, changed: Array, amounts: Array, H: Array) -> None:
        most = int(CALL_NS / self.row_ns) + 1
        for start in range(0, len(changed), most):
            some, by = changed[start : start + most], amounts[start : start + most]
            if self.is_sparse:
                _add_sparse_products(self.rows, some, by, H)
            else:
                _add_dense_products(self.rows, some, by, self._block, H)


class RowProducts:
    """Z Z' without some columns, among some rows."""

    def __init__(self, Z: Matrix, left_out: Array) -> None:
        (self.n, d), is_sparse = Z.shape, sparse.issparse(Z)
        self.Z = Z[:, np.delete(np.arange(d), left_out)] if len(left_out) else Z
        entries = np.bincount(self.Z.indices) if is_sparse else np.full(d, self.n)
        self._all_ns = tuning.outer_product_ns(entries**2.0, is_sparse).sum()
        self.squares = squared_lengths(as_rows(self.Z))
        self.are_kept = tuning.cholesky_ns(self.n) < math.inf

    def solve_ns(self, rows: int, is_first: bool) -> float:
        to_form = (is_first or not self.are_kept) * self._all_ns * (rows / self.n) ** 2
        return float(to_form + tuning.cholesky_ns(rows))

    def among(self, rows: Array) -> Array:
        """Only its upper triangle counts."""
        return self._all[rows][:, rows] if self.are_kept else row_products(self.Z[rows])

    @cached_property
    def _all(self) -> Array:
        return row_products(self.Z)


def row_products(A: Matrix) -> Array:
    """The upper triangle of A A'."""
    return Hessian(A.T.tocsr() if sparse.issparse(A) else A.T).at(np.ones(A.shape[1]))


@compiled
def _changes(new: Array, known: Array, changed: Array, amounts: Array) -> int:
    """List what `known` lacks, and bring it up to date. -1 says that a fresh sum is shorter."""
    count = afresh = 0
    for i in range(len(new)):
        changed[count], amounts[count] = i, new[i] - known[i]
        count += new[i] != known[i]
        afresh += new[i] != 0
        known[i] = new[i]
    return count if count <= afresh else -1


@compiled
def _has_lost_digits(H: Array, peak: Array) -> bool:
    """By subtraction. `peak` is the most that the diagonal has been."""
    lost = False
    for j in range(len(H)):
        peak[j] = max(peak[j], H[j, j])
        lost |= H[j, j] < 1e-4 * peak[j]
    return lost


@compiled
def _add_sparse_products(rows: Rows, which: Array, amounts: Array, H: Array) -> None:
    for m, i in enumerate(which):
        end = rows.starts[i + 1]
        for k in range(rows.starts[i], end):
            amount, line = amounts[m] * rows.values[k], H[rows.columns[k]]
            for other in range(k, end):
                line[rows.columns[other]] += amount * rows.values[other]


@compiled
def _add_dense_products(
    rows: Rows, which: Array, amounts: Array, block: Array, H: Array
) -> None:
    start: Any = np.int64(0)  # a literal would compile `add_products` once more
    for first in range(0, len(which), BLOCK):
        size = min(BLOCK, len(which) - first)
        for m in range(size):
            row = rows.values[rows.starts[which[first + m]] :]
            for j in range(len(H)):
                block[m, j] = row[j]
        add_products(block[:size], amounts[first:], H, start)
