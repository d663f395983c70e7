"""The state of a decomposition method: solve a working set, then update the gradient at once."""

import math
from collections.abc import Callable, Generator

import numpy as np
from scipy.linalg import norm

from mlia_svm.core.certificate import can_stretch
from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualProblem, DualSolution, merged
from mlia_svm.core.rounding import EPSILON
from mlia_svm.fast import tuning
from mlia_svm.fast.kernel.cache import Block, RowCache
from mlia_svm.fast.kernel.matrix import KernelMatrix
from mlia_svm.fast.kernel.single import screened_scores
from mlia_svm.fast.options import Move, Options
from mlia_svm.fast.smo.index_sets import Active, IndexSets, index_sets, stays_active
from mlia_svm.fast.smo.selection import WorkingSets
from mlia_svm.fast.smo.subproblem import Subproblem


class DecompositionState:
    """c for all variables, and the signed gradient b_i = t_i - (Kc)_i of the active ones.

    While it has `single`, it works in float32, and `drift` is the error that b_i has gathered.
    """

    active: Active
    sets: IndexSets

    def __init__(
        self, K: KernelMatrix, problem: DualProblem, options: Options, c: Array
    ) -> None:
        self.K, self.problem, self.options = K, problem, options
        self.steps, self.work = 0, 0.0  # in pair steps, and in nanoseconds
        self._step_limit = options.max_steps or tuning.step_limit(len(problem))
        self._working_sets = WorkingSets(
            len(problem), options.block_size, K.value_ns, K.cache_mb
        )
        self._block: tuple[Array, Block] | None = None
        is_large = len(problem.rows) >= tuning.SINGLE_FROM_POINTS
        self.single = K.single if is_large else None
        self.unit = 0.0 if callable(problem.unit) else problem.unit  # as last seen
        self._total = float(np.abs(problem.totals).sum())
        # The size of t or, if that is 0, of the terms of a score.
        self._size = self.unit or K.typical_diagonal * self._total
        everyone = np.concatenate(problem.members)
        self._everyone = self._as_active(everyone, problem.places[everyone])
        self.c = c.copy()
        self._start_from(self._cached_scores)

    @property
    def cache(self) -> RowCache:
        single = self.single if self.K.table is None else None
        return self.K.cache(single or self.K.gram)

    @property
    def is_shrunk(self) -> bool:
        return self.active is not self._everyone

    @property
    def is_out_of_steps(self) -> bool:
        return self.steps >= self._step_limit

    @property
    def margin_vanishes(self) -> bool:
        """Whether the problem takes its unit from a w that is nearing 0."""
        thin = tuning.VANISHING_MARGIN * self._size
        return self.unit < thin and -2 * self.dual < thin * self._total

    def restart_from(self, c: Array) -> Array:
        """Go on from c in float64. It returns K @ c."""
        self.c, self.single, self._block = c.copy(), None, None
        return self.reconstruct_gradient()

    def reconstruct_gradient(self) -> Array:
        """Make every variable active, and return its score without b, computed afresh."""
        if self.cache.gram is self.K.gram:
            return self._start_from(self._cached_scores)
        self._last_b_i[self.active.variables] = self.b_i
        return self._start_from(self._screened_scores)

    def _cached_scores(self) -> Array:
        if self.cache.gram is self.single:
            self.drift = self._noise_of(self.c)
        return self.cache.matvec(*self.problem.coefficients(self.c))

    def _screened_scores(self) -> Array:
        return screened_scores(
            self.K.gram, self.cache, self.problem, self.c, self._last_b_i
        )

    def _start_from(self, scores_of_rows: Callable[[], Array]) -> Array:
        problem, scores = self.problem, np.zeros(len(self.c))
        self.cache.cover(problem.rows)
        self.active, self.drift = self._everyone, 0.0
        if self.c.any():
            self.c = problem.tidied(self.c)
            scores = scores_of_rows()[problem.places]
        self._last_b_i = problem.t - scores
        self._set_gradient(self._last_b_i[self.active.variables])
        b = self.sets.b
        self._noise = 2 * EPSILON * (self._size + np.abs(b).max())
        rest = problem.t - problem.biases(b) - scores / 2
        self.dual = float((self.c * rest).sum() + b @ problem.totals)
        return scores

    def certified(self, scores: Array | None = None) -> DualSolution:
        """The answer as it stands. `scores` are those that were just reconstructed, if any."""
        scores = self.reconstruct_gradient() if scores is None else scores
        answer = self.c.copy(), self.sets.b
        return self.K.certified(self.problem, *answer, self.options.tol, scores)

    def as_move(self, reason: str) -> Move:
        everyone = np.arange(len(self.c))
        return Move(reason, everyone, self.c.copy(), 0, self.sets.b, self.dual)

    def iterate(
        self,
        is_within: Callable[[float], bool],
        aim: float,
        budget: Callable[[], float],
    ) -> Generator[Move, None, bool]:
        """Solve working sets until the aim is reached, and return whether it was."""
        while not is_within(aim):
            if self.drift > tuning.DRIFT_SHARE * self.sets.max_violation:
                self.reconstruct_gradient()
                continue
            move = self.solve_working_set()
            if len(move.variables):
                yield move
            if self.is_out_of_steps or not len(move.variables) or self.work > budget():
                return False
        return True

    def seems_within(self, tol: float) -> bool:
        """Whether the certificate would meet tol, if the variables set aside are still content."""
        problem, c, sets = self.problem, self.c, self.sets
        active = self.active.variables
        if sets.max_violation <= self._noise:
            return True
        if not callable(problem.unit) and sets.max_violation > 2 * tol * problem.unit:
            return False
        b = problem.bias_between(sets.m, sets.M)
        self._last_b_i[active] = self.b_i
        r = self._last_b_i - problem.biases(b)
        unit = self.unit = problem.unit_at(c, r, b)
        if max((sets.m - b).max(), (b - sets.M).max()) + self.drift > tol * unit:
            return False
        if sets.max_violation <= tol * unit / 5 and can_stretch(problem, c, 1 + tol):
            return True
        gap = problem.gap_shares(c, r)[active].sum()
        return bool(gap <= tol * problem.scale(self.dual + gap, b, unit))

    def solve_working_set(self) -> Move:
        cache = self.cache
        if self.options.shrinking and not cache.has_room:
            self.shrink()
        active, sets = self.active, self.sets
        places = self._working_sets.select(active, sets)
        chosen, whole = active.variables[places], len(places) == len(active.variables)
        b = sets.b[self.problem.group[chosen]]
        old, before = self.c[chosen], self.b_i[places] - b
        needed = self.options.tol * self.unit
        cutoff = tuning.settled_below(sets.max_violation, whole, len(self.c), needed)
        limit = tuning.working_set_step_limit(len(places))
        edges = places.searchsorted(active.edges)
        box = active.lower[places], active.upper[places]
        part = Subproblem(self._block_of(places), edges, *box, old, before)
        limit = min(limit, self._step_limit - self.steps)
        c, after, steps = part.solved(sets.max_violation, cutoff, limit)
        if self.single:
            noise = self._noise_of(c - old)
            if not 0 < noise < tuning.NOISE_SHARE * sets.max_violation:
                self.restart_from(self.c)
                return self.solve_working_set()
            self.drift = math.hypot(self.drift, noise)

        moved = c != old
        variables, change = chosen[moved], (c - old)[moved]
        self.c[variables] = c[moved]
        self._working_sets.remember(variables)
        self.dual += (change * (before + after)[moved]).sum() / 2
        if whole:
            self._set_gradient(after + b)
        else:
            rise = cache.matvec(*merged(self.problem.points[variables], change))
            self._set_gradient(self.b_i - rise.take(active.columns))
        self.steps += steps
        sizes = len(c), steps, len(variables), len(cache.columns)
        self.work += tuning.iteration_ns(*sizes, cache.gram.value_ns)
        reason = "pair steps in a working set"
        return Move(reason, variables, c[moved], steps, self.sets.b, self.dual)

    def _block_of(self, places: Array) -> Block:
        """A block that has all of its rows serves again if the same variables are chosen."""
        chosen = self.active.variables[places]
        if self._block and np.array_equal(chosen, self._block[0]):
            return self._block[1]
        dtype = np.float32 if self.single else np.float64
        block = self.cache.block(self.active.columns[places], dtype)
        self.work += tuning.block_ns(len(chosen), self.cache.gram.value_ns)
        self._block = (chosen, block) if block.row_of.min() >= 0 else None
        return block

    def _noise_of(self, change: Array) -> float:
        """The error that float32 leaves in K @ change."""
        noise = self.single.noise if self.single else 0.0
        return noise * float(
            norm(change, check_finite=False)
        )  # its squares could overflow

    def shrink(self) -> None:
        """Set aside the variables that are far from being in a violating pair."""
        active, kept = self.active, stays_active(self.active, self.sets)
        if np.count_nonzero(kept) < tuning.SHRINK_TO_SHARE * len(kept):
            self._last_b_i[active.variables] = self.b_i
            kept = np.flatnonzero(kept)
            columns = self.cache.shrink(active.columns[kept])
            self.active = self._as_active(active.variables[kept], columns)
            self._set_gradient(self.b_i[kept])

    def _as_active(self, variables: Array, columns: Array) -> Active:
        problem = self.problem
        edges = problem.group[variables].searchsorted(range(len(problem.totals) + 1))
        box = problem.low[variables], problem.high[variables]
        return Active(variables, columns, edges, *box)

    def _set_gradient(self, b_i: Array) -> None:
        self.b_i, self.sets = b_i, index_sets(self.active, self.c, b_i)
