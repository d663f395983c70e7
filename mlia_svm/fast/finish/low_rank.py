"""The interior-point method on a kernel, through a factor of low rank.

If K = L L^T, the rows of L are features for a linear problem with the same dual. Its answer has
few free variables, so the active-set method soon mends whatever the factor has missed.
"""

import math
from collections.abc import Generator

from mlia_svm.core import Linear
from mlia_svm.core.qp import DualSolution
from mlia_svm.fast import tuning
from mlia_svm.fast.finish import active_set, interior_point
from mlia_svm.fast.kernel.matrix import KernelMatrix
from mlia_svm.fast.kernel.rank import incomplete_cholesky
from mlia_svm.fast.options import Move
from mlia_svm.fast.smo.state import DecompositionState


def cost(state: DecompositionState) -> float:
    K, n = state.K, len(state.problem)
    if K.is_linear or not tuning.zigzags(n, state.steps, state.work) or not K.low_rank:
        return math.inf
    return tuning.interior_point_ns(n, tuning.whole_rank(K.low_rank), 0, K.cache_mb)


def finish(
    state: DecompositionState, best: DualSolution
) -> Generator[Move, None, tuple[DualSolution, bool]]:
    K, problem, tol = state.K, state.problem, state.options.tol
    assert K.low_rank
    L = incomplete_cholesky(K.gram, problem.rows, tuning.whole_rank(K.low_rank))
    features = KernelMatrix(Linear(), L, cache_mb=0, balanced=False)
    on_features = problem.on_its_own_rows()
    if found := interior_point.solved(features, on_features, tol, outliers=False):
        state.steps += 1
        best = state.certified(state.restart_from(found.c)).or_better(best)
        yield state.as_move("an interior-point solution on a factor of K")._replace(
            steps=1
        )
    if best.certificate.is_final(tol):
        return best, True
    return (yield from active_set.finish(state, best))
