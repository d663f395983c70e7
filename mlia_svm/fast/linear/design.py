"""The design matrix Z of a primal method, and its products with vectors."""

from functools import cached_property

import numpy as np
from scipy import sparse

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.rows import (
    Rows,
    add,
    as_rows,
    column_sums,
    dot,
    minus,
    to_dense,
)
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.hessian import Hessian, RowProducts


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
        self.is_narrow = tuning.is_narrow(self.hessian.solve_ns(self.n), self.pass_ns)

    @cached_property
    def stiff_columns(self) -> Array:
        return np.asarray(to_dense(self.Z[:, self.stiff]))

    @cached_property
    def row_products(self) -> RowProducts:
        return RowProducts(self.Z, self.stiff)

    @cached_property
    def columns(self) -> Matrix:
        """Z', stored by its rows."""
        return self.Z.T.tocsr() if sparse.issparse(self.Z) else self.Z.T.copy()

    @cached_property
    def usual_square(self) -> float:
        """The mean of |x|^2, without the stiff columns unless there are no others."""
        squares = column_sums(self.Z)[1] * self.penalised / self.n
        return float(np.delete(squares, self.stiff).sum() or squares.sum())

    def scores(self, w: Array) -> Array:
        return scores(self.rows, w)

    def weighted_sum(self, c: Array) -> Array:
        return weighted_sum(self.rows, c, self.d)

    def hessian_times(self, curvature: Array, free: Array, vector: Array) -> Array:
        """`free` lists the rows whose curvature is not 0."""
        _add_product(self.rows, free, curvature, vector, product := np.zeros(self.d))
        return product

    def hessian_diagonal(self, curvature: Array) -> Array:
        return weighted_sum(self._squared, curvature, self.d)

    @cached_property
    def _squared(self) -> Rows:
        return self.rows._replace(values=self.rows.values**2)


def scores(rows: Rows, w: Array) -> Array:
    """rows @ w"""
    _scores(rows, w, values := np.empty(len(rows.starts) - 1))
    return values


def weighted_sum(rows: Rows, c: Array, d: int) -> Array:
    """c @ rows, which skips the rows where c is 0."""
    _add_rows(rows, c, total := np.zeros(d))
    return total


def with_constant(X: Matrix, value: float) -> Matrix:
    n, d = X.shape
    if not sparse.issparse(X):
        return np.concatenate([X, np.full((n, 1), value)], axis=1)
    return minus(X, np.append(np.zeros(d), -value))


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
def _add_product(
    rows: Rows, free: Array, curvature: Array, vector: Array, total: Array
) -> None:
    for i in free:
        add(rows, i, curvature[i] * dot(rows, i, vector), total)
