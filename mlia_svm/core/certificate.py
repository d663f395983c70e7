"""The proof that comes with an answer (chapter 3). It shares no state with any solver."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array, Values
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.core.rounding import EPSILON, HARMLESS
from mlia_svm.core.stacks import across, inner, plain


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

    That of a stack of problems holds an array in place of each number.
    """

    primal: float
    dual: float
    gap: float
    kkt_violation: float
    feasible: bool
    rounding: float
    scale: float

    @property
    def relative_gap(self) -> Values:
        """The gap as a fraction of `scale`."""
        return plain(_share(self.gap, self.scale))

    @property
    def smallest_tol(self) -> Values:
        """The smallest `tol` that it meets."""
        return plain(np.maximum(self.relative_gap, self.kkt_violation)) + self.rounding

    @property
    def has_no_margin(self) -> Values:
        """Whether this is a nu-SVC whose optimal w is 0, as near as float64 can tell."""
        return (self.rounding == math.inf) & (self.kkt_violation == math.inf)

    def meets(self, tol: Values) -> Values:
        """Whether the relative gap and the KKT violation are at most `tol`, rounding included."""
        return self.smallest_tol <= tol

    def is_final(self, tol: float) -> bool:
        """Whether it meets `tol`, or would but for rounding that no more work can remove."""
        return self.meets(tol + self.rounding if self.rounding > tol else tol)

    @property
    def fields(self) -> tuple[Values, ...]:
        """In the order of the constructor's arguments."""
        return tuple(vars(self).values())

    def each(self) -> list["Certificate"]:
        """Those of a stack's problems, one by one."""
        return list(map(Certificate, *(field.tolist() for field in self.fields)))

    def worst(self) -> "Certificate":
        """That of the problem in a stack which needs the largest `tol`."""
        place = self.smallest_tol.argmax() if np.size(self.gap) > 1 else 0
        return Certificate(*(field.item(place) for field in self.fields))

    def times(self, factor: Values) -> "Certificate":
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
    penalty: Values  # the primal's |w|^2 / 2
    # The dual's |v|^2 / 2, for v = sum_i c_i x_i. A w that is kept by itself may differ from v.
    conjugate: Values
    mismatch: Values = 0.0  # penalty + conjugate - w . v, which is |w - v|^2 / 2

    @classmethod
    def of_kernel(cls, c: Array, values: Array, rounding: Values = 0.0) -> "Scores":
        """`values` is K @ c."""
        penalty = inner(c, values) / 2
        return cls(values, rounding, penalty, penalty)

    @classmethod
    def of_weights(
        cls, values: Array, w: Array, v: Array, rounding: Values = 0.0
    ) -> "Scores":
        """`values` is X @ w."""
        return cls(values, rounding, *(inner(u, u) / 2 for u in (w, v, w - v)))

    def times(self, by: Values) -> "Scores":
        values, rounding, *squares = self
        sized = across(by) * values, across(by) * rounding
        return Scores(*sized, *(by**2 * each for each in squares))


def certificate_of(
    problem: DualProblem, c: Array, b: Array, scores: Scores
) -> Certificate:
    """Every certificate is built here, for one problem or for a stack."""
    biases, feasible = problem.biases(b), problem.is_feasible(c)
    r, rounding = _residuals(problem, biases, scores)
    unit, bounds = problem.unit_at(c, r, b), _either_way(r, rounding)
    violations = problem.violations(c, bounds).max(axis=-1)
    worst, moved = violations[0], 0.0
    if problem.is_regression:
        # A close fit has a fine unit, but what rounding can explain is held only to t's size.
        is_real = _is_more_than_rounding(r, rounding, across(problem.unit))
        moved = inner(np.abs(c), (np.abs(r) + rounding) * ~is_real)
        r, bounds = r * is_real, bounds * is_real
        violations = violations * (unit / problem.unit)
        worst = np.maximum(violations[0], problem.violations(c, r).max(axis=-1))
    # The shares add up to primal - dual, without subtracting two nearly equal numbers.
    shares = np.abs(problem.gap_shares(c, bounds))

    from_totals = np.vecdot(b, problem.totals)
    primal = scores.penalty + problem.losses(r).sum(axis=-1) + from_totals
    dual = inner(c, problem.t - biases) + from_totals - scores.conjugate
    if problem.ridge is not None:
        dual -= inner(problem.ridge, c**2) / 2
    gap = scores.mismatch + shares[0].sum(axis=-1)
    scale = problem.scale(primal, b, unit)
    more_gap = (shares.max(axis=0) - shares[0]).sum(axis=-1) + moved
    more_violation = violations.max(axis=0) - violations[0]
    doubt = np.maximum(_share(more_gap, scale), _share(more_violation, unit))
    violation = _share(worst, unit)
    if problem.is_homogeneous:
        # With a unit of 0, a margin may yet be found.
        is_lost, has_unit = _has_no_margin(c, scores, unit), np.greater(unit, 0)
        violation = np.where(has_unit & ~is_lost, violation, math.inf)
        doubt = np.where(is_lost, math.inf, np.where(has_unit, doubt, 0.0))
    dual, gap = np.where(feasible, dual, -math.inf), np.where(feasible, gap, math.inf)
    fields = primal, dual, gap, violation, feasible, doubt, scale
    return Certificate(*map(plain, fields))


def certified(
    problem: DualProblem,
    c: Array,
    b: Array,
    scores: Scores,
    tol: float,
    w: Array | None = None,
) -> DualSolution:
    """An answer with its certificate, moved by a hair if that keeps needless losses away."""
    b = _settled_bias(problem, c, b, scores)
    by = stretch_factor(problem, c, b, scores, tol)
    if np.count_nonzero(by > 1):
        c, b, scores = across(by) * c, across(by) * b, scores.times(by)
        w = None if w is None else across(by) * w
    return DualSolution(c, b, certificate_of(problem, c, b, scores), w=w)


def stretch_factor(
    problem: DualProblem, c: Array, b: Array, scores: Scores, tol: float
) -> Values:
    """Under a huge C, a margin that rounds to just below 1 costs more than the whole objective.

    Multiplying a classifier by this lifts every margin over 1. It is 1 where that is no gain,
    or would take c out of its box.
    """
    if not np.count_nonzero(can_stretch(problem, c, 1)):
        return 1.0
    # Whoever checks the answer rounds in their own way, and a huge C magnifies that too.
    scores = scores._replace(rounding=scores.rounding + min(HARMLESS, tol / 100))
    r, rounding = _residuals(problem, problem.biases(b), scores)
    short = (problem.y * r + 2 * rounding) / np.abs(problem.t) * problem.is_present
    more = 1e-14 + 1.5 * short.max(axis=-1, initial=0)
    # It removes the loss, but adds `more` to a violation and twice that to the relative gap.
    cost = problem.violations(c, r).max(axis=-1) + 2 * more
    loss = problem.losses(r + problem.y * rounding).sum(axis=-1)
    pays = loss > np.maximum(cost, tol / 10) * abs(scores.penalty + loss)
    return 1 + more * (pays & can_stretch(problem, c, 1 + more))


def can_stretch(problem: DualProblem, c: Array, by: Values) -> Values:
    """Whether a model `by` times as large is feasible, and nearer to every target."""
    if problem.has_totals or problem.is_regression:
        return False
    return ((across(by) * np.abs(c) < problem.C) == problem.is_present).all(axis=-1)


def _settled_bias(problem: DualProblem, c: Array, b: Array, scores: Scores) -> Array:
    """Stretching would break sums that are not 0, but b can do its work."""
    moves = True if problem.has_totals else _leaves_b_open(problem, c, scores)
    if not np.count_nonzero(moves):
        return b
    rounding = _residuals(problem, problem.biases(b), scores)[1]
    final = problem.final_bias(c, problem.t - scores.values, rounding)
    return np.where(across(moves), final, b)


def _leaves_b_open(problem: DualProblem, c: Array, scores: Scores) -> Values:
    """With no free variable, a whole interval of b may be optimal."""
    has_free = ((c > problem.low) & (c < problem.high)).any(axis=-1)
    if has_free.all() or problem.ridge is not None or not problem.totals.size:
        return False
    m, M = problem.bias_intervals(c, problem.t - scores.values)
    return (m < M).all(axis=-1)


def _residuals(
    problem: DualProblem, biases: Values, scores: Scores
) -> tuple[Array, Values]:
    """With the most by which rounding may have moved each."""
    r, rounding = problem.t - (scores.values + biases), 0.0
    if np.count_nonzero(scores.rounding):
        rounding = scores.rounding + EPSILON * (np.abs(scores.values) + np.abs(biases))
    if (varies := scores.values.any(axis=-1, keepdims=True)).all():
        return r, rounding
    # A constant model is exact, to the last digit of t.
    noise = 2 * EPSILON * np.abs(problem.t).max(axis=-1, keepdims=True)
    return r * (varies | (np.abs(r) > noise)), rounding * varies


def _either_way(r: Array, rounding: Values) -> Array:
    """The residuals as computed, and then with the worst rounding down and up."""
    is_exact = not np.count_nonzero(rounding)
    return r[None] if is_exact else np.array([r, r - rounding, r + rounding])


def _is_more_than_rounding(r: Array, rounding: Values, spread: Array) -> Array:
    """A regression cannot be stretched, and the loss of a perfect fit is all rounding error.

    So its gap is that for targets which differ from the given ones in their last digits. What
    that moves the dual value by counts as rounding.
    """
    error = rounding + EPSILON * spread
    return np.abs(r) > np.minimum(1000 * error, 4 * error + HARMLESS * spread)


def _has_no_margin(c: Array, scores: Scores, unit: Values) -> Values:
    """Whether the unit comes from a w that is 0, as near as float64 can tell."""
    is_thin = ~(unit > 1000 * np.atleast_1d(scores.rounding).max(axis=-1))
    return is_thin & (scores.conjugate <= (np.abs(c) * scores.rounding).sum(axis=-1))


def _share(part: Values, whole: Values) -> Values:
    """No part is no share, even of nothing."""
    if isinstance(part, float) and isinstance(whole, float):
        return float(part) / float(whole) if whole > 0 else math.inf if part else 0.0
    with np.errstate(all="ignore"):
        return np.divide(part, whole + (part == 0))
