"""Products of a matrix with itself, and their Cholesky factors."""

import math
from contextlib import suppress

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.rows import Rows, add, as_rows, squared_lengths
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.tuning import CALL_NS

# The curvatures, their Hessian, and the most that its diagonal has been since it was last 0.
Snapshot = tuple[Array, Array, Array]


class Hessian:
    """Z' diag(curvature) Z. Few rows change from one step to the next, so it is updated."""

    def __init__(self, Z: Matrix, rows: Rows | None = None) -> None:
        self.Z, self.rows = Z, rows or as_rows(Z)
        d, self.is_sparse = Z.shape[1], sparse.issparse(Z)
        entries = np.diff(Z.indptr).astype(float) if self.is_sparse else np.full(1, d)
        self.row_ns = tuning.outer_product_ns(
            (entries**2).sum() / max(len(entries), 1), self.is_sparse
        )
        self._last: Snapshot | None = None
        self._first: Snapshot | None = None  # every class starts from the same one

    def solve_ns(self, rows: int) -> float:
        """To add up this many rows, and factor the result."""
        return rows * self.row_ns + tuning.cholesky_ns(self.Z.shape[1])

    def at(self, curvature: Array) -> Array:
        """Only its upper triangle counts. Do not write to it."""
        d = self.Z.shape[1]
        change, H, peak = curvature, np.zeros((d, d)), np.zeros(d)
        for known in self._last, self._first:
            if known and np.count_nonzero(curvature != known[0]) < np.count_nonzero(
                change
            ):
                change, H, peak = curvature - known[0], known[1].copy(), known[2]
        self._add(change, H)
        if (H.diagonal() < 1e-4 * peak).any():  # the subtraction has lost its digits
            H, peak = np.zeros((d, d)), np.zeros(d)
            self._add(curvature, H)
        self._last = curvature.copy(), H, np.maximum(peak, H.diagonal())
        self._first = self._first or self._last
        return H

    def _add(self, amounts: Array, H: Array) -> None:
        changed = (amounts != 0).nonzero()[0]
        by_blas = (
            not self.is_sparse and len(changed) * H.size > tuning.BLAS_FROM_PRODUCTS
        )
        most = 2048 if by_blas else int(CALL_NS / self.row_ns) + 1
        for start in range(0, len(changed), most):
            some = changed[start : start + most]
            if not by_blas:
                _add_outer_products(self.rows, some, amounts, H)
                continue
            for sign, combine in (1, np.add), (-1, np.subtract):
                if len(rows := some[sign * amounts[some] > 0]):
                    A = self.Z[rows]
                    A *= np.sqrt(sign * amounts[rows])[:, None]
                    combine(H, A.T @ A, out=H)


class RowProducts:
    """Z Z' without some columns, among some rows."""

    def __init__(self, Z: Matrix, left_out: Array) -> None:
        (self.n, d), is_sparse = Z.shape, sparse.issparse(Z)
        self.Z = Z[:, np.delete(np.arange(d), left_out)] if len(left_out) else Z
        entries = np.bincount(self.Z.indices) if is_sparse else np.full(d, self.n)
        self._all_ns = tuning.outer_product_ns(entries**2.0, is_sparse).sum()
        self.squares = squared_lengths(as_rows(self.Z))
        self._all: Array | None = None

    def solve_ns(self, rows: int) -> float:
        to_form = (self._all is None) * self._all_ns * (rows / self.n) ** 2
        return float(to_form + tuning.cholesky_ns(rows))

    def among(self, rows: Array) -> Array:
        """Only its upper triangle counts."""
        if tuning.cholesky_ns(self.n) == math.inf:
            return row_products(self.Z[rows])
        if self._all is None:
            self._all = row_products(self.Z)
        return self._all[rows][:, rows]


def row_products(A: Matrix) -> Array:
    """The upper triangle of A A'."""
    return Hessian(A.T.tocsr() if sparse.issparse(A) else A.T).at(np.ones(A.shape[1]))


def cholesky(H: Array, diagonal: Array) -> Array:
    """The lower factor of H + diag(diagonal), damped as little as rounding allows."""
    if not len(H):
        return H
    damping = 1e-15 * len(H)
    while True:
        A = H.copy()
        A.flat[:: len(A) + 1] = (1 + damping) * H.diagonal() + diagonal
        # NumPy's, as for the products. SciPy's BLAS has its own threads, and the two fight.
        with suppress(np.linalg.LinAlgError):
            return np.linalg.cholesky(A, upper=True).T
        if damping > 1:
            return np.diag(np.sqrt(np.abs(A.diagonal())))
        damping *= 100


def cholesky_solve(L: Array, right: Array) -> Array:
    return np.asarray(lapack.dpotrs(L, right, lower=True)[0]) if right.size else right


@compiled
def _add_outer_products(rows: Rows, which: Array, amounts: Array, H: Array) -> None:
    for i in which:
        start, end = rows.starts[i], rows.starts[i + 1]
        for k in range(start, end):
            amount = amounts[i] * rows.values[k]
            if len(rows.columns):
                line = H[rows.columns[k]]
                for other in range(k, end):
                    line[rows.columns[other]] += amount * rows.values[other]
            else:
                add(rows, i, amount, H[k - start])
