"""The state of a decomposition method: solve a working set, then update the gradient at once."""

from collections.abc import Callable, Generator
from itertools import pairwise

import numpy as np

from mlia_svm.core.certificate import can_stretch
from mlia_svm.core.checks import Array, Values
from mlia_svm.core.qp import DualProblem, DualSolution, merged, midpoints
from mlia_svm.core.rounding import EPSILON
from mlia_svm.fast import tuning
from mlia_svm.fast.kernel.matrix import KernelMatrix
from mlia_svm.fast.options import Move, Options
from mlia_svm.fast.smo.inner_loop import pair_steps
from mlia_svm.fast.smo.selection import WorkingSets


class DecompositionState:
    """c for all variables, and the signed gradient b_i = t_i - (Kc)_i of the active ones.

    `active` lists its variables group by group. `up` is b_i on I_up and -inf elsewhere, and `low`
    is b_i on I_low and inf elsewhere. `m`, `M` and `b` have an entry for each group.
    """

    def __init__(
        self, K: KernelMatrix, problem: DualProblem, options: Options, c: Array
    ) -> None:
        self.K, self.problem, self.options = K, problem, options
        self.steps, self.work = 0, 0.0  # in pair steps, and in nanoseconds
        self._step_limit = options.max_steps or tuning.step_limit(len(problem))
        self._working_sets = WorkingSets(len(problem), options.block_size, K.value_ns)
        self._block = np.empty(0, int), np.empty((0, 0))
        self.unit = 0.0 if callable(problem.unit) else problem.unit  # as last seen
        self.restart_from(c)

    @property
    def is_out_of_steps(self) -> bool:
        return self.steps >= self._step_limit

    def restart_from(self, c: Array) -> Array:
        """It returns K @ c."""
        self.c = c.copy()
        return self.reconstruct_gradient()

    def reconstruct_gradient(self) -> Array:
        """Make every variable active, and return its score without b, computed afresh."""
        problem = self.problem
        self.unshrink()
        scores = self.K.cache.matvec(*problem.coefficients(self.c))[problem.places]
        self._last_b_i = problem.t - scores
        self._set_gradient(self._last_b_i[self.active])
        # No violation is real below the last digit of t, or of the terms of a score if t is 0.
        size = problem.unit
        if callable(size):
            size = self.K.typical_diagonal() * np.abs(self.c).sum()
        self._noise = 2 * EPSILON * (size + np.abs(self.b).max())
        rest = problem.t - problem.biases(self.b) - scores / 2
        self.dual = float(self.c @ rest + self.b @ problem.totals)
        return scores

    def certified(self, scores: Array | None = None) -> DualSolution:
        """The answer as it stands. `scores` are those that were just reconstructed, if any."""
        scores = self.reconstruct_gradient() if scores is None else scores
        return self.K.certified(
            self.problem, self.c.copy(), self.b, self.options.tol, scores
        )

    def as_move(self, reason: str) -> Move:
        return Move(reason, np.arange(len(self.c)), self.c.copy(), 0, self.b, self.dual)

    def iterate(
        self,
        is_within: Callable[[float], bool],
        aim: float,
        budget: Callable[[], float],
    ) -> Generator[Move, None, bool]:
        """Solve working sets until the aim is reached, and return whether it was."""
        while not is_within(aim):
            move = self.solve_working_set()
            if len(move.variables):
                yield move
            if self.is_out_of_steps or not len(move.variables) or self.work > budget():
                return False
        return True

    def seems_within(self, tol: float) -> bool:
        """Whether the certificate would meet tol, if the variables set aside are still content."""
        problem, c = self.problem, self.c
        if self.max_violation <= self._noise:
            return True
        if not callable(problem.unit) and self.max_violation > 2 * tol * self.unit:
            return False
        b = problem.bias_between(self.m, self.M)
        self._last_b_i[self.active] = self.b_i
        r = self._last_b_i - problem.biases(b)
        unit = self.unit = problem.unit_at(c, r, b)
        if max((self.m - b).max(), (b - self.M).max()) > tol * unit:
            return False
        if self.max_violation <= tol * unit / 5 and can_stretch(problem, c, 1 + tol):
            return True
        gap = problem.gap_shares(c, r)[self.active].sum()
        return bool(gap <= tol * problem.scale(self.dual + gap, b, unit))

    def violations(self) -> Array:
        """Of each active variable, at the working bias. It is negative for a content one."""
        b = self._of_each(self.b)
        return np.maximum(self.up - b, b - self.low)

    def solve_working_set(self) -> Move:
        cache = self.K.cache
        if self.options.shrinking and not cache.has_room:
            self.shrink()
        places = self._working_sets.select(self)
        chosen, whole = self.active[places], len(places) == len(self.active)
        if not np.array_equal(chosen, self._block[0]):
            self._block = chosen, cache.block(self._columns[places])
            self.work += tuning.block_ns(len(chosen), self.K.value_ns)
        edges = np.searchsorted(places, self._edges)
        b = np.repeat(self.b, edges[1:] - edges[:-1])
        old, before = self.c[chosen], self.b_i[places] - b
        c, after, block = old.copy(), before.copy(), self._block[1]
        # If the set is whole, no other variable is kept waiting.
        cutoff = tuning.SETTLED_SHARE ** (1 + whole) * self.max_violation
        limit = min(
            self._step_limit - self.steps, tuning.working_set_step_limit(len(c))
        )
        box = self._lows[places], self._highs[places]
        steps = pair_steps(block, edges, *box, c, after, cutoff, limit)

        moved = c != old
        variables, change = chosen[moved], (c - old)[moved]
        self.c[variables] = c[moved]
        self._working_sets.remember(variables)
        self.dual += (change * (before + after)[moved]).sum() / 2
        if whole:
            self._set_gradient(after + b)
        else:
            rise = cache.matvec(*merged(self.problem.points[variables], change))
            self._set_gradient(self.b_i - rise[self._columns])
        self.steps += steps
        self.work += tuning.iteration_ns(
            len(c), steps, len(variables), len(cache.columns), self.K.value_ns
        )
        reason = "pair steps in a working set"
        return Move(reason, variables, c[moved], steps, self.b, self.dual)

    def shrink(self) -> None:
        """Set aside the variables that are far from being in a violating pair."""
        # Later working sets still move the scores by about half the violation.
        room = self.max_violation / 2
        least_up = self._of_each(np.minimum(self.M - room, self.m))
        most_low = self._of_each(np.maximum(self.m + room, self.M))
        kept = (self.up >= least_up) & (self.up > -np.inf)
        kept |= (self.low <= most_low) & (self.low < np.inf)
        if np.count_nonzero(kept) < tuning.SHRINK_TO_SHARE * len(kept):
            self._last_b_i[self.active] = self.b_i
            self._activate(self.active[kept], self.K.cache.shrink(self._columns[kept]))
            self._set_gradient(self.b_i[kept])

    def unshrink(self) -> None:
        self.K.cache.cover(self.problem.rows)
        everyone = np.concatenate(self.problem.members)
        self._activate(everyone, self.problem.places[everyone])

    def _activate(self, variables: Array, columns: Array) -> None:
        """`columns` has the place of each variable's point among the columns of the cache."""
        problem = self.problem
        self.active, self._columns = variables, columns
        self._lows, self._highs = problem.low[variables], problem.high[variables]
        self._edges = np.searchsorted(
            problem.group[variables], np.arange(len(problem.totals) + 1)
        )
        self.groups = [slice(*ends) for ends in pairwise(self._edges.tolist())]

    def _set_gradient(self, b_i: Array) -> None:
        c, self.b_i = self.c[self.active], b_i
        self.up = np.where(c < self._highs, b_i, -np.inf)
        self.low = np.where(c > self._lows, b_i, np.inf)
        self.m = np.array([self.up[group].max() for group in self.groups])
        self.M = np.array([self.low[group].min() for group in self.groups])
        self.max_violation = float((self.m - self.M).max())
        self.b = midpoints(self.m, self.M)

    def _of_each(self, values: Array) -> Values:
        """From a value for each group to one for each active variable."""
        return np.repeat(values, np.diff(self._edges)) if len(values) > 1 else values[0]
