"""SMO on a whole stack of small problems, so that they share Python's overhead.

A round takes pair steps in every problem, and then judges them all by fresh float64 scores.
"""

import numpy as np

from mlia_svm.core.certificate import Scores, certified
from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualProblem, DualSolution, midpoints
from mlia_svm.fast import tuning
from mlia_svm.fast.options import Options
from mlia_svm.fast.smo.stack_loop import take_steps
from mlia_svm.fast.smo.tables import NoTable, Table


def solve_stack(
    table: Table, stack: DualProblem, options: Options, start: Array | None = None
) -> tuple[DualSolution, Array]:
    """The answers, and which of them are left for `solve_dual` to finish. `start` is feasible."""
    tol, (count, size) = options.tol, stack.t.shape
    limit = min(options.max_steps or np.inf, tuning.stack_step_limit(size))
    c = stack.feasible() if start is None else start
    b_i = stack.t - table.scores(stack.points, c, stack.is_present)
    unit = _first_unit(stack, c, b_i, is_warm=start is not None)
    is_guess = stack.is_homogeneous and start is None
    aim = tol * unit * tuning.first_aim(c.size, stack.is_regression, is_guess)
    real = np.float32 if _suits_float32(table, stack, unit) else np.float64
    if isinstance(table, NoTable) and real is np.float64:
        limit = 0
    answers, going, steps = None, np.arange(count), np.zeros(count, int)
    for _ in range(tuning.STACK_ROUNDS):
        c, b, violation, more = take_steps(
            table, stack, c, b_i, aim, limit - steps, real
        )
        c, steps = stack.tidied(c), steps + more
        values = table.scores(stack.points, c, stack.is_present)
        scores = Scores.of_kernel(c, values, table.rounding(c))
        found = certified(stack, c, b, scores, tol)._replace(n_iter=steps)
        reached = found.certificate.smallest_tol
        is_left = ~(reached <= tol)
        # A regression is forgiven what rounding can explain, so that must be little.
        if stack.is_regression:
            finest = stack.unit_at(c, stack.t - values - stack.biases(b), b)
            is_left |= scores.rounding[:, 0] > tol / 1000 * finest
        if answers is None:
            answers, left = found, is_left
        else:
            answers.put(going, found)
            left[going] = is_left
        if not is_left.any():
            break
        has_hope = (
            (reached > tol) & (found.certificate.rounding < tol) & (steps < limit)
        )
        if not len(again := has_hope.nonzero()[0]):
            break
        stack, going, c = stack.some(again), going[again], c[again]
        b_i, steps = stack.t - values[again], steps[again]
        aim = violation[again] * np.maximum(tol / reached[again] / 4, 1e-4)
    assert answers
    return answers, left


def _first_unit(stack: DualProblem, c: Array, b_i: Array, is_warm: bool) -> Array:
    """For each problem, what tol will be a share of. Only the answer tells it exactly."""
    if not stack.is_homogeneous:
        return np.full(len(c), stack.unit)
    m, M = stack.bias_intervals(c, b_i)
    violation = (m - M).max(axis=1, initial=0)
    if not is_warm:
        return np.asarray(violation)
    b = midpoints(m, M)
    return np.asarray(np.maximum(violation, stack.unit_at(c, b_i - stack.biases(b), b)))


def _suits_float32(table: Table, stack: DualProblem, unit: Array) -> bool:
    """Whether every number is in range, and the error of a term is far below the unit."""
    if stack.t.size <= tuning.FLOAT32_ABOVE_ENTRIES:
        return False
    least, most, largest = unit.min(), unit.max(), table.largest
    is_in_range = min(least, largest) > 1e-8 and max(most, largest) < 1e8
    return bool(is_in_range and largest * stack.C.max() < tuning.FLOAT32_TERMS * least)
