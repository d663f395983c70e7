"""Second-order SMO on one working set, whose Gram matrix is small enough to hold.

A variable is in I_up while its c can rise, and in I_low while it can fall. b_i is the signed
gradient. A pair comes from one group, which keeps that group's sum, and the groups take turns.
"""

from typing import Any

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled.jit import compiled

MAX_BLOCK = 2**12
PLACE = MAX_BLOCK - 1
NOBODY = -(2**63)


def pair_steps(
    K: Array,
    edges: Array,
    low: Array,
    high: Array,
    c: Array,
    b_i: Array,
    cutoff: float,
    limit: int,
) -> int:
    """Step until no violation exceeds `cutoff`. It changes c and b_i, and counts its steps.

    Group g holds the variables from edges[g] up to edges[g + 1].
    """
    diagonal, edges = K.diagonal().copy(), edges.astype(np.uint64)
    tops = np.empty(len(edges) - 1, np.int64)
    return _steps(K, diagonal, edges, tops, low, high, c, b_i, cutoff, limit)


@compiled
def _ranked(value: float, place: int) -> int:
    """An integer that sorts as `value` does, with `place` in its last bits.

    The largest of many integers is found by vector code. The place of the largest float is not.
    """
    bits: Any = np.float64(value).view(np.int64)
    return ((bits ^ ((bits >> 63) & (2**63 - 1))) & ~PLACE) | np.int64(place)


@compiled
def _steps(
    K: Array,
    diagonal: Array,
    edges: Array,
    tops: Array,
    low: Array,
    high: Array,
    c: Array,
    b_i: Array,
    cutoff: float,
    limit: int,
) -> int:
    tau = 1e-200
    for k in range(len(c)):
        tau = max(tau, 1e-15 * abs(diagonal[k]))
    _update(diagonal, diagonal, 0.0, edges, tops, high, c, b_i)
    steps = idle = g = 0
    while steps < limit and idle < len(tops):
        g = g + 1 if g + 1 < len(tops) else 0
        idle += 1
        if tops[g] == NOBODY:
            continue
        i = tops[g] & PLACE
        K_i, m, K_ii = K[i], b_i[i], diagonal[i]
        best, violating = NOBODY, 0
        for k in range(edges[g], edges[g + 1]):
            violation = m - b_i[k]
            eta = max(K_ii + diagonal[k] - 2 * K_i[k], tau)
            able = (c[k] > low[k]) & (violation > 0)
            gain = _ranked(violation * violation / eta, k)
            best = max(best, gain if able else NOBODY)
            violating += able & (violation > cutoff)
        if violating == 0:
            continue
        j = best & PLACE
        up, down = high[i] - c[i], c[j] - low[j]
        t = min((m - b_i[j]) / max(K_ii + diagonal[j] - 2 * K_i[j], tau), up, down)
        # Whoever arrives within rounding of a bound is put exactly on it.
        residue = 4e-16 * max(abs(c[i]), abs(c[j]), t)
        c[i] = high[i] if up - t <= residue else c[i] + t
        c[j] = low[j] if down - t <= residue else c[j] - t
        _update(K_i, K[j], t, edges, tops, high, c, b_i)
        steps, idle = steps + 1, 0
    return steps


@compiled
def _update(
    K_i: Array,
    K_j: Array,
    t: float,
    edges: Array,
    tops: Array,
    high: Array,
    c: Array,
    b_i: Array,
) -> None:
    """Update the gradient, and in the same pass find each group's largest b_i in I_up."""
    for g in range(len(tops)):
        top = NOBODY
        for k in range(edges[g], edges[g + 1]):
            b_i[k] -= t * (K_i[k] - K_j[k])
            top = max(top, _ranked(b_i[k], k) if c[k] < high[k] else NOBODY)
        tops[g] = top
