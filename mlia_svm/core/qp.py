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
from mlia_svm.core.stacks import across, index_of, median, plain, taken

if TYPE_CHECKING:
    from mlia_svm.core.certificate import Certificate

# The rounding error allowed in a constraint, relative to the sum of |c|.
FEASIBILITY = 1e-9
# The least unit, beside the terms of a score. At tol=1e-9 a finer one is rounding error.
FINEST = 1e-6


@dataclass(frozen=True, eq=False)
class DualProblem:
    """Each array but `totals` has an entry for each variable. One end of each box is 0.

    With a leading axis on every array, it is a stack of problems of one kind. A variable whose box
    is [0, 0] pads a shorter one. `members`, `rows`, `places` and `coefficients` need one problem.
    """

    points: Array  # the row of X; a row may have two variables, or none
    t: Array
    low: Array
    high: Array
    group: Array
    totals: Array  # the sum of each group; empty for a model with no bias
    # The size of t. Where t is 0, it is a function of the answer: see `unit_at`.
    unit: float | Callable[["DualProblem", Array, Array, Array], Values] = 1.0
    # For a squared loss r^2 / (2 ridge), which adds this to K's diagonal and has no box.
    ridge: Array | None = None

    def __len__(self) -> int:
        return int(self.t.shape[-1])

    @cached_property
    def y(self) -> Array:
        """The sign of each variable."""
        return np.where(self.high > 0, 1.0, -1.0)

    @cached_property
    def C(self) -> Array:
        """The upper bound of each alpha = |c|."""
        return self.high - self.low

    @cached_property
    def is_present(self) -> Array:
        """Which variables are not padding."""
        return self.low < self.high

    @cached_property
    def has_totals(self) -> bool:
        """Whether a group has a sum to fill."""
        return bool(self.totals.any())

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
        return self.totals.size > 0 and not self.totals.sum(axis=-1).any()

    @property
    def is_homogeneous(self) -> bool:
        """Whether t is 0, as in nu-SVC and one class, so that only the answer sets a scale."""
        return callable(self.unit)

    @cached_property
    def is_regression(self) -> bool:
        """Whether t holds real targets, and not margins that lie on each variable's own side."""
        if self.is_homogeneous:
            return False
        return bool(((self.y * self.t <= 0) & self.is_present).any())

    def some(self, chosen: Values, variables: Values = slice(None)) -> "DualProblem":
        """These problems of a stack. One index gives one problem."""
        arrays = self.points, self.t, self.low, self.high, self.group
        points, t, low, high, group = (each[chosen][..., variables] for each in arrays)
        unit = self.unit[chosen] if isinstance(self.unit, np.ndarray) else self.unit
        ridge = None if self.ridge is None else self.ridge[chosen][..., variables]
        totals = self.totals[chosen]
        return DualProblem(points, t, low, high, group, totals, unit, ridge)

    def on(self, rows: Array) -> "DualProblem":
        """The same problem, for points that are these rows of a larger X."""
        return replace(self, points=taken(rows, self.points))

    def on_its_own_rows(self) -> "DualProblem":
        """The same problem, for an X that holds just `rows`."""
        return replace(self, points=self.places)

    def coefficients(self, c: Array) -> tuple[Array, Array]:
        """The support vectors' rows of X, and for each the sum of its variables."""
        used = np.flatnonzero(c)
        return merged(self.points[used], c[used])

    def biases(self, b: Array) -> Array:
        """Each variable's b."""
        if b.shape[-1] < 2:
            return b.sum(axis=-1, keepdims=True)
        return taken(b, self.group)

    def unit_at(self, c: Array, r: Array, b: Array) -> Values:
        """What tol is a share of, in the residuals of this answer."""
        if callable(self.unit):
            return plain(self.unit(self, c, r, b))
        if not self.is_regression:
            return self.unit
        # A close fit, or a model that barely varies, is lost in a share of the targets' spread.
        scores = np.where(self.is_present, self.t - r - self.biases(b), np.nan)
        width = np.fmax.reduce(scores, axis=-1) - np.fmin.reduce(scores, axis=-1)
        finer = np.minimum(median(np.abs(r), self.is_present), width)
        return plain(np.minimum(np.maximum(finer, FINEST * self.unit), self.unit))

    def scale(self, primal: Values, b: Array, unit: Values) -> Values:
        """What tol is a share of, in the gap.

        Where t is 0, the term b . totals cancels most of the primal value, and is left out. The
        floor then counts only if w and the loss are both near 0.
        """
        if not self.is_homogeneous:
            return abs(primal)
        floor = unit * np.abs(self.totals).sum(axis=-1) / 2
        return plain(np.maximum(primal - np.vecdot(b, self.totals), floor))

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
        rises, falls = 1.0 * (c < self.high), -1.0 * (c > self.low)
        return np.maximum(rises * r, falls * r)

    def is_feasible(self, c: Array) -> Values:
        outside = np.maximum(self.low - c, c - self.high).max(axis=-1)
        misses = np.abs(self._by_group(np.add, c, 0.0) - self.totals)
        breach = np.maximum(misses.max(axis=-1, initial=0), outside)
        return plain(breach <= FEASIBILITY * np.abs(c).sum(axis=-1))

    def feasible(self, near: Array | None = None) -> Array:
        """A feasible c that differs from `near`, or from 0, in few variables.

        Free variables move first, then those at a bound, and then those with most to gain.
        """
        if near is None and not self.has_totals:
            return np.zeros(self.t.shape)
        c = np.zeros(self.t.shape) if near is None else self._clipped(near)
        missing = self.totals - self._by_group(np.add, c, 0.0)
        missing *= np.abs(missing) > 1e-14 * self._by_group(np.add, np.abs(c), 0.0)
        if not missing.any():
            return c
        sign, turn = np.sign(self.biases(missing)), (c == 0) * 2 + (np.abs(c) == self.C)
        ends = np.where(sign > 0, self.high, self.low)
        order: Values = np.lexsort((-sign * self.t, turn))
        order = index_of(order)
        room = (np.abs(ends - c) * np.abs(sign))[order][..., None, :]
        room = room * (self.group[order][..., None, :] == self._group_numbers)
        is_over = room.cumsum(axis=-1) > np.abs(missing)[..., None] * (1 + 1e-13)
        is_whole, is_last = np.empty((2, *c.shape), bool)
        is_whole[order] = ((room > 0) & ~is_over).any(axis=-2)
        is_last[order] = (is_over.cumsum(axis=-1) == 1).any(axis=-2)
        c = np.where(is_whole, ends, c)
        left = self.totals - self._by_group(np.add, c, 0.0)
        left *= np.abs(left) > 1e-13 * np.abs(missing)
        return self._clipped(c + is_last * self.biases(left))

    def tidied(self, c: Array) -> Array:
        """If every free variable is off a bound by rounding alone, put them on it.

        One such variable would pin b to an end of its interval, which may predict one class.
        """
        sizes = np.abs(c)
        nearest = np.where(sizes > self.C / 2, self.low + self.high, 0)
        is_vertex = np.abs(c - nearest).max(axis=-1) <= 1e-12 * sizes.max(axis=-1)
        return np.where(across(is_vertex), nearest, c)

    def bias_intervals(self, c: Array, b_i: Array) -> tuple[Array, Array]:
        """m and M of each group: the largest b_i = t_i - (Kc)_i in I_up, and the least in I_low."""
        up = np.where(c < self.high, b_i, -np.inf)
        low = np.where(c > self.low, b_i, np.inf)
        m = self._by_group(np.maximum, up, -np.inf)
        return m, self._by_group(np.minimum, low, np.inf)

    def bias_between(self, m: Array, M: Array) -> Array:
        """The middle of each group's interval, or its one end if it has no other.

        A group with a sum to fill takes no b that gives a loss to a variable below its bound. So
        the share of points with a loss is at most nu even at a loose tol.
        """
        b = midpoints(m, M)
        if not self.has_totals:
            return b
        return np.where(self.totals > 0, np.maximum(b, m), np.minimum(b, M))

    def final_bias(self, c: Array, b_i: Array, rounding: Values = 0.0) -> Array:
        """With a sum to fill, not even this error in the scores brings such a loss."""
        room = 2 * self.y * rounding * self.has_totals
        return self.bias_between(*self.bias_intervals(c, b_i + room))

    @property
    def _group_numbers(self) -> Array:
        return np.arange(self.totals.shape[-1])[:, None]

    @cached_property
    def _in_group(self) -> Array:
        return np.equal(self.group[..., None, :], self._group_numbers)

    def _by_group(self, combine: np.ufunc, x: Array, neutral: float) -> Array:
        x = x[..., None, :]
        if self.totals.shape[-1] != 1:
            x = np.where(self._in_group, x, neutral)
        return np.asarray(combine.reduce(x, axis=-1))

    def _clipped(self, c: Array) -> Array:
        return np.asarray(np.minimum(np.maximum(c, self.low), self.high))


class DualSolution(NamedTuple):
    """For a stack, each field has a leading axis too."""

    c: Array
    b: Array  # one for each group
    certificate: "Certificate"
    n_iter: Values = 0
    w: Array | None = (
        None  # with the linear kernel, since the sum over c may be all noise
    )

    @property
    def intercept(self) -> Values:
        """The model's b. Two groups have theirs either side of it, by the margin or the tube."""
        return plain(self.b.sum(axis=-1) / max(1, self.b.shape[-1]))

    def meets(self, tol: float) -> Values:
        return self.certificate.meets(tol)

    def put(self, chosen: Values, other: "DualSolution") -> None:
        """Overwrite these answers of a stack."""
        mine, theirs = (
            (each.c, each.b, each.n_iter, each.w, *each.certificate.fields)
            for each in (self, other)
        )
        for array, new in zip(mine, theirs, strict=True):
            if array is not None:
                array[chosen] = new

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
