"""The matrix Z of a primal method, and the Hessian Z' diag(curvature) Z of its loss."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.rows import Rows, add, as_rows, column_sums, dot


class Design:
    """X, with a last column of ones if the bias is free. That one bears no penalty."""

    def __init__(self, X: Matrix, free_bias: bool, huge: Array) -> None:
        self.Z = with_constant(X, 1.0) if free_bias else X
        self.rows, (self.n, self.d) = as_rows(self.Z), self.Z.shape
        self.free_bias, self.penalised = free_bias, np.ones(self.d)
        self.penalised[X.shape[1] :] = 0
        # Their gradients must be 0 to the last digit, which no iterative method achieves.
        self.stiff = np.concatenate([huge.nonzero()[0], np.arange(X.shape[1], self.d)])
        self.pass_ns = tuning.pass_ns(self.n, self.Z.size, sparse.issparse(X))
        self.hessian = Hessian(self.Z, self.rows)

    @cached_property
    def stiff_hessian(self) -> "Hessian":
        return Hessian(self.Z[:, self.stiff])

    @cached_property
    def columns(self) -> Matrix:
        """Z', stored by its rows."""
        return self.Z.T.tocsr() if sparse.issparse(self.Z) else self.Z.T.copy()

    @cached_property
    def mean_squares(self) -> Array:
        return column_sums(self.Z)[1] / self.n

    def scores(self, w: Array) -> Array:
        if not sparse.issparse(self.Z):
            return np.asarray(self.Z @ w)
        _scores(self.rows, w, scores := np.empty(self.n))
        return scores

    def weighted_sum(self, c: Array) -> Array:
        """c @ Z, which skips the rows where c is 0."""
        _add_rows(self.rows, c, total := np.zeros(self.d))
        return total

    def hessian_times(self, curvature: Array, vector: Array) -> Array:
        _add_product(self.rows, curvature, vector, product := np.zeros(self.d))
        return product

    def hessian_diagonal(self, curvature: Array) -> Array:
        _add_rows(self._squared, curvature, diagonal := np.zeros(self.d))
        return diagonal

    @cached_property
    def _squared(self) -> Rows:
        return self.rows._replace(values=self.rows.values**2)


class Hessian:
    """From one step to the next few rows change their curvature, so the matrix is updated."""

    def __init__(self, Z: Matrix, rows: Rows | None = None) -> None:
        self.Z, self.rows = Z, rows or as_rows(Z)
        (n, d), self.is_sparse = Z.shape, sparse.issparse(Z)
        entries = np.diff(Z.indptr).astype(float) if self.is_sparse else np.full(1, d)
        self.row_ns = tuning.outer_product_ns((entries**2).mean(), self.is_sparse)
        self._last: tuple[Array, Array, Array] | None = None
        self._first = self._last  # every class starts from the same one

    def at(self, curvature: Array) -> Array:
        """Only its upper triangle counts. Do not write to it."""
        d = self.Z.shape[1]
        change, H, peak = curvature, np.zeros((d, d)), np.zeros(d)
        for known in self._last, self._first:
            if known and np.count_nonzero(curvature != known[0]) < np.count_nonzero(change):
                change, H, peak = curvature - known[0], known[1].copy(), known[2]
        self._add(change, H)
        if (H.diagonal() < 1e-4 * peak).any():  # the subtraction has lost its digits
            H, peak = np.zeros((d, d)), np.zeros(d)
            self._add(curvature, H)
        self._last = curvature.copy(), H, np.maximum(peak, H.diagonal())
        self._first = self._first or self._last
        return H

    def _add(self, amounts: Array, H: Array) -> None:
        changed = amounts.nonzero()[0]
        by_blas = not self.is_sparse and len(changed) * H.size > tuning.BLAS_FROM_PRODUCTS
        most = 2048 if by_blas else int(tuning.CALL_NS / self.row_ns) + 1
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


def cholesky(H: Array, diagonal: Array) -> Array:
    """The lower factor of H + diag(diagonal), damped as little as rounding allows."""
    damping = 1e-15 * len(H)
    while True:
        A = H.copy()
        A.flat[:: len(A) + 1] = (1 + damping) * H.diagonal() + diagonal
        L, failed = lapack.dpotrf(A.T, lower=True, overwrite_a=True)
        if not failed or damping > 1:
            return np.asarray(L)
        damping *= 100


def cholesky_solve(L: Array, right: Array) -> Array:
    return np.asarray(lapack.dpotrs(L, right, lower=True)[0]) if len(L) else right


def with_constant(X: Matrix, value: float) -> Matrix:
    n, d = X.shape
    if not sparse.issparse(X):
        return np.hstack([X, np.full((n, 1), value)])
    ends = X.indptr[1:]
    parts = np.insert(X.data, ends, value), np.insert(X.indices, ends, d)
    starts = X.indptr + np.arange(n + 1, dtype=X.indptr.dtype)
    return sparse.csr_array((*parts, starts), (n, d + 1))


@compiled
def _scores(rows: Rows, w: Array, scores: Array) -> None:
    for i in range(len(scores)):
        scores[i] = dot(rows, i, w)


@compiled
def _add_rows(rows: Rows, amounts: Array, total: Array) -> None:
    for i in range(len(amounts)):
        if amounts[i]:
            add(rows, i, amounts[i], total)


@compiled
def _add_product(rows: Rows, curvature: Array, vector: Array, total: Array) -> None:
    for i in range(len(curvature)):
        if curvature[i]:
            add(rows, i, curvature[i] * dot(rows, i, vector), total)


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
