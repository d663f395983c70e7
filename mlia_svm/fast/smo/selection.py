"""Working set selection: which variables to solve together next."""

from typing import TYPE_CHECKING

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast import tuning

if TYPE_CHECKING:
    from mlia_svm.fast.smo.state import DecompositionState


class WorkingSets:
    def __init__(self, n: int, size: int | None, value_ns: float) -> None:
        self._n, self._size, self._value_ns = n, size, value_ns
        self._count, self._last_moved = 0, np.zeros(n)
        self._lots = np.random.default_rng(0)

    def remember(self, moved: Array) -> None:
        self._count += 1
        self._last_moved[moved] = self._count

    def select(self, state: "DecompositionState") -> Array:
        """The extremes of I_up and I_low, the free variables that moved last, and violators.

        It returns places in `state.active`, in order.
        """
        free, active = np.isfinite(state.up) & np.isfinite(state.low), len(state.active)
        size = self._size or tuning.working_set_size(
            self._n, active, int(np.count_nonzero(free)), self._value_ns
        )
        if active <= size:
            return np.arange(active)
        violations = state.violations()
        # The very worst are often near copies of each other, so the rest are drawn by lot.
        lots = self._lots.random(active)
        rank = np.where(violations > 0, lots, violations / state.max_violation)
        rank += np.where(free, 2 + self._last_moved[state.active], 0)
        extremes = size // (8 if self._count else 2) // len(state.groups) or 1
        for group in state.groups:
            some = min(extremes, group.stop - group.start - 1)
            for worst in -state.up[group], state.low[group]:
                chosen = np.argpartition(worst, some)[:some]
                rank[group][chosen[np.isfinite(worst[chosen])]] = np.inf
        return np.sort(np.argpartition(-rank, size)[:size])
