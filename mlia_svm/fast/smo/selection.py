"""Working set selection: which variables to solve together next."""

from itertools import pairwise

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.smo.index_sets import Active, IndexSets


class WorkingSets:
    def __init__(self, n: int, size: int | None, value_ns: float) -> None:
        self._n, self._size, self._value_ns = n, size, value_ns
        self._count, self._moved, self._last_moved = 0, 0, np.zeros(n)
        self._lots = np.random.default_rng(0)

    def remember(self, moved: Array) -> None:
        self._count, self._moved = self._count + 1, len(moved)
        self._last_moved[moved] = self._count

    def select(self, active: Active, sets: IndexSets) -> Array:
        """The extremes of I_up and I_low, the free variables that moved last, and violators.

        It returns places among the active variables, in order.
        """
        count = len(active.variables)
        size = self._size or tuning.working_set_size(
            self._n, count, sets.free, self._moved, self._value_ns
        )
        if count <= size:
            return np.arange(count)
        rank = self._lots.random(count)
        standing = sets.up, sets.low, sets.violations, sets.max_violation
        _rank(active.variables, *standing, self._last_moved, rank)
        extremes = tuning.extremes(size, not self._count) // len(sets.b) or 1
        for start, end in pairwise(active.edges.tolist()):
            some = min(extremes, end - start - 1)
            for worst in -sets.up[start:end], sets.low[start:end]:
                chosen = np.argpartition(worst, some)[: max(some, 1)]
                rank[start + chosen[np.isfinite(worst[chosen])]] = -np.inf
        return np.sort(np.argpartition(rank, size)[:size])


@compiled
def _rank(
    variables: Array,
    up: Array,
    low: Array,
    violations: Array,
    worst: float,
    last_moved: Array,
    rank: Array,
) -> None:
    """The least goes first. `rank` comes holding random numbers.

    The very worst violators are often near copies of each other, so the rest are drawn by lot.
    """
    for k in range(len(rank)):
        violation = violations[k]
        merit = rank[k] if violation > 0 else violation / worst
        if up[k] == low[k]:  # it is free
            merit += 2 + last_moved[np.uint64(variables[k])]
        rank[k] = -merit
