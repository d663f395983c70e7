"""I_up and I_low over the active variables, with the bounds on b that they set."""

from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled.jit import compiled

_BARRED = np.array([np.inf, 0.0])


class Active(NamedTuple):
    """The variables that are not set aside, group by group."""

    variables: Array
    columns: Array  # where each one's point stands among the columns of the cache
    edges: Array  # group g has the places from edges[g] up to edges[g + 1]
    lower: Array  # the ends of each one's box
    upper: Array


class IndexSets(NamedTuple):
    up: Array  # b_i on I_up, and -inf elsewhere
    low: Array  # b_i on I_low, and inf elsewhere
    violations: Array  # at the working bias; negative for a variable that is content
    m: Array  # for each group, the largest of `up`
    M: Array  # and the least of `low`
    b: Array  # the working bias, midway between them
    max_violation: float
    free: int  # how many are in both sets


def index_sets(active: Active, c: Array, b_i: Array) -> IndexSets:
    """c is of all variables, and b_i of the active ones."""
    up, low, violations = np.empty((3, len(b_i)))
    m, M, b = np.empty((3, len(active.edges) - 1))
    box = active.variables, active.edges, active.lower, active.upper
    max_violation, free = _fill(*box, c, b_i, up, low, violations, m, M, b)
    return IndexSets(up, low, violations, m, M, b, max_violation, free)


@compiled
def _fill(
    variables: Array,
    edges: Array,
    lower: Array,
    upper: Array,
    c: Array,
    b_i: Array,
    up: Array,
    low: Array,
    violations: Array,
    m: Array,
    M: Array,
    b: Array,
) -> tuple[float, int]:
    max_violation, free = -np.inf, 0
    for g in range(len(b)):
        group = slice(edges[g], edges[g + 1])
        box = variables[group], lower[group], upper[group]
        top, bottom, count = _sort_out(*box, c, b_i[group], up[group], low[group])
        free += count
        middle = (
            bottom
            if top == -np.inf
            else top
            if bottom == np.inf
            else (top + bottom) / 2
        )
        m[g], M[g], b[g] = top, bottom, middle
        max_violation = max(max_violation, top - bottom)
        up_g, low_g, violations_g = up[group], low[group], violations[group]
        for k in range(len(up_g)):
            above, below = up_g[k] - middle, middle - low_g[k]
            violations_g[k] = above if above > below else below
    return max_violation, free


@compiled
def _sort_out(
    variables: Array,
    lower: Array,
    upper: Array,
    c: Array,
    b_i: Array,
    up: Array,
    low: Array,
) -> tuple[float, float, int]:
    """Fill in one group's `up` and `low`. It returns m, M and the count of free variables."""
    top, bottom, free = -np.inf, np.inf, 0
    for k in range(len(b_i)):
        value = c[np.uint64(variables[k])]
        can_rise, can_fall = value < upper[k], value > lower[k]
        # Adding needs no branch, and these would be mispredicted half of the time.
        up[k] = b_i[k] - _BARRED[np.uint64(can_rise)]
        low[k] = b_i[k] + _BARRED[np.uint64(can_fall)]
        top = up[k] if up[k] > top else top
        bottom = low[k] if low[k] < bottom else bottom
        free += can_rise & can_fall
    return top, bottom, free


def stays_active(active: Active, sets: IndexSets) -> Array:
    """Which variables are near to being in a violating pair. No group is left empty."""
    kept = np.empty(len(sets.up), bool)
    # Later working sets still move the scores by about half the violation.
    room, edges = sets.max_violation / 2, active.edges.tolist()
    for g, (m, M) in enumerate(zip(sets.m.tolist(), sets.M.tolist(), strict=True)):
        group = slice(edges[g], edges[g + 1])
        if m < M - room:  # all are content, and only the extremes stay
            b = sets.b[g]
            kept[group] = sets.violations[group] >= max(m - b, b - M)
        else:
            kept[group] = (sets.up[group] >= M - room) | (sets.low[group] <= m + room)
    return kept
