"""INCAS (chapter 11), starting from where SMO has got to."""

import math
from collections.abc import Generator
from itertools import islice

import numpy as np
from scipy.linalg.lapack import dpstrf

from mlia_svm.core import SetStep
from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualSolution
from mlia_svm.fast import tuning
from mlia_svm.fast.options import Move
from mlia_svm.fast.smo.state import DecompositionState
from mlia_svm.incas.active_set import ActiveSet

CORRECTIONS = 3  # fresh starts from recomputed scores, to shed rounding errors


def cost(state: DecompositionState) -> float:
    n, free = len(state.problem), state.sets.free
    size = _free_set_size(state)
    if size > tuning.most_free(n, state.K.cache_mb):
        return math.inf
    violating = state.sets.violations > state.options.tol * state.unit
    violators = int(np.count_nonzero(violating))
    return tuning.active_set_ns(n, free, violators, size, state.K.value_ns)


def _free_set_size(state: DecompositionState) -> int:
    """SMO leaves many variables just off their bounds. INCAS holds no more than K's rank."""
    free, zigzags = state.sets.free, state.steps > tuning.ZIGZAG_STEPS * len(state.c)
    if not zigzags or free < tuning.RANK_SAMPLE:
        return free
    variables = state.active.variables[state.sets.up == state.sets.low]
    rows = np.unique(state.problem.points[variables])
    rows = rows[:: 1 + len(rows) // tuning.RANK_SAMPLE].copy()
    K = state.K.block(rows, rows)
    rank = dpstrf(K, tol=1e-10 * K.diagonal().max())[2]  # Cholesky, with pivoting
    return 2 * rank if 2 * rank < len(rows) else free


def finish(
    state: DecompositionState, best: DualSolution
) -> Generator[Move, None, tuple[DualSolution, bool]]:
    K, problem, n = state.K, state.problem, len(state.problem)

    def kernel(A: Array, B: Array) -> Array:
        """A point is its row number."""
        return K.block(B[:, 0].copy(), A[:, 0].copy()).T

    def as_move(step: SetStep) -> Move:
        state.dual += step.gain
        moved, b = np.array(step.rows, int), np.atleast_1d(step.new_b)
        return Move(
            step.reason, moved, problem.y[moved] * step.new_alpha, 1, b, state.dual
        )

    incas = ActiveSet(np.arange(K.X.shape[0])[:, None], problem, kernel)
    incas.restart_from(state.c, state.reconstruct_gradient())
    for _ in range(CORRECTIONS):
        for step in islice(incas.settle(), tuning.active_set_step_limit(n)):
            yield as_move(step)
            if len(step.S) > tuning.most_free(n, K.cache_mb):
                return best, False
        scores = state.restart_from(incas.alpha * problem.y)
        best = state.certified(scores).or_better(best)
        if best.certificate.is_final(state.options.tol) or not incas.S:
            break
        incas.refresh_errors(scores)
        yield as_move(incas.level())
    return best, True
