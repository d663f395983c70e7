"""A model given by multipliers and a bias, whether or not they are optimal."""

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
from mlia_svm.core.kernels import Linear, Precomputed
from mlia_svm.core.pieces import row_blocks
from mlia_svm.core.problem import GeneralProblem
from mlia_svm.core.qp import FEASIBILITY
from mlia_svm.core.rounding import recovered_weights, summed_weights

Bias = Any  # a float, or with two groups a pair of floats


def as_bias(b: Array) -> Bias:
    """From an array with the b of each group."""
    return b.item() if len(b) == 1 else tuple(b.tolist())


@dataclass(frozen=True, eq=False)
class Model:
    """f(x) = sum_i alpha_i y_i K(x_i, x) + b, over the variables of a problem.

    In classification each row is a variable. With two groups, b is a pair and f takes its mean.
    """

    problem: GeneralProblem
    alpha: Array
    b: Bias
    # w, from a solver that finds it by itself. A polynomial kernel's is in its feature map.
    _weights: Array | None = field(default=None, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        alpha, dual = finite_array("alpha", self.alpha), self.problem.dual
        if alpha.shape != (len(dual),):
            each = "two multipliers" if self.problem.is_regression else "one multiplier"
            raise ValueError(
                f"alpha must have shape ({len(dual)},), {each} per point, not {alpha.shape}"
            )
        vars(self).update(alpha=alpha, b=_checked_bias(self.b, len(dual.totals)))

    @classmethod
    def with_final_bias(cls, problem: GeneralProblem, alpha: Array) -> "Model":
        """The model of these multipliers whose b suits all the points."""
        unbiased = Model(problem, alpha, no_bias(problem))
        b = problem.dual.final_bias(unbiased.c, unbiased.residuals())
        return Model(problem, alpha, as_bias(b))

    @property
    def c(self) -> Array:
        """y alpha: the signed variables."""
        return self.alpha * self.problem.y

    @cached_property
    def coefficients(self) -> Array:
        """For each row of X, the sum of its signed variables."""
        return np.bincount(self.problem.dual.points, self.c)

    @property
    def biases(self) -> Array:
        """The b of each group."""
        return np.atleast_1d(self.b)

    @property
    def intercept(self) -> float:
        """The constant in f."""
        return float(np.mean(self.b))

    @property
    def zero(self) -> Array:
        """Variables with alpha = 0."""
        return np.flatnonzero(self.alpha == 0)

    @property
    def free(self) -> Array:
        """Variables with 0 < alpha < C."""
        return np.flatnonzero((self.alpha > 0) & (self.alpha < self.problem.C))

    @property
    def bound(self) -> Array:
        """Variables with alpha = C."""
        return np.flatnonzero(self.alpha == self.problem.C)

    @property
    def support(self) -> Array:
        """Variables of the support vectors: the free and the bounded ones."""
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
    def centred_points(self) -> Array:
        """X, measured from the problem's origin if these multipliers allow it."""
        return self.problem.X - self.problem.origin * self._is_balanced

    @cached_property
    def expanded(self) -> "Model | None":
        """The same function, on the problem that the polynomial kernel's expansion gives."""
        expansion = self.problem.expansion
        if not expansion or not (expansion.explicit or self._is_balanced):
            return None
        problem = self.problem.expanded
        b = self.biases + expansion.bias_shift(problem.X, self.coefficients)
        return Model(problem, self.alpha, as_bias(b), _weights=self._weights)

    @property
    def _is_balanced(self) -> bool:
        return bool(abs(self.c.sum()) <= FEASIBILITY * np.abs(self.alpha).sum())

    @cached_property
    def _summed_weights(self) -> Array:
        dual, c, free = self.problem.dual, self.coefficients, self.free
        centred = self.centred_points
        w, noise = summed_weights(centred, c)
        if not self._is_balanced:
            return w
        # The constraint holds only to rounding, so another origin gives a slightly different sum.
        noise += 2 * abs(c.sum()) * np.abs(centred).max(axis=0)
        if not dual.t.any() and (np.abs(w) <= noise).all():
            return 0 * w  # with no targets, rounding error would pass for a margin
        targets = dual.t - dual.biases(self.biases)
        unit = dual.unit
        unit = (
            unit(dual, self.c, targets, self.biases) if callable(unit) else unit
        ) or 1.0
        return unit * recovered_weights(
            w / unit,
            noise / unit,
            self.problem.X,
            dual.points[free],
            targets[free] / unit,
        )

    def residuals(self) -> Array:
        """-E: each variable's target minus its score, with the b of its own group."""
        dual, f = self.problem.dual, self.decision_function(self.problem.X)
        return dual.t - f[dual.points] - dual.biases(self.biases - self.intercept)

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
            return points @ self.w + self.intercept
        if (expansion := problem.expansion) and self.expanded:
            f = np.empty(len(points))
            for rows in row_blocks(len(points), expansion.width):
                expanded = expansion.points(points[rows])
                f[rows] = self.expanded.decision_function(expanded)
            return f
        support = np.flatnonzero(self.coefficients)
        f = np.full(len(points), self.intercept)
        if len(support):
            for rows, K in problem.score_blocks(points, support):
                f[rows] += K @ self.coefficients[support]
        return f

    def predict(self, X: ArrayLike) -> Array:
        """+1 where the score is positive, otherwise -1. A regression predicts the score."""
        f = self.decision_function(X)
        return f if self.problem.is_regression else np.where(f > 0, 1, -1)


def no_bias(problem: GeneralProblem) -> Bias:
    return as_bias(np.zeros(len(problem.dual.totals)))


def _checked_bias(b: Bias, groups: int) -> Bias:
    if groups == 1:
        return finite_number("b", b)
    if np.shape(b) != (groups,):
        raise ValueError(f"b must be a pair, one for each group of the dual, got {b!r}")
    return as_bias(finite_array("b", b))
