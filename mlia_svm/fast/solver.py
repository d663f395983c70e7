"""The tuned dual solver: SMO by blocks and, where that stalls, an exact method."""

import math
from collections.abc import Callable, Generator
from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.blocks import Blocks, Move
from mlia_svm.fast.exact import exact_cost, finish_exactly
from mlia_svm.fast.gram import Gram, LinearGram
from mlia_svm.fast.proximal import proximal_rounds
from mlia_svm.fast.verdict import Verdict, better, of_state, uncentred

Moves = Generator[Move, None, Verdict]


class Options(NamedTuple):
    tol: float
    cache_mb: float = 200
    shrinking: bool = True
    max_steps: int | None = None
    block_size: int | None = None


def solve_dual(gram: Gram, y: Array, C: Array, options: Options) -> Moves:
    """The only way in. The result is the best found, whether or not it meets tol.

    C has a value for each point. The b of a move is for the centred points of the Gram matrix.
    The result's is for the points as they were given.
    """
    tol, cache_mb, shrinking, max_steps, _ = options
    limit = _step_limit(len(y), max_steps)
    best, steps = yield from proximal_rounds(
        gram, y, C, tol, cache_mb, shrinking, limit
    )
    if not best or not (best.is_final(tol) or steps == max_steps):
        if best:
            yield Move("back to the start", np.arange(len(y)), 0 * C, 0, 0.0, 0.0)
        options = options._replace(max_steps=max_steps and max_steps - steps)
        best = better((yield from _smo_then_exact(gram, y, C, options)), best)
    return uncentred(best, gram, y, C, tol) if isinstance(gram, LinearGram) else best


def _smo_then_exact(gram: Gram, y: Array, C: Array, options: Options) -> Moves:
    """SMO has stalled when it has used as much time as the exact method would need."""
    tol, cache_mb, shrinking, max_steps, block_size = options
    state = Blocks(gram, y, C, cache_mb, shrinking, block_size)
    limit = _step_limit(len(y), max_steps)
    best = yield from _climb(
        state, tol, limit, lambda: state.work > exact_cost(state, tol, cache_mb)
    )
    if best.is_final(tol) or (max_steps and state.steps >= max_steps):
        return best
    exact = None
    if exact_cost(state, tol, cache_mb) < math.inf:
        exact = yield from finish_exactly(state, tol, cache_mb)
    best = better(best, exact)
    if best.shortfall > max(tol, 1e-10) and state.steps < limit:
        yield best.as_move("back to the best answer so far")
        # If the exact method was beaten by rounding, SMO has little hope, and gets little time.
        allowed = 5 * state.work + 1e9 if exact else math.inf
        state.c = best.alpha * y
        state.refresh()
        best = better(
            best, (yield from _climb(state, tol, limit, lambda: state.work > allowed))
        )
    return best


def _step_limit(n: int, max_steps: int | None) -> int:
    return max_steps or 2_000_000 + 2000 * n


def _climb(state: Blocks, tol: float, limit: int, stalled: Callable[[], bool]) -> Moves:
    """Take block steps until a certificate from fresh scores meets tol, or there is no hope."""
    best, aim = None, 0.99 * tol
    while True:
        stuck = False
        while not (stuck or state.seems_within(aim)):
            move = state.step(limit - state.steps)
            if len(move.rows):
                yield move
            stuck = state.steps >= limit or not len(move.rows) or stalled()
        everyone = len(state.active) == len(state.y)
        found = of_state(state, state.refresh(), tol)
        aim = max(0.99 * tol - found.certificate.rounding, tol / 10)
        # With every point active, only rounding error makes the fresh scores a surprise.
        if best and everyone and found.shortfall > best.shortfall / 2:
            stuck = True
        best = better(found, best)
        if best.is_final(tol) or stuck:
            return best
