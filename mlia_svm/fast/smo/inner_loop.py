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
    diagonal, tops = K.diagonal().copy(), np.empty(len(edges) - 1, np.int64)
    return _steps(K, diagonal, edges, tops, low, high, c, b_i, cutoff, limit)


@compiled
def _ranked(value: float, place: int) -> int:
    """An integer that sorts as `value` does, with `place` in its last bits.

    The largest of many integers is found by vector code. The place of the largest float is not.
    """
    bits: Any = np.float64(value).view(np.int64)
    return ((bits ^ ((bits >> 63) & (2**63 - 1))) & ~PLACE) | place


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
        i, group = tops[g], slice(edges[g], edges[g + 1])
        K_i, m, K_ii = K[i], b_i[i], diagonal[i]
        others = K_i[group], diagonal[group], low[group], c[group], b_i[group]
        j = _partner(m, K_ii, *others, tau, cutoff)
        if j == NOBODY:
            continue
        j += edges[g]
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
def _partner(
    m: float,
    K_ii: float,
    K_i: Array,
    diagonal: Array,
    low: Array,
    c: Array,
    b_i: Array,
    tau: float,
    cutoff: float,
) -> int:
    """The place in I_low with the largest second-order gain, if any violation passes `cutoff`."""
    best, violating = NOBODY, 0
    for k in range(len(c)):
        violation = m - b_i[k]
        eta = max(K_ii + diagonal[k] - 2 * K_i[k], tau)
        able = (c[k] > low[k]) & (violation > 0)
        best = max(best, _ranked(violation * violation / eta, k) if able else NOBODY)
        violating += able & (violation > cutoff)
    return best & PLACE if violating else NOBODY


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
        # Loops over whole slices become vector code, and loops over a range of places do not.
        group, top = slice(edges[g], edges[g + 1]), NOBODY
        K_ig, K_jg, high_g, c_g, b_g = (
            K_i[group],
            K_j[group],
            high[group],
            c[group],
            b_i[group],
        )
        for k in range(len(c_g)):
            b_g[k] -= t * (K_ig[k] - K_jg[k])
            top = max(top, _ranked(b_g[k], k) if c_g[k] < high_g[k] else NOBODY)
        tops[g] = NOBODY if top == NOBODY else edges[g] + (top & PLACE)
