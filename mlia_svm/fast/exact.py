"""Finish a problem on which SMO zigzags."""

import math
from collections.abc import Generator
from itertools import islice

import numpy as np
from scipy import sparse

from mlia_svm.core import SetStep
from mlia_svm.core.checks import Array, Matrix
from mlia_svm.fast.blocks import Blocks, Move
from mlia_svm.fast.gram import Gram, LinearGram
from mlia_svm.fast.interior import interior_point, starts
from mlia_svm.fast.rows import to_dense
from mlia_svm.fast.verdict import Verdict, of_line, of_scores, of_state
from mlia_svm.incas.active_set import ActiveSet

Finish = Generator[Move, None, Verdict | None]


def exact_cost(state: Blocks, tol: float, megabytes: float) -> float:
    """In rough nanoseconds, as `state.work` is. Infinite if it would not fit in memory."""
    n = len(state.y)
    if (cost := interior_cost_of(state.gram, megabytes)) < math.inf:
        return cost
    free = np.count_nonzero((state.c > state.low) & (state.c < state.high))
    if free > _most_free(n, megabytes):
        return math.inf
    steps = 50 + 3 * free + state.violators(tol)  # it moves one of them at a time
    return steps * (2e5 + n * (60 + free / 3 + 10 * state.gram.cost) + 2 * free**2)


def _most_free(n: int, megabytes: float) -> float:
    """INCAS holds a row for each free point, and room to grow."""
    return 1e6 * max(megabytes, 200) / (24 * n)


def finish_exactly(state: Blocks, tol: float, megabytes: float) -> Finish:
    """It returns None if it runs out of room."""
    if interior_cost_of(state.gram, megabytes) < math.inf:
        return (yield from _by_interior_point(state, tol))
    return (yield from _by_active_set(state, tol, megabytes))


def interior_cost_of(gram: Gram, megabytes: float) -> float:
    return (
        interior_cost(gram.A, megabytes) if isinstance(gram, LinearGram) else math.inf
    )


def interior_cost(X: Matrix, megabytes: float) -> float:
    """For a linear problem. Infinite unless there is room for some dense copies of X."""
    n, d = X.shape
    stored = X.nnz if sparse.issparse(X) else n * d
    if 8 * n * d > max(1e6 * megabytes, 32 * stored):
        return math.inf
    return 5e6 + n * (4000 + d * (100 + 2 * min(n, d)))


def _by_interior_point(state: Blocks, tol: float) -> Finish:
    X, best = to_dense(state.gram.A), None
    for far in starts(X):
        best = _best_line(X, state.y, state.C, tol, far, best)
        if best and best.shortfall <= tol:
            break
    if best:
        yield best.as_move("an interior-point solution")
    return best


def _best_line(
    X: Array, y: Array, C: Array, tol: float, far: Array, best: Verdict | None
) -> Verdict | None:
    with np.errstate(all="ignore"):  # a step that overflows gives a verdict that loses
        for w, b, alpha in interior_point(X, y, C, far):
            found = of_line(X, y, C, alpha, w, b)
            if found.shortfall < max(tol, best.shortfall if best else math.inf):
                best = found
            # Go on until alpha alone is as good as w, if floats allow it.
            if found.shortfall <= tol:
                alone = of_scores(y, C, found.alpha, X @ ((found.alpha * y) @ X), b)
                if alone.shortfall <= min(tol, 1e-6):
                    break
    return best


def _by_active_set(state: Blocks, tol: float, megabytes: float) -> Finish:
    """INCAS, starting from where SMO has got to. A point is its row number."""
    y, C, everyone = state.y, state.C, np.arange(len(state.y))

    def kernel(A: Array, B: Array) -> Array:
        return state.gram.block(B[:, 0].copy(), A[:, 0].copy()).T

    incas = ActiveSet(everyone[:, None], y, C, kernel)
    incas.alpha, incas.E = np.abs(state.c), state.refresh() - y
    incas.centre_bias()

    def as_move(step: SetStep) -> Move:
        state.dual += step.gain
        rows, alpha = np.array(step.rows), np.array(step.new_alpha)
        return Move(step.reason, rows, alpha, 1, step.new_b, state.dual)

    for _ in range(3):
        for step in islice(incas.settle(), 10_000 + 20 * len(y)):
            yield as_move(step)
            if len(step.S) > _most_free(len(y), megabytes):
                return None
        state.c = incas.alpha * y
        scores = state.refresh()
        found = of_state(state, scores, tol)
        if found.shortfall <= tol or not incas.S:
            break
        incas.E, incas.drift = scores + incas.b - y, 0
        yield as_move(incas.level())
    return found
