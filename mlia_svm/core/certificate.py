"""The proof that comes with an answer (chapter 3). It shares no state with any solver."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlia_svm.core.checks import Array, Values, finite_array
from mlia_svm.core.dual import gap_shares, kkt_violation
from mlia_svm.core.kernels import Linear
from mlia_svm.core.model import FEASIBILITY, Model
from mlia_svm.core.primal import hinge
from mlia_svm.core.problem import Problem
from mlia_svm.core.rounding import (
    EPSILON,
    kernel_rounding,
    linear_rounding,
    sum_nearest,
)


@dataclass(frozen=True)
class Certificate:
    """How close multipliers and a bias are to optimal.

    With a valid kernel, the optimum lies between `dual` and `primal`. With an indefinite one, a
    gap of zero shows a KKT point, which need not be the global optimum. Multipliers that are not
    `feasible` bound nothing, so their dual value is -inf and their gap is inf.

    `rounding` is how much the rounding error in the model's scores could add to the relative gap
    or to the KKT violation.
    """

    primal: float
    dual: float
    gap: float
    kkt_violation: float
    feasible: bool
    rounding: float = 0.0

    @property
    def relative_gap(self) -> float:
        """The gap as a fraction of the primal value."""
        if self.primal == 0:  # only an indefinite kernel gets here
            return math.inf if self.gap else 0.0
        return self.gap / abs(self.primal)

    @property
    def smallest_tol(self) -> float:
        """The smallest `tol` that it meets."""
        return max(self.relative_gap, self.kkt_violation) + self.rounding

    def meets(self, tol: float) -> bool:
        """Whether the relative gap and the KKT violation are at most `tol`, rounding included."""
        return self.smallest_tol <= tol

    def times(self, factor: float) -> "Certificate":
        """The same, for an objective that is `factor` times as large."""
        primal, dual, gap = (factor * x for x in (self.primal, self.dual, self.gap))
        return replace(self, primal=primal, dual=dual, gap=gap)

    def __str__(self) -> str:
        rows = {
            "primal": self.primal,
            "dual": self.dual,
            "gap": self.gap,
            "relative gap": self.relative_gap,
            "KKT violation": self.kkt_violation,
        }
        if self.rounding > 1e-6:
            rows["rounding"] = self.rounding
        table = "\n".join(f"{name:<14}{value:z12.6g}" for name, value in rows.items())
        return (
            table
            if self.feasible
            else f"{table}\nalpha is not feasible, so it proves nothing"
        )


class Margins(NamedTuple):
    """All that a certificate needs to know of a model, besides its multipliers."""

    m: Array
    rounding: Values  # the most by which each may be off
    w_squared: float
    # Where w is kept by itself, it may differ from v = sum_i alpha_i y_i x_i.
    v_squared: float
    difference_squared: float = 0.0

    @classmethod
    def of_scores(
        cls, c: Array, y: Array, scores: Array, b: float, rounding: Values = 0.0
    ) -> "Margins":
        """`scores` are those of c = y alpha, without b."""
        w_squared = float(c @ scores)
        return cls(y * (scores + b), rounding, w_squared, w_squared)

    @classmethod
    def of_weights(
        cls, m: Array, w: Array, v: Array, rounding: Values = 0.0
    ) -> "Margins":
        return cls(m, rounding, float(w @ w), float(v @ v), float((w - v) @ (w - v)))

    @classmethod
    def of_model(cls, model: Model) -> "Margins":
        """From the scores as `decision_function` computes them."""
        model = model.expanded or model
        X, y, b = model.problem.X, model.problem.y, model.b
        c, support = model.alpha * y, model.support
        if isinstance(model.problem.kernel, Linear):
            w = model.w
            v = sum_nearest(X - model.origin, c, w)
            return cls.of_weights(y * (X @ w + b), w, v, linear_rounding(X, w, b))
        scores, rounding = np.zeros((2, len(y)))
        for rows, K in model.problem.kernel_blocks(X, support):
            scores[rows], rounding[rows] = (
                K @ c[support],
                kernel_rounding(K, c[support]),
            )
        rounding += EPSILON * (np.abs(scores) + abs(b))
        return cls.of_scores(c, y, scores, b, rounding)

    def times(self, by: float) -> "Margins":
        m, rounding, *squares = self
        return Margins(by * m, by * rounding, *(by**2 * each for each in squares))


def certify(
    problem: Problem,
    solution: Model | ArrayLike,
    b: float | None = None,
    w: ArrayLike | None = None,
) -> Certificate:
    """Judge an answer in float64: `certify(problem, solution)` or `certify(problem, alpha, b)`.

    With the linear kernel, `w` gives the model's weights where they are kept beside alpha.
    """
    weights = None if w is None else _checked_weights(problem, w)
    if not isinstance(solution, Model):
        if b is None:
            raise ValueError(
                "call certify(problem, solution) or certify(problem, alpha, b)"
            )
        model = Model(problem, np.asarray(solution), b, _weights=weights)
    else:
        if w is None and _same_points(problem, solution.problem):
            weights = solution._weights
        b = solution.b if b is None else b
        model = Model(problem, solution.alpha, b, _weights=weights)
    return certificate_of(model.alpha, problem.y, problem.C, Margins.of_model(model))


def _same_points(one: Problem, other: Problem) -> bool:
    return one is other or (
        (one.kernel, one.C) == (other.kernel, other.C)
        and np.array_equal(one.X, other.X)
    )


def _checked_weights(problem: Problem, w: ArrayLike) -> Array:
    weights, d = finite_array("w", w).ravel(), problem.X.shape[1]
    if not isinstance(problem.kernel, Linear) or len(weights) != d:
        raise ValueError(
            f"w needs the linear kernel, and one weight for each of {d} features"
        )
    return weights


def certify_margins(
    alpha: Array, y: Array, C: Values, m: Array, w_squared: float
) -> Certificate:
    """The certificate of margins and a |w|^2 that are taken to be exact."""
    return certificate_of(alpha, y, C, Margins(m, 0.0, w_squared, w_squared))


def certificate_of(
    alpha: Array, y: Array, C: Values, margins: Margins, has_bias: bool = True
) -> Certificate:
    """Every certificate is built here. C may hold a value for each point."""
    m, feasible = margins.m, is_feasible(alpha, y * has_bias, C)
    # The shares add up to primal - dual, without subtracting two nearly equal numbers.
    gap = margins.difference_squared / 2 + np.abs(gap_shares(alpha, m, C)).sum()
    primal = float(margins.w_squared / 2 + (C * hinge(m)).sum())
    violation = float(kkt_violation(alpha, m, C).max())
    more_gap, worst_violation = _with_rounding(alpha, C, m, margins.rounding)
    return Certificate(
        primal=primal,
        dual=float(alpha.sum() - margins.v_squared / 2) if feasible else -math.inf,
        gap=float(gap) if feasible else math.inf,
        kkt_violation=violation,
        feasible=feasible,
        rounding=max(more_gap / (abs(primal) or 1), worst_violation - violation, 0.0),
    )


def _with_rounding(
    alpha: Array, C: Values, m: Array, rounding: Values
) -> tuple[float, float]:
    """What the gap gains, and the largest violation, if each margin is off in the worse way."""
    if not np.any(rounding):
        return 0.0, 0.0
    below, above = 1 - m + rounding, m - 1 + rounding
    slopes = np.maximum((below > 0) * (C - alpha), (above > 0) * alpha)
    worst = max((below * (alpha < C)).max(), (above * (alpha > 0)).max())
    return float((slopes * rounding).sum()), float(worst)


def is_feasible(alpha: Array, y: Array, C: Values) -> bool:
    breach = max(-alpha.min(), (alpha - C).max(), abs((alpha * y).sum()))
    return bool(breach <= FEASIBILITY * np.abs(alpha).sum())


def stretch_factor(alpha: Array, C: Values, margins: Margins) -> float:
    """Under a huge C, a margin that rounds to just below 1 costs more than the whole objective.

    Multiplying the model by this lifts every margin over 1. It is 1 if alpha would leave the box.
    """
    short = np.max(1 - margins.m + 2 * margins.rounding, initial=0)
    by = 1 + 1e-14 + 1.5 * float(short)
    return by if (by * alpha < C).all() else 1.0
