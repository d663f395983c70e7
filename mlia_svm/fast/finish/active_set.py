"""INCAS (chapter 11), starting from where SMO has got to."""

import math
from collections.abc import Generator
from itertools import islice

import numpy as np

from mlia_svm.core import SetStep
from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualSolution
from mlia_svm.fast import tuning
from mlia_svm.fast.options import Move
from mlia_svm.fast.smo.state import DecompositionState
from mlia_svm.incas.active_set import ActiveSet


def cost(state: DecompositionState) -> float:
    n, free = len(state.problem), state.sets.free
    if free > tuning.most_free(n, state.K.cache_mb):
        return math.inf
    violating = state.sets.violations > state.options.tol * state.unit
    violators = int(np.count_nonzero(violating))
    support = int(np.count_nonzero(state.c))
    return tuning.active_set_ns(n, support, free, violators, state.K.value_ns)


def finish(
    state: DecompositionState, best: DualSolution
) -> Generator[Move, None, tuple[DualSolution, bool]]:
    K, problem, n = state.K, state.problem, len(state.problem)

    def kernel(A: Array, B: Array) -> Array:
        """A point is its row number."""
        return K.block(B[:, 0].copy(), A[:, 0].copy()).T

    def as_move(step: SetStep) -> Move:
        state.dual, state.steps = state.dual + step.gain, state.steps + 1
        moved, b = np.array(step.rows, int), np.atleast_1d(step.new_b)
        return Move(
            step.reason, moved, problem.y[moved] * step.new_alpha, 1, b, state.dual
        )

    most = state.options.max_steps or math.inf
    incas = ActiveSet(np.arange(K.X.shape[0])[:, None], problem, kernel)
    scores = state.restart_from(state.c)
    incas.restart_from(state.c, scores)
    for _ in range(tuning.ACTIVE_SET_CORRECTIONS):
        left = min(tuning.active_set_step_limit(n), most - state.steps)
        for step in islice(incas.settle(), int(left)):
            yield as_move(step)
            if len(step.S) > tuning.most_free(n, K.cache_mb):
                return best, False
        scores = state.restart_from(incas.alpha * problem.y)
        best = state.certified(scores).or_better(best)
        if (
            best.certificate.is_final(state.options.tol)
            or not incas.S
            or state.steps >= most
        ):
            break
        incas.refresh_errors(scores)
        yield as_move(incas.level())
    return best, True
