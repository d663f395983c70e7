"""Exact methods, for a problem on which SMO zigzags.

Each has a `cost` in nanoseconds, which is infinite where it does not apply or has no room.
Its `finish(state, best)` returns the best answer so far, and whether it ran to its end.
`huge_columns` is the exception: its rounds run before SMO, and `split_of` says where they apply.
"""

import math
from collections.abc import Callable, Generator

from mlia_svm.core.qp import DualSolution
from mlia_svm.fast.finish import active_set, interior_point, low_rank
from mlia_svm.fast.options import Move
from mlia_svm.fast.smo.state import DecompositionState

Finish = Callable[
    [DecompositionState, DualSolution], Generator[Move, None, tuple[DualSolution, bool]]
]


def best_finish(state: DecompositionState) -> tuple[float, Finish]:
    """The interior-point method goes first where it applies, since it keeps more digits."""
    if (cost := interior_point.cost(state.K, state.problem)) < math.inf:
        return cost, interior_point.finish
    if (cost := low_rank.cost(state)) < (by_sets := active_set.cost(state)):
        return cost, low_rank.finish
    return by_sets, active_set.finish
