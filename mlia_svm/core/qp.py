"""The one quadratic programme behind every machine, and an answer to it.

    minimise    1/2 c'Kc - t'c
    subject to  low <= c <= high,  and a fixed sum of c in each group

A model scores x as sum_i c_i K(x_i, x) + b, with one b for each group. The residual of
variable i is r_i = t_i - score_i, and the primal charges max(high_i r_i, low_i r_i) for it.
LIBSVM solves the same problem in alpha = |c|, and calls the sign of each variable y.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mlia_svm.core.checks import Array, Values

if TYPE_CHECKING:
    from mlia_svm.core.certificate import Certificate

# The rounding error allowed in a constraint, relative to the sum of |c|.
FEASIBILITY = 1e-9
# The least unit, beside the terms of a score. At tol=1e-9 a finer one is rounding error.
FINEST = 1e-6


@dataclass(frozen=True, eq=False)
class DualProblem:
    """Each array but `totals` has an entry for each variable. One end of each box is 0."""

    points: Array  # the row of X; a row may have two variables, or none
    t: Array
    low: Array
    high: Array
    group: Array
    totals: Array  # the sum of each group; empty for a model with no bias
    # The size of t. Where t is 0, it is a function of the answer: see `unit_at`.
    unit: float | Callable[["DualProblem", Array, Array, Array], float] = 1.0
    # For a squared loss r^2 / (2 ridge), which adds this to K's diagonal and has no box.
    ridge: Array | None = None

    def __len__(self) -> int:
        return len(self.t)

    @cached_property
    def y(self) -> Array:
        """The sign of each variable."""
        return np.where(self.high > 0, 1.0, -1.0)

    @cached_property
    def C(self) -> Array:
        """The upper bound of each alpha = |c|."""
        return self.high - self.low

    @cached_property
    def members(self) -> list[Array]:
        """The variables of each group."""
        return [np.flatnonzero(self.group == g) for g in range(len(self.totals))]

    @cached_property
    def rows(self) -> Array:
        """The rows of X that have a variable, in order."""
        return self.points if _is_rising(self.points) else np.unique(self.points)

    @cached_property
    def places(self) -> Array:
        """Where each variable's point stands in `rows`."""
        if self.rows is self.points:
            return np.arange(len(self))
        return np.searchsorted(self.rows, self.points)

    @property
    def is_balanced(self) -> bool:
        """Whether all c add up to 0. Moving the origin then changes only b."""
        return len(self.totals) > 0 and not self.totals.sum()

    @property
    def is_homogeneous(self) -> bool:
        """Whether t is 0, as in nu-SVC and one class, so that only the answer sets a scale."""
        return callable(self.unit)

    @cached_property
    def is_regression(self) -> bool:
        """Whether t holds real targets, and not margins that lie on each variable's own side."""
        return not self.is_homogeneous and bool((self.y * self.t <= 0).any())

    def on(self, rows: Array) -> "DualProblem":
        """The same problem, for points that are these rows of a larger X."""
        return replace(self, points=rows[self.points])

    def on_its_own_rows(self) -> "DualProblem":
        """The same problem, for an X that holds just `rows`."""
        return replace(self, points=self.places)

    def coefficients(self, c: Array) -> tuple[Array, Array]:
        """The support vectors' rows of X, and for each the sum of its variables."""
        used = np.flatnonzero(c)
        return merged(self.points[used], c[used])

    def biases(self, b: Array) -> Values:
        """Each variable's b."""
        return b[self.group] if len(b) > 1 else b.sum()

    def unit_at(self, c: Array, r: Array, b: Array) -> float:
        """What tol is a share of, in the residuals of this answer."""
        if callable(self.unit):
            return self.unit(self, c, r, b)
        if not self.is_regression:
            return self.unit
        # A close fit, or a model that barely varies, is lost in a share of the targets' spread.
        finer = min(np.median(np.abs(r)), np.ptp(self.t - r - self.biases(b)))
        return float(np.clip(finer, FINEST * self.unit, self.unit))

    def scale(self, primal: float, b: Array, unit: float) -> float:
        """What tol is a share of, in the gap.

        Where t is 0, the term b . totals cancels most of the primal value, and is left out. The
        floor then counts only if w and the loss are both near 0.
        """
        if not self.is_homogeneous:
            return abs(primal)
        return float(
            max(primal - b @ self.totals, unit * np.abs(self.totals).sum() / 2)
        )

    def losses(self, r: Array) -> Array:
        """What the primal charges for each residual."""
        short = np.maximum(self.y * r, 0)
        return self.C * short if self.ridge is None else short**2 / (2 * self.ridge)

    def gap_shares(self, c: Array, r: Array) -> Array:
        """Each variable's part of the duality gap, as two terms that are never negative."""
        alpha, short = self.y * c, np.maximum(self.y * r, 0)
        beyond = alpha * (short - self.y * r)
        if self.ridge is None:
            return beyond + (self.C - alpha) * short
        return beyond + (short - self.ridge * alpha) ** 2 / (2 * self.ridge)

    def violations(self, c: Array, r: Array) -> Array:
        """The KKT conditions: r <= 0 where c can rise, and r >= 0 where it can fall."""
        r = r if self.ridge is None else r - self.ridge * c
        return np.maximum((c < self.high) * r, (c > self.low) * -r)

    def is_feasible(self, c: Array) -> bool:
        sums = [c[members].sum() for members in self.members]
        outside = max((self.low - c).max(), (c - self.high).max())
        breach = np.abs(sums - self.totals).max(initial=outside)
        return bool(breach <= FEASIBILITY * np.abs(c).sum())

    def feasible(self, near: Array | None = None) -> Array:
        """A feasible c that differs from `near`, or from 0, in few variables.

        Free variables move first, then those at a bound, and then those with most to gain.
        """
        c = np.zeros(len(self)) if near is None else near.clip(self.low, self.high)
        for members, total in zip(self.members, self.totals, strict=True):
            missing = total - c[members].sum()
            if abs(missing) <= 1e-14 * np.abs(c[members]).sum():
                continue
            sign = np.sign(missing)
            ends = self.high if missing > 0 else self.low
            turn = (c == 0) * 2 + (np.abs(c) == self.C)
            order = members[np.lexsort((-sign * self.t[members], turn[members]))]
            room = np.abs(ends - c)[order]
            whole = np.searchsorted(room.cumsum(), abs(missing) * (1 + 1e-13), "right")
            c[order[:whole]] = ends[order[:whole]]
            if abs(left := total - c[members].sum()) > 1e-13 * abs(missing):
                c[order[whole : whole + 1]] += left
        return c.clip(self.low, self.high)

    def tidied(self, c: Array) -> Array:
        """If every free variable is off a bound by rounding alone, put them on it.

        One such variable would pin b to an end of its interval, which may predict one class.
        """
        nearest = np.where(np.abs(c) > self.C / 2, self.low + self.high, 0)
        is_vertex = np.abs(c - nearest).max() <= 1e-12 * np.abs(c).max()
        return nearest if is_vertex else c

    def bias_intervals(self, c: Array, b_i: Array) -> tuple[Array, Array]:
        """m and M of each group: the largest b_i = t_i - (Kc)_i in I_up, and the least in I_low."""
        up = np.where(c < self.high, b_i, -np.inf)
        low = np.where(c > self.low, b_i, np.inf)
        m = np.array([up[members].max() for members in self.members])
        return m, np.array([low[members].min() for members in self.members])

    def bias_between(self, m: Array, M: Array) -> Array:
        """The middle of each group's interval, or its one end if it has no other.

        A group with a sum to fill takes no b that gives a loss to a variable below its bound. So
        the share of points with a loss is at most nu even at a loose tol.
        """
        b = midpoints(m, M)
        if not self.totals.any():
            return b
        return np.where(self.totals > 0, np.maximum(b, m), np.minimum(b, M))

    def final_bias(self, c: Array, b_i: Array, rounding: Values = 0.0) -> Array:
        """With a sum to fill, not even this error in the scores brings such a loss."""
        room = 2 * self.y * rounding * self.totals.any()
        return self.bias_between(*self.bias_intervals(c, b_i + room))


class DualSolution(NamedTuple):
    c: Array
    b: Array  # one for each group
    certificate: "Certificate"
    n_iter: int = 0
    w: Array | None = (
        None  # with the linear kernel, since the sum over c may be all noise
    )

    @property
    def intercept(self) -> float:
        """The model's b. Two groups have theirs either side of it, by the margin or the tube."""
        return float(self.b.mean()) if len(self.b) else 0.0

    def meets(self, tol: float) -> bool:
        return self.certificate.meets(tol)

    def or_better(self, other: "DualSolution | None") -> "DualSolution":
        """This, unless the other meets a smaller tol or shows that none can be met."""
        if other is None or self.certificate.has_no_margin:
            return self
        mine, theirs = self.certificate.smallest_tol, other.certificate.smallest_tol
        is_better = mine <= theirs or np.isnan(theirs)
        return self if is_better and not other.certificate.has_no_margin else other


def midpoints(m: Array, M: Array) -> Array:
    return (np.where(m > -np.inf, m, M) + np.where(np.inf > M, M, m)) / 2


def merged(rows: Array, amounts: Array) -> tuple[Array, Array]:
    """Each of the rows once, in order, with the sum of its amounts, unless that is 0."""
    if _is_rising(rows):
        return rows, amounts
    rows, places = np.unique(rows, return_inverse=True)
    sums = np.bincount(places, amounts)
    return rows[sums != 0], sums[sums != 0]


def _is_rising(rows: Array) -> bool:
    return bool((rows[1:] > rows[:-1]).all())
