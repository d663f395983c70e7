"""The proximal method, for a problem whose variables add up to 0.

SMO zigzags beside a huge column, and the interior-point method needs a dense copy. So each round
adds a steep charge for moving the huge columns' weights from where the last round left them. That
is the same problem with those columns scaled down and its targets shifted, which SMO solves easily.
Once the weights stop moving, the charge is 0 and the answer is that of the problem as posed.
"""

import math
from collections.abc import Generator
from dataclasses import replace

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.core.steps import drain
from mlia_svm.fast import tuning
from mlia_svm.fast.finish import interior_point
from mlia_svm.fast.finish.huge_columns.split import Split, split_of
from mlia_svm.fast.kernel.matrix import KernelMatrix
from mlia_svm.fast.options import Move, Options
from mlia_svm.fast.smo.state import DecompositionState


def proximal_rounds(
    K: KernelMatrix, problem: DualProblem, options: Options, start: Array
) -> Generator[Move, None, tuple[DualSolution | None, int]]:
    """It returns the best answer, or None where rounds do not suit, and the pair steps taken."""
    budget = interior_point.cost(K, problem)
    wide = budget > tuning.quick_interior_point_ns(len(problem))
    if (
        not problem.is_balanced
        or not wide
        or not (split := split_of(K, problem, options.tol))
    ):
        return None, 0
    if best := _huge_alone(split):
        return best, 0
    return (yield from _rounds(split, options, budget, start))


def _huge_alone(split: Split) -> DualSolution | None:
    """Start v at the best hyperplane in the huge columns. If they part the classes, that may do."""
    far = interior_point.starts(split.H)[0]
    with np.errstate(all="ignore"):  # a step that overflows gives an answer that loses
        for v, b, c in interior_point.interior_point(split.H, split.problem, far):
            split.v = v
            if (found := split.certified(c, b)).meets(split.tol):
                return found
    return None


def _rounds(
    split: Split, options: Options, budget: float, c: Array
) -> Generator[Move, None, tuple[DualSolution, int]]:
    """Yield a move for each round, since the working sets within it solve another problem."""
    problem, tol = split.problem, options.tol
    own_rows = replace(problem, points=np.arange(len(problem)))
    best, steps, work, aim = None, 0, 0.0, 1.0
    dual = -math.inf if c.any() else 0.0  # of the last move reported

    def is_within(aim: float) -> bool:
        sets, unit = state.sets, problem.unit
        unit = unit(problem, state.c, state.b_i, sets.b) if callable(unit) else unit
        return sets.max_violation <= aim * unit

    for stage in range(tuning.STAGES):
        K = split.precondition(tuning.huge_column_share(stage))
        for _ in range(tuning.ROUNDS_PER_STAGE):
            shifted = replace(own_rows, t=split.targets())
            state = DecompositionState(K, shifted, options, c)
            state.steps, state.work = steps, work
            aim = tuning.round_aim(aim, tol)
            drain(state.iterate(is_within, aim, lambda: budget))
            found = split.after_round(state.c, state.sets.b)
            move = Move.to(found, "a proximal round", state.steps - steps)
            c, steps, work = state.c, state.steps, state.work
            # Early multipliers can be far off in the huge features, and are not reported.
            if not move.dual > dual:
                move = move._replace(variables=move.variables[:0], c=c[:0], dual=dual)
            dual = move.dual
            yield move
            best = found.or_better(best)
            if best.certificate.is_final(tol) or state.is_out_of_steps or work > budget:
                return best, steps
    assert best
    return best, steps
