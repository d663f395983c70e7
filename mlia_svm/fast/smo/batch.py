"""SMO on a whole stack of small problems, so that they share Python's overhead.

A round takes pair steps in every problem, and then judges them all by fresh float64 scores.
"""

from typing import Any

import numpy as np

from mlia_svm.core.certificate import Scores, certified
from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualProblem, DualSolution, midpoints
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.threads import in_parallel
from mlia_svm.fast.options import Options
from mlia_svm.fast.smo.inner_loop import pair_steps
from mlia_svm.fast.smo.tables import Table, threads_for


def solve_stack(
    table: Table, stack: DualProblem, options: Options, start: Array | None = None
) -> tuple[DualSolution, Array]:
    """The answers, and which of them are left for `solve_dual` to finish. `start` is feasible."""
    tol, (count, size) = options.tol, stack.t.shape
    limit = min(options.max_steps or np.inf, tuning.stack_step_limit(size))
    c = stack.feasible() if start is None else start
    b_i = stack.t - table.scores(stack.points, c, stack.is_present)
    b, violation = _bias_and_violation(stack, c, b_i)
    unit: Any = stack.unit
    if stack.is_homogeneous:  # far from the optimum, the violation is the better guess
        unit = np.maximum(violation, stack.unit_at(c, b_i - stack.biases(b), b))
    is_margin = not (stack.is_homogeneous or stack.is_regression)
    aim = tol * unit * tuning.first_aim(count * size, is_margin)
    real = np.float32 if _suits_float32(table, stack, unit) else np.float64
    answers, going, steps = None, np.arange(count), np.zeros(count, int)
    for _ in range(tuning.STACK_ROUNDS):
        # Running sums of b_i lose the digits below this, and fresh scores restore them.
        aim = np.maximum(aim, 16 * np.finfo(real).eps * violation)
        c, b_i = c.copy(), b_i - stack.biases(b)
        steps = steps + _take_steps(table, stack, c, b_i, aim, limit - steps, real)
        c = stack.tidied(c)
        values, rounding = (
            table.scores(stack.points, c, stack.is_present),
            table.rounding(c),
        )
        b_i = stack.t - values
        b, violation = _bias_and_violation(stack, c, b_i)
        found = certified(stack, c, b, Scores.of_kernel(c, values, rounding), tol)
        found, reached = found._replace(n_iter=steps), found.certificate.smallest_tol
        # A regression is forgiven what rounding can explain, so a rough bound must be small.
        is_sharp = not stack.is_regression or rounding[:, 0] <= stack.unit * tol / 1000
        is_left = ~((reached <= tol) & is_sharp)
        if answers is None:
            answers, left = found, is_left
        else:
            answers.put(going, found)
            left[going] = is_left
        if not is_left.any():
            break
        has_hope = (
            (found.certificate.rounding < tol) & (reached > tol) & (violation > 0)
        )
        if not len(more := np.flatnonzero(has_hope & (steps < limit))):
            break
        aim = violation[more] * np.maximum(tol / reached[more] / 4, 1e-4)
        stack, going = stack.some(more), going[more]
        c, b, b_i, violation, steps = (x[more] for x in (c, b, b_i, violation, steps))
    assert answers
    return answers, left


def _bias_and_violation(
    stack: DualProblem, c: Array, b_i: Array
) -> tuple[Array, Array]:
    m, M = stack.bias_intervals(c, b_i)
    return midpoints(m, M), (m - M).max(axis=1, initial=0)


def _suits_float32(table: Table, stack: DualProblem, unit: Array) -> bool:
    """Whether every number is in range, and the error of a term is far below the unit."""
    least, most = np.min(unit), np.max(unit)
    in_range = min(least, table.largest) > 1e-8 and max(most, table.largest) < 1e8
    return bool(
        in_range and table.largest * stack.C.max() < tuning.FLOAT32_TERMS * least
    )


def _take_steps(
    table: Table,
    stack: DualProblem,
    c: Array,
    b_i: Array,
    aim: Array,
    limit: Array,
    real: type,
) -> Array:
    """It changes c, and returns each problem's steps."""
    (count, size), steps = c.shape, np.full(len(c), -1)
    parts = threads_for(count, count * size * tuning.pair_step_ns(size) / 2)
    problems = table.places[stack.points], stack.low, stack.high, stack.group, c, b_i
    rooms = [
        (
            np.empty((3, size), int),
            np.empty((3, size)),
            np.empty((4, size), real),
            np.empty((size, size), real),
            np.zeros(stack.totals.shape[1] + 1, int),
        )
        for _ in range(parts)
    ]
    most = int(tuning.CALL_NS / tuning.pair_step_ns(size))

    def job(part: int) -> None:
        turn = part, parts, most
        _solve(table.values, *problems, aim, limit, steps, *rooms[part], *turn)

    while steps.min() < 0:
        in_parallel(job, parts)
    return steps


@compiled
def _solve(
    table: Array,
    places: Array,
    low: Array,
    high: Array,
    group: Array,
    c: Array,
    b_i: Array,
    aim: Array,
    limit: Array,
    steps: Array,
    indices: Array,
    exact: Array,
    rough: Array,
    block: Array,
    edges: Array,
    first: int,
    stride: int,
    most: int,
) -> None:
    """Take the problems whose `steps` are -1 in turn, and pause after about `most` steps."""
    variables, points, row_of = indices[0], indices[1], indices[2]
    own_low, own_high, own_c, own_b_i = exact[0], exact[1], exact[2], rough[3]
    for p in range(first, len(c), stride):
        if steps[p] >= 0 or most < 0:
            continue
        n = 0
        for g in range(len(edges) - 1):  # group by group, without the padding
            for k in range(c.shape[1]):
                if group[p, k] == g and low[p, k] < high[p, k]:
                    variables[n], points[n], row_of[n] = k, places[p, k], -1
                    own_low[n], own_high[n] = low[p, k], high[p, k]
                    own_c[n], own_b_i[n] = c[p, k], b_i[p, k]
                    n += 1
            edges[g + 1] = n
        rows, own, steps[p], more = points[:n], own_c[:n], 0, 1
        while more:
            violation = _centre(edges, own_low, own_high, own, own_b_i)
            if violation <= aim[p]:
                break
            cutoff = max(aim[p], tuning.RECENTRE_AT_SHARE * violation)
            state = edges, own_low, own_high, own, own_b_i, rough
            more = pair_steps(
                table, rows, rows, block, row_of, *state, cutoff, limit[p] - steps[p]
            )
            steps[p] += more
        for k in range(n):
            c[p, variables[k]] = own_c[k]
        most -= steps[p]


@compiled
def _centre(edges: Array, low: Array, high: Array, c: Array, b_i: Array) -> float:
    """Take each group's bias off its b_i, which keeps their digits. It returns the violation."""
    violation = 0.0
    for g in range(len(edges) - 1):
        m, M = -np.inf, np.inf
        for k in range(edges[g], edges[g + 1]):
            m = max(m, b_i[k] if c[k] < high[k] else -np.inf)
            M = min(M, b_i[k] if c[k] > low[k] else np.inf)
        if m > M:
            violation = max(violation, m - M)
            for k in range(edges[g], edges[g + 1]):
                b_i[k] -= (m + M) / 2
    return violation
