"""The proof that comes with an answer (chapter 3). It shares no state with any solver."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array, Values
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.core.rounding import EPSILON, HARMLESS


@dataclass(frozen=True)
class Certificate:
    """How close multipliers and a bias are to optimal.

    With a valid kernel, the optimum lies between `dual` and `primal`. With an indefinite one, a
    gap of zero shows a KKT point, which need not be the global optimum. Multipliers that are not
    `feasible` bound nothing, so their dual value is -inf and their gap is inf.

    `kkt_violation` is a share of the problem's unit, which in classification is the margin.
    `rounding` is how much the rounding error in the model's scores could add to the relative gap
    or to the KKT violation. Both are inf where nu-SVC has no margin. `scale` is the size of the
    primal value; for nu-SVC and one class, it leaves out the term in nu, which cancels the rest.
    """

    primal: float
    dual: float
    gap: float
    kkt_violation: float
    feasible: bool
    rounding: float
    scale: float

    @property
    def relative_gap(self) -> float:
        """The gap as a fraction of `scale`."""
        return _share(self.gap, self.scale)

    @property
    def smallest_tol(self) -> float:
        """The smallest `tol` that it meets."""
        return max(self.relative_gap, self.kkt_violation) + self.rounding

    @property
    def has_no_margin(self) -> bool:
        """Whether this is a nu-SVC whose optimal w is 0, as near as float64 can tell."""
        return self.rounding == self.kkt_violation == math.inf

    def meets(self, tol: float) -> bool:
        """Whether the relative gap and the KKT violation are at most `tol`, rounding included."""
        return self.smallest_tol <= tol

    def is_final(self, tol: float) -> bool:
        """Whether it meets `tol`, or would but for rounding that no more work can remove."""
        return self.meets(tol + self.rounding if self.rounding > tol else tol)

    def times(self, factor: float) -> "Certificate":
        """The same, for an objective that is `factor` times as large."""
        sized = "primal", "dual", "gap", "scale"
        return replace(self, **{name: factor * getattr(self, name) for name in sized})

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


class Scores(NamedTuple):
    """All that a certificate needs to know of a model, besides c and b."""

    values: Array  # of each variable's point, without b
    rounding: Values  # the most by which each may be off; 0 takes them to be exact
    penalty: float  # the primal's |w|^2 / 2
    # The dual's |v|^2 / 2, for v = sum_i c_i x_i. A w that is kept by itself may differ from v.
    conjugate: float
    mismatch: float = 0.0  # penalty + conjugate - w . v, which is |w - v|^2 / 2

    @classmethod
    def of_kernel(cls, c: Array, values: Array, rounding: Values = 0.0) -> "Scores":
        """`values` is K @ c."""
        penalty = float(c @ values) / 2
        return cls(values, rounding, penalty, penalty)

    @classmethod
    def of_weights(
        cls, values: Array, w: Array, v: Array, rounding: Values = 0.0
    ) -> "Scores":
        """`values` is X @ w."""
        return cls(values, rounding, *(float(u @ u) / 2 for u in (w, v, w - v)))

    def times(self, by: float) -> "Scores":
        values, rounding, *squares = self
        return Scores(by * values, by * rounding, *(by**2 * each for each in squares))


def certificate_of(
    problem: DualProblem, c: Array, b: Array, scores: Scores
) -> Certificate:
    """Every certificate is built here."""
    biases, feasible = problem.biases(b), problem.is_feasible(c)
    r, rounding = _residuals(problem, biases, scores)
    unit = problem.unit_at(c, r, b)
    violations = problem.violations(c, _either_way(r, rounding)).max(axis=1)
    worst, moved = violations[0], 0.0
    if problem.is_regression:
        # A close fit has a fine unit, but what rounding can explain is held only to t's size.
        assert not callable(problem.unit)
        is_real = _is_more_than_rounding(r, rounding, problem.unit)
        moved = float(np.abs(c) @ ((np.abs(r) + rounding) * ~is_real))
        r, rounding = r * is_real, rounding * is_real
        violations = violations * (unit / problem.unit)
        worst = max(violations[0], problem.violations(c, r).max())
    # The shares add up to primal - dual, without subtracting two nearly equal numbers.
    shares = np.abs(problem.gap_shares(c, _either_way(r, rounding)))

    from_totals = float(b @ problem.totals)
    primal = scores.penalty + float(problem.losses(r).sum()) + from_totals
    dual = c @ (problem.t - biases) + from_totals - scores.conjugate
    if problem.ridge is not None:
        dual -= problem.ridge @ c**2 / 2
    scale = problem.scale(primal, b, unit)
    more_gap = (shares.max(axis=0) - shares[0]).sum() + moved
    if _has_no_margin(problem, c, scores, unit):
        violation = doubt = math.inf
    elif unit > 0:
        violation = worst / unit
        doubt = max(_share(more_gap, scale), (violations.max() - violations[0]) / unit)
    else:  # a margin may yet be found
        violation, doubt = math.inf, 0.0
    return Certificate(
        primal=primal,
        dual=float(dual) if feasible else -math.inf,
        gap=scores.mismatch + float(shares[0].sum()) if feasible else math.inf,
        kkt_violation=float(violation),
        feasible=feasible,
        rounding=float(doubt),
        scale=scale,
    )


def certified(
    problem: DualProblem,
    c: Array,
    b: Array,
    scores: Scores,
    tol: float,
    w: Array | None = None,
) -> DualSolution:
    """An answer with its certificate, moved by a hair if that keeps needless losses away."""
    # Stretching would break sums that are not 0, but b can do its work.
    if problem.totals.any() or _leaves_b_open(problem, c, scores):
        rounding = _residuals(problem, problem.biases(b), scores)[1]
        b = problem.final_bias(c, problem.t - scores.values, rounding)
    elif (by := stretch_factor(problem, c, b, scores, tol)) > 1:
        c, b, scores = by * c, by * b, scores.times(by)
        w = None if w is None else by * w
    return DualSolution(c, b, certificate_of(problem, c, b, scores), w=w)


def stretch_factor(
    problem: DualProblem, c: Array, b: Array, scores: Scores, tol: float
) -> float:
    """Under a huge C, a margin that rounds to just below 1 costs more than the whole objective.

    Multiplying a classifier by this lifts every margin over 1. It is 1 where that is no gain,
    or would take c out of its box.
    """
    if not can_stretch(problem, c, 1):
        return 1.0
    # Whoever checks the answer rounds in their own way, and a huge C magnifies that too.
    scores = scores._replace(rounding=scores.rounding + min(HARMLESS, tol / 100))
    r, rounding = _residuals(problem, problem.biases(b), scores)
    short = (problem.y * r + 2 * rounding) / np.abs(problem.t)
    by = 1 + 1e-14 + 1.5 * float(short.max(initial=0))
    if not can_stretch(problem, c, by):
        return 1.0
    plain = certificate_of(problem, c, b, scores)
    if plain.meets(max(4 * plain.kkt_violation, tol / 10)):
        return 1.0
    stretched = certificate_of(problem, by * c, by * b, scores.times(by))
    return by if stretched.smallest_tol < plain.smallest_tol else 1.0


def can_stretch(problem: DualProblem, c: Array, by: float) -> bool:
    """Whether a model `by` times as large is feasible, and nearer to every target."""
    if problem.totals.any() or problem.is_regression:
        return False
    return bool((by * np.abs(c) < problem.C).all())


def _leaves_b_open(problem: DualProblem, c: Array, scores: Scores) -> bool:
    """With no free variable, a whole interval of b may be optimal."""
    is_free = (c > problem.low) & (c < problem.high)
    if is_free.any() or problem.ridge is not None or not len(problem.totals):
        return False
    m, M = problem.bias_intervals(c, problem.t - scores.values)
    return bool((m < M).all())


def _residuals(
    problem: DualProblem, biases: Values, scores: Scores
) -> tuple[Array, Values]:
    """With the most by which rounding may have moved each."""
    r = problem.t - (scores.values + biases)
    if not scores.values.any():  # a constant model is exact, to the last digit of t
        return r * (np.abs(r) > 2 * EPSILON * np.abs(problem.t).max()), 0.0
    if not np.any(scores.rounding):
        return r, 0.0
    return r, scores.rounding + EPSILON * (np.abs(scores.values) + np.abs(biases))


def _either_way(r: Array, rounding: Values) -> Array:
    """The residuals as computed, and then with the worst rounding down and up."""
    return np.array([r, r - rounding, r + rounding] if np.any(rounding) else [r])


def _is_more_than_rounding(r: Array, rounding: Values, spread: float) -> Array:
    """A regression cannot be stretched, and the loss of a perfect fit is all rounding error.

    So its gap is that for targets which differ from the given ones in their last digits. What
    that moves the dual value by counts as rounding.
    """
    error = rounding + EPSILON * spread
    return np.abs(r) > np.minimum(1000 * error, 4 * error + HARMLESS * spread)


def _has_no_margin(problem: DualProblem, c: Array, scores: Scores, unit: float) -> bool:
    """Whether the problem takes its unit from a w that is 0, as near as float64 can tell."""
    if not problem.is_homogeneous or unit > 1000 * np.max(scores.rounding):
        return False
    return bool(scores.conjugate <= (np.abs(c) * scores.rounding).sum())


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole > 0 else math.inf if part else 0.0
