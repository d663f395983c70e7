"""Pair steps in each problem of a stack, on a table of kernel values."""

from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualProblem
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.simd import lanes
from mlia_svm.fast.compiled.threads import in_parallel
from mlia_svm.fast.smo.inner_loop import pair_steps
from mlia_svm.fast.smo.on_demand import OnDemand, lay_out
from mlia_svm.fast.smo.tables import Table, threads_for


class Progress(NamedTuple):
    """Where the steps led each problem."""

    c: Array
    b: Array
    violation: Array  # as the running sums have it
    steps: Array


def take_steps(
    table: Table,
    stack: DualProblem,
    c: Array,
    b_i: Array,
    aim: Array,
    limit: Array,
    real: type,
) -> Progress:
    """Until each violation is down to its aim, or as far as the dtype `real` can tell."""
    (count, size), groups = c.shape, stack.totals.shape[1]
    b, steps = np.zeros((count, groups)), np.full(count, -1)
    found = Progress(c.copy(), b, np.empty(count), steps)
    step_ns = tuning.pair_step_ns(size) + table.row_ns(size) / 2
    parts = threads_for(count, count * size * step_ns / 2)
    parts = min(parts, tuning.most_blocks(size))
    places = table.places[stack.points]
    most = tuning.CALL_NS / step_ns
    problems = places, stack.low, stack.high, stack.group, b_i, aim, limit
    # Folds of the same rows follow each other, and so share their block.
    order = np.lexsort((places[:, 0], places[:, -1]))

    def job(part: int) -> None:
        own = order[count * part // parts : count * (part + 1) // parts]
        exact = np.empty((4, size + 1), int), np.empty((4, size))
        # Rows on demand come in whole vectors.
        shapes = (4, size), (size, size + -size % lanes(real))
        rough: list[Array] = [np.empty(shape, real) for shape in shapes]
        on_demand = table.on_demand(size)
        _solve(table.values, *problems, *found, *exact, *rough, own, most, on_demand)

    in_parallel(job, parts)
    while steps.min() < 0:
        in_parallel(job, parts)
    return found


@compiled
def _solve(
    table: Array,
    places: Array,
    lows: Array,
    highs: Array,
    group: Array,
    gradients: Array,
    aim: Array,
    limit: Array,
    answers: Array,
    b: Array,
    violation: Array,
    steps: Array,
    indices: Array,
    exact: Array,
    rough: Array,
    block: Array,
    order: Array,
    most: float,
    on_demand: OnDemand | None,
) -> None:
    """Take the problems whose `steps` are -1 in turn, and pause after about `most` steps."""
    variables, points, row_of = indices[0], indices[1], indices[2]
    low, high, c, start, b_i = exact[0], exact[1], exact[2], exact[3], rough[3]
    edges, last = indices[3, : b.shape[1] + 1], 0
    for p in order:
        if steps[p] >= 0 or most < 0:
            continue
        n, edges[0], is_same, size = 0, 0, True, answers.shape[1]
        # Leave out the padding that repeats the last row.
        for k in range(size - 1, 0, -1):
            if lows[p, k] < highs[p, k] or places[p, k] != places[p, k - 1]:
                break
            size = k
        for g in range(b.shape[1]):
            for k in range(size):
                if group[p, k] == g:
                    is_same &= points[n] == places[p, k]
                    variables[n], points[n] = k, places[p, k]
                    low[n], high[n], c[n] = lows[p, k], highs[p, k], answers[p, k]
                    start[n] = gradients[p, k] if low[n] < high[n] else 0.0
                    n += 1
            edges[g + 1] = n
        left = _centre(edges, low, high, c, start, b[p])
        for k in range(n):
            b_i[k], row_of[k] = start[k], row_of[k] if is_same and n == last else -1
        if on_demand is not None and not (is_same and n == last):
            lay_out(on_demand, points[:n])
        last = n
        # Running sums lose the digits below this.
        goal = max(aim[p], 16 * np.finfo(b_i.dtype).eps * left)
        rows, steps[p], more = points[:n], 0, 1
        while more and left > goal:
            cutoff = max(goal, tuning.RECENTRE_AT_SHARE * left)
            rest = limit[p] - steps[p]
            state = edges, low, high, c[:n], b_i, rough
            more = pair_steps(
                table, rows, rows, block, row_of, *state, cutoff, rest, on_demand
            )
            left = _centre(edges, low, high, c, b_i, b[p])
            steps[p] += more
        for k in range(n):
            answers[p, variables[k]] = c[k]
        violation[p], most = left, most - steps[p]


@compiled
def _centre(
    edges: Array, low: Array, high: Array, c: Array, b_i: Array, b: Array
) -> float:
    """Move each group's bias from b_i to b, which keeps their digits. It returns the violation."""
    violation = 0.0
    for g in range(len(b)):
        m, M = -np.inf, np.inf
        start, end = np.uint64(edges[g]), np.uint64(edges[g + 1])
        for k in range(start, end):
            m = max(m, b_i[k] if c[k] < high[k] else -np.inf)
            M = min(M, b_i[k] if c[k] > low[k] else np.inf)
        middle = M if m == -np.inf else m if np.inf == M else (m + M) / 2
        violation, b[g] = max(violation, m - M), b[g] + middle
        for k in range(start, end):
            b_i[k] -= middle
    return violation
