"""Pair steps in each problem of a stack, on a table of kernel values."""

from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualProblem
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.threads import in_parallel
from mlia_svm.fast.smo.inner_loop import pair_steps
from mlia_svm.fast.smo.tables import Table, threads_for

LANES = 16  # a group is padded to whole vectors, since a loop's tail is slow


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
    parts = threads_for(count, count * size * tuning.pair_step_ns(size) / 2)
    problems = table.places[stack.points], stack.low, stack.high, stack.group, b_i
    width, most = size + groups * LANES, int(tuning.CALL_NS / tuning.pair_step_ns(size))

    def job(part: int) -> None:
        room = (
            np.empty((4, width), int),
            np.empty((4, width)),
            np.empty((4, width), real),
        )
        block, turn = np.empty((size, width), real), (part, parts, most)
        _solve(table.values, *problems, aim, limit, *found, *room, block, *turn)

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
    first: int,
    stride: int,
    most: int,
) -> None:
    """Take the problems whose `steps` are -1 in turn, and pause after about `most` steps."""
    variables, points, row_of = indices[0], indices[1], indices[2]
    low, high, c, start, b_i = exact[0], exact[1], exact[2], exact[3], rough[3]
    edges = indices[3, : b.shape[1] + 1]
    for p in range(first, len(answers), stride):
        if steps[p] >= 0 or most < 0:
            continue
        n = edges[0] = 0
        for g in range(b.shape[1]):
            for k in range(answers.shape[1]):
                if group[p, k] == g and lows[p, k] < highs[p, k]:
                    variables[n], points[n], start[n] = k, places[p, k], gradients[p, k]
                    low[n], high[n], c[n] = lows[p, k], highs[p, k], answers[p, k]
                    n += 1
            while n % LANES:
                variables[n], points[n], start[n] = -1, points[n - 1], start[n - 1]
                low[n] = high[n] = c[n] = 0.0
                n += 1
            edges[g + 1] = n
        left = _centre(edges, low, high, c, start, b[p])
        for k in range(n):
            b_i[k], row_of[k] = start[k], -1
        # Running sums lose the digits below this.
        goal = max(aim[p], 16 * np.finfo(b_i.dtype).eps * left)
        rows, steps[p], more = points[:n], 0, 1
        while more and left > goal:
            cutoff, rest = (
                max(goal, tuning.RECENTRE_AT_SHARE * left),
                limit[p] - steps[p],
            )
            state = edges, low, high, c[:n], b_i, rough
            more = pair_steps(table, rows, rows, block, row_of, *state, cutoff, rest)
            left = _centre(edges, low, high, c, b_i, b[p])
            steps[p] += more
        for k in range(n):
            if variables[k] >= 0:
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
