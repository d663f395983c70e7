"""The tuned dual solver: SMO by working sets and, where that stalls, an exact method.

Beside a huge column SMO would stall at once, so there proximal rounds go first.
It sees a `DualProblem`, and never knows which machine it trains.
"""

import math
from collections.abc import Callable

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.core.rounding import EPSILON
from mlia_svm.core.steps import drain
from mlia_svm.fast import tuning
from mlia_svm.fast.finish import best_finish
from mlia_svm.fast.finish.huge_columns.rounds import proximal_rounds
from mlia_svm.fast.kernel.matrix import KernelMatrix
from mlia_svm.fast.options import Move, Moves, Options
from mlia_svm.fast.smo.run import run_smo
from mlia_svm.fast.smo.state import DecompositionState


def solve_dual(
    K: KernelMatrix,
    problem: DualProblem,
    options: Options,
    start: Array | None = None,
    on_step: Callable[[Move], object] = lambda move: None,
) -> DualSolution:
    """The best answer found, whether or not it meets tol. `start` need not be feasible.

    Its b and w are for the points in `K.frame`. `K.intercept` gives b for the points as given.
    """
    steps = 0

    def count(move: Move) -> None:
        nonlocal steps
        steps += move.steps
        on_step(move)

    found = drain(dual_moves(K, problem, options, start), count)
    return found._replace(n_iter=steps)


def dual_moves(
    K: KernelMatrix, problem: DualProblem, options: Options, start: Array | None = None
) -> Moves:
    """`solve_dual` as a generator."""
    if problem.ridge is not None or not len(problem.totals):
        raise ValueError("SMO needs a problem with a bias and a box")
    if K.frame.is_moved and not problem.is_balanced:
        raise ValueError("this problem depends on the origin; pass balanced=False")
    # SMO would bring a start only near to an optimum of 0, and no gap is a share of that.
    c = problem.feasible(None if start is None or _is_solved_by_0(problem) else start)
    best, steps = yield from proximal_rounds(K, problem, options, c)
    if best and (best.certificate.is_final(options.tol) or steps == options.max_steps):
        return best
    state = DecompositionState(K, problem, options, c)
    state.steps = steps if options.max_steps else 0
    if best or state.c.any():
        yield state.as_move("back to the start" if best else "a feasible start")
    return (yield from _smo_then_exact(state)).or_better(best)


def _is_solved_by_0(problem: DualProblem) -> bool:
    """As where all targets fit in the tube."""
    m, M = problem.bias_intervals(np.zeros(len(problem)), problem.t)
    noise = 4 * EPSILON * np.abs(problem.t).max()
    return not problem.totals.any() and bool((m - M <= noise).all())


def _smo_then_exact(state: DecompositionState) -> Moves:
    """SMO has stalled when it has used as much time as an exact method would need."""
    tol = state.options.tol

    def patience() -> float:
        most = tuning.VANISHING_MARGIN_SMO_NS if state.margin_vanishes else math.inf
        return min(best_finish(state)[0], most)

    best = yield from run_smo(state, patience)
    if best.certificate.is_final(tol) or state.steps == state.options.max_steps:
        return best
    (cost, finish), finished = best_finish(state), False
    if cost < (tuning.VANISHING_MARGIN_EXACT_NS if state.margin_vanishes else math.inf):
        best, finished = yield from finish(state, best)
    hopeless = state.margin_vanishes or best.certificate.has_no_margin
    if best.meets(max(tol, tuning.EXACT_TOL)) or state.is_out_of_steps or hopeless:
        return best
    yield Move.to(best, "back to the best answer so far")
    budget = tuning.second_try_ns(state.work) if finished else math.inf
    state.restart_from(best.c)
    return best.or_better((yield from run_smo(state, lambda: budget)))
