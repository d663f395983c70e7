"""Working set selection: which variables to solve together next."""

from itertools import pairwise

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.smo.index_sets import Active, IndexSets


class WorkingSets:
    def __init__(
        self, n: int, size: int | None, value_ns: float, megabytes: float
    ) -> None:
        self._n, self._size, self._costs = n, size, (value_ns, megabytes)
        self._count, self._moved, self._last_moved = 0, 0, np.zeros(n)

    def remember(self, moved: Array) -> None:
        self._count, self._moved = self._count + 1, len(moved)
        self._last_moved[moved] = self._count

    def select(self, active: Active, sets: IndexSets) -> Array:
        """The extremes of I_up and I_low, the free variables that moved last, and violators.

        It returns places among the active variables, in order.
        """
        count = len(active.variables)
        size = self._size or tuning.working_set_size(
            self._n, count, sets.free, self._moved, *self._costs
        )
        if count <= size:
            return np.arange(count)
        rank, lot = np.empty(count), self._count
        standing = sets.up, sets.low, sets.violations, sets.max_violation
        _rank(active.variables, *standing, self._last_moved, lot, rank)
        extremes = tuning.extremes(size, not self._count) // len(sets.b) or 1
        room = np.empty(extremes), np.empty(extremes, int)
        for start, end in pairwise(active.edges.tolist()):
            _put_first(sets.up[start:end], 1.0, *room, rank[start:end])
            _put_first(sets.low[start:end], -1.0, *room, rank[start:end])
        return np.sort(np.argpartition(rank, size)[:size])


@compiled
def _rank(
    variables: Array,
    up: Array,
    low: Array,
    violations: Array,
    worst: float,
    last_moved: Array,
    lot: int,
    rank: Array,
) -> None:
    """The least goes first.

    The very worst violators are often near copies of each other, so the rest are drawn by lot.
    """
    for k in range(len(rank)):
        violation = violations[k]
        # A hash of k and the lot's number stands in for a random number from 0 to 1.
        mixed = np.uint32(np.uint32(k + 40503 * lot) * np.uint32(2654435761))
        mixed = np.uint32((mixed ^ (mixed >> np.uint32(15))) * np.uint32(2246822519))
        merit = mixed / 2**32 if violation > 0 else violation / worst
        recency = 2 + last_moved[np.uint64(variables[k])]
        rank[k] = -merit - (recency if up[k] == low[k] else 0.0)  # only if it is free


@compiled
def _put_first(
    values: Array, sign: float, best: Array, places: Array, rank: Array
) -> None:
    """Deal the values into len(best) heaps, and put first the largest sign * value of each.

    That finds the very largest, and most of the next ones, far sooner than a partial sort.
    """
    for heap in range(len(best)):
        best[heap] = -np.inf
    for start in range(0, len(values), len(best)):
        dealt = values[start : start + len(best)]
        for heap in range(len(dealt)):
            is_better = sign * dealt[heap] > best[heap]
            best[heap] = sign * dealt[heap] if is_better else best[heap]
            places[heap] = start + heap if is_better else places[heap]
    for heap in range(len(best)):
        if best[heap] > -np.inf:
            rank[places[heap]] = -np.inf
