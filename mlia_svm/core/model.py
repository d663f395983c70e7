"""A classifier given by multipliers and a bias, whether or not they are optimal."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlia_svm.core.checks import (
    Array,
    check_columns,
    finite_array,
    finite_matrix,
    finite_number,
)
from mlia_svm.core.dual import scores
from mlia_svm.core.kernels import Linear, Precomputed
from mlia_svm.core.pieces import row_blocks
from mlia_svm.core.problem import Problem
from mlia_svm.core.qp import FEASIBILITY
from mlia_svm.core.rounding import recovered_weights, summed_weights

Bias = Any  # a float, or with two groups a pair of floats


def as_bias(b: Array) -> Bias:
    """From an array with the b of each group."""
    return b.item() if len(b) == 1 else tuple(b.tolist())


@dataclass(frozen=True, eq=False)
class Model:
    """f(x) = sum_i alpha_i y_i K(x_i, x) + b, over the training points of a problem."""

    problem: Problem
    alpha: Array
    b: float
    # w, from a solver that finds it by itself. A polynomial kernel's is in its feature map.
    _weights: Array | None = field(default=None, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        alpha = finite_array("alpha", self.alpha)
        if alpha.shape != (self.problem.n,):
            raise ValueError(
                f"alpha must have shape ({self.problem.n},), one multiplier per point, "
                f"not {alpha.shape}"
            )
        vars(self).update(alpha=alpha, b=finite_number("b", self.b))

    @property
    def zero(self) -> Array:
        """Rows with alpha = 0."""
        return np.flatnonzero(self.alpha == 0)

    @property
    def free(self) -> Array:
        """Rows with 0 < alpha < C."""
        return np.flatnonzero((self.alpha > 0) & (self.alpha < self.problem.C))

    @property
    def bound(self) -> Array:
        """Rows with alpha = C."""
        return np.flatnonzero(self.alpha == self.problem.C)

    @property
    def support(self) -> Array:
        """Rows of the support vectors: the free and the bounded ones."""
        return np.flatnonzero(self.alpha)

    @property
    def w(self) -> Array:
        """The weight vector. Only the linear kernel has one in the space of the data."""
        if not isinstance(self.problem.kernel, Linear):
            raise AttributeError(
                f"w exists only for the linear kernel, not for {self.problem.kernel!r}; "
                "use decision_function(X)"
            )
        return (self._summed_weights if self._weights is None else self._weights).copy()

    @property
    def origin(self) -> Array:
        """A point to measure from. Under the equality constraint any will do, and 0 may be far."""
        return self.problem.X[np.argmax(self.alpha)] * self._is_balanced

    @cached_property
    def expanded(self) -> "Model | None":
        """The same function, on the problem that the polynomial kernel's expansion gives."""
        expansion = self.problem.expansion
        if not expansion or not (expansion.explicit or self._is_balanced):
            return None
        problem = self.problem.expanded
        b = self.b + expansion.bias_shift(problem.X, self.alpha * problem.y)
        return Model(problem, self.alpha, b, _weights=self._weights)

    @property
    def _is_balanced(self) -> bool:
        return bool(
            abs(self.alpha @ self.problem.y) <= FEASIBILITY * np.abs(self.alpha).sum()
        )

    @cached_property
    def _summed_weights(self) -> Array:
        X, y, free = self.problem.X, self.problem.y, self.free
        c, centred = self.alpha * y, X - self.origin
        w, noise = summed_weights(centred, c)
        if not self._is_balanced:
            return w
        # The constraint holds only to rounding, so another origin gives a slightly different sum.
        noise += 2 * abs(c.sum()) * np.abs(centred).max(axis=0)
        return recovered_weights(w, noise, X, free, y[free] - self.b)

    def decision_function(self, X: ArrayLike) -> Array:
        """The score f(x) of each row of X."""
        problem, points = self.problem, finite_matrix("X", X)
        check_columns(X, problem.columns)
        if points.shape[1] != problem.X.shape[1]:
            column = (
                "training point"
                if isinstance(problem.kernel, Precomputed)
                else "feature"
            )
            raise ValueError(
                f"X must have shape {(len(points), problem.X.shape[1])}, one column per {column}, "
                f"not {points.shape}"
            )
        if isinstance(problem.kernel, Linear):
            return points @ self.w + self.b
        if (expansion := problem.expansion) and self.expanded:
            f = np.empty(len(points))
            for rows in row_blocks(len(points), expansion.width):
                expanded = expansion.points(points[rows])
                f[rows] = self.expanded.decision_function(expanded)
            return f
        support, f = self.support, np.full(len(points), self.b)
        if len(support):
            for rows, K in problem.kernel_blocks(points, support):
                f[rows] = scores(K, problem.y[support], self.alpha[support], self.b)
        return f

    def predict(self, X: ArrayLike) -> Array:
        """+1 where the score is positive, otherwise -1."""
        return np.where(self.decision_function(X) > 0, 1, -1)
