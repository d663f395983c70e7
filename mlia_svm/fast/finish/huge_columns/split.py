"""The few huge features of a problem, set apart from the many small ones."""

import math
from abc import ABC, abstractmethod

import numpy as np
from scipy import linalg, sparse

from mlia_svm.core import Linear
from mlia_svm.core.centring import uncentred
from mlia_svm.core.checks import Array, Matrix
from mlia_svm.core.polynomial import CentredPolynomial
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled.rows import (
    as_rows,
    column_sums,
    squared_lengths,
    to_csr,
    to_dense,
)
from mlia_svm.fast.finish.axes import origin_and_axes
from mlia_svm.fast.finish.crossover import constraint_matrix, crossover
from mlia_svm.fast.kernel.matrix import KernelMatrix


def huge_columns(X: Matrix, totals: tuple[Array, Array] | None = None) -> Array:
    """A mask of those that outweigh the small ones together, if any does so enough to stall SMO."""
    squares = (totals or column_sums(X))[1]
    used = np.sort(squares[squares > 0])
    most = (
        tuning.MOST_HUGE_SPARSE_COLUMNS
        if sparse.issparse(X)
        else tuning.MOST_HUGE_DENSE_COLUMNS
    )
    small = used[: len(used) - min(most, len(used) // 2)].sum()
    return (squares > small) & (squares.max() > tuning.STALLING_RATIO * small)


def split_of(K: KernelMatrix, problem: DualProblem, tol: float) -> "Split | None":
    """None if no features are huge."""
    if K.is_linear and (huge := huge_columns(K.features(problem.rows))).any():
        return ColumnSplit(K, problem, tol, huge)
    kernel = K.frame.kernel
    if isinstance(kernel, CentredPolynomial) and kernel.degree > 1 and not kernel.coef0:
        return PolynomialSplit(K, problem, tol)
    return None


class Split(ABC):
    """The huge features' weights are basis @ v. They add H @ v, and a constant, to the scores."""

    def __init__(self, K: KernelMatrix, problem: DualProblem, tol: float) -> None:
        self.K, self.problem, self.tol = K, problem, tol
        self.X = K.features(problem.points)
        huge, small_squares = self._huge_and_small_squares()
        self.usual_square = np.median(small_squares[small_squares > 0])
        self.origin, self.basis = origin_and_axes(huge)
        self.H = (huge - self.origin) @ self.basis
        self.v = np.zeros(self.basis.shape[1])

    @abstractmethod
    def _huge_and_small_squares(self) -> tuple[Array, Array]:
        """The huge features, and the squared lengths of some points in the small ones."""

    @abstractmethod
    def _small_beside(self, scaled: Array) -> KernelMatrix:
        """The kernel matrix of the small features together with these."""

    def _weights(self, c: Array, huge_weights: Array) -> Array | None:
        """The model's w, if it has one."""
        return None

    def precondition(self, share: float) -> KernelMatrix:
        """Set a charge that shrinks the huge columns to this share of a usual row's length.

        R^T R is the penalty on v with the charge, and the scaled columns' weights are R v.
        """
        n, k = self.H.shape
        length = share * math.sqrt(self.usual_square * n / k)
        H = self.H - self.H.mean(axis=0)
        Q, self.R = np.linalg.qr(np.vstack([H / length, np.eye(k)]))
        self.scaled = length * Q[:-k]
        return self._small_beside(self.scaled)

    def targets(self) -> Array:
        """What is left of t for the multipliers to supply."""
        return self.problem.t - self.scaled @ self._anchor()

    def after_round(self, c: Array, b: Array) -> DualSolution:
        """Take the v that goes with a round's c and b."""
        self.v = linalg.solve_triangular(self.R, self._anchor() + c @ self.scaled)
        # Beside a huge column, even a tiny error in c would ruin the dual value.
        room = np.array([np.abs(c), self.problem.C - np.abs(c)])
        Z = constraint_matrix(self.problem, self.H)
        c = crossover(self.problem, Z, self.v, room, room <= 0)
        return self.certified(c, uncentred(b, self.H.mean(axis=0), self.v))

    def certified(self, c: Array, b: Array) -> DualSolution:
        """On the problem as posed."""
        weights = self.basis @ self.v
        b, w = uncentred(b, self.origin, weights), self._weights(c, weights)
        return self.K.certified(self.problem, c, b, self.tol, w=w)

    def _anchor(self) -> Array:
        """The scaled weights that the penalty and the charge together make cheapest."""
        return self.R @ self.v - linalg.solve_triangular(self.R, self.v, trans="T")


class ColumnSplit(Split):
    """A linear problem with some huge columns."""

    def __init__(
        self, K: KernelMatrix, problem: DualProblem, tol: float, huge: Array
    ) -> None:
        self.huge = huge
        super().__init__(K, problem, tol)

    def _huge_and_small_squares(self) -> tuple[Array, Array]:
        squares = squared_lengths(as_rows(self.X[:, ~self.huge]))
        return to_dense(self.X[:, self.huge]), squares

    def _small_beside(self, scaled: Array) -> KernelMatrix:
        parts = [self.X[:, ~self.huge], scaled]
        X = (
            to_csr(sparse.hstack(parts))
            if sparse.issparse(self.X)
            else np.hstack(parts)
        )
        # Each round starts from fresh scores, which need no kernel rows. The origin must stay.
        return KernelMatrix(Linear(), X, cache_mb=0, balanced=False)

    def _weights(self, c: Array, huge_weights: Array) -> Array:
        w = c @ self.X
        w[self.huge] = huge_weights
        return w


class PolynomialSplit(Split):
    """Far from 0, the monomials of low order are the huge features. The rest stay a kernel."""

    def _huge_and_small_squares(self) -> tuple[Array, Array]:
        kernel, (n, d) = self.K.frame.kernel, self.X.shape
        most = tuning.MOST_HUGE_DENSE_COLUMNS
        few = (k for k in range(2, kernel.degree) if math.comb(d + k - 1, k) <= most)
        self.order, sample = max(few, default=1), self.X[:: 1 + n // 64]
        squares = kernel.higher_terms(sample, sample, self.order).diagonal()
        return kernel.lower_features(self.X, self.order), squares

    def _small_beside(self, scaled: Array) -> KernelMatrix:
        d = self.X.shape[1]

        def kernel(A: Array, B: Array) -> Array:
            small = self.K.frame.kernel.higher_terms(A[:, :d], B[:, :d], self.order)
            return small + A[:, d:] @ B[:, d:].T

        return KernelMatrix(kernel, np.hstack([self.X, scaled]), self.K.cache_mb)
