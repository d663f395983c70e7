"""Second-order SMO on one working set, whose Gram matrix is small enough to hold.

A variable is in I_up while its c can rise, and in I_low while it can fall. b_i is the signed
gradient. A pair comes from one group, which keeps that group's sum, and the groups take turns.
The kernel values and b_i may be float32, which doubles the speed or more. c is always float64.
"""

from typing import Any

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.smo.on_demand import OnDemand, compute_rows
from mlia_svm.fast.smo.ranking import PLACE, ranked


@compiled
def pair_steps(
    table: Array,
    slots: Array,
    columns: Array,
    block: Array,
    row_of: Array,
    edges: Array,
    low: Array,
    high: Array,
    c: Array,
    b_i: Array,
    work: Array,
    cutoff: float,
    limit: int,
    on_demand: OnDemand | None,
) -> int:
    """Step until no violation exceeds `cutoff`. It changes c and b_i, and counts its steps.

    Variable k's kernel values are block[row_of[k]]. Where row_of[k] is -1, they are copied there
    on first use, from table[slots[k], columns], or else computed `on_demand`. Group g, of one or
    two, holds the variables from edges[g] up to edges[g + 1]. `work` is room for three rows.
    `block`, `b_i` and `work` have one dtype. In float32, b_i should come with the bias taken off,
    and K and b_i within 1e-10 to 1e10.
    """
    n, real = len(c), b_i.dtype.type
    # Added to b_i, these keep a variable out of I_up and of I_low.
    diagonal, not_up, not_low = work[0, :n], work[1, :n], work[2, :n]
    filled, largest = 0, 0.0
    for k in range(n):
        row = row_of[k]
        if on_demand is None:
            diagonal[k] = block[row, k] if row >= 0 else table[slots[k], columns[k]]
        else:
            diagonal[k] = on_demand.diagonal.flat[k]
        filled, largest = max(filled, row + 1), max(largest, abs(diagonal[k]))
        _mark(k, low, high, c, not_up, not_low)
    tau = real(
        max(4 * np.finfo(b_i.dtype).eps * largest, np.finfo(b_i.dtype).tiny ** 0.5)
    )
    first, second = slice(edges[0], edges[1]), slice(edges[1], edges[-1])
    K_i = K_j = diagonal
    source, standing = (table, slots, columns), (b_i[:n], not_up, not_low)
    steps = g = 0
    t = 0.0
    while steps < limit:
        top = _update(K_i[first], K_j[first], real(t), b_i[first], not_up[first])
        other = _update(K_i[second], K_j[second], real(t), b_i[second], not_up[second])
        j, idle = -1, 0
        while j < 0:
            if idle == len(edges) - 1:
                return steps
            g, idle = (g + 1) % (len(edges) - 1), idle + 1
            group, i = (second, other) if g else (first, top)
            if i < 0:
                continue
            i += edges[g]
            filled = _fill(i, source, on_demand, block, row_of, filled, standing)
            K_i, m = block[row_of[i], :n], b_i[i]
            others = K_i[group], diagonal[group], b_i[group], not_low[group]
            j = _partner(m, diagonal[i], *others, tau, real(cutoff))
        j += edges[g]
        filled = _fill(j, source, on_demand, block, row_of, filled, standing)
        K_j, up, down = block[row_of[j], :n], high[i] - c[i], c[j] - low[j]
        eta = max(np.float64(diagonal[i]) + diagonal[j] - 2.0 * K_i[j], tau)
        t = min((m - b_i[j]) / eta, up, down)
        # Whoever arrives within rounding of a bound is put exactly on it.
        residue = 4e-16 * max(abs(c[i]), abs(c[j]), t)
        c[i] = high[i] if up - t <= residue else c[i] + t
        c[j] = low[j] if down - t <= residue else c[j] - t
        _mark(i, low, high, c, not_up, not_low)
        _mark(j, low, high, c, not_up, not_low)
        steps += 1
    for k in range(n):
        b_i[k] -= t * (K_i[k] - K_j[k])
    return steps


@compiled
def _mark(
    k: int, low: Array, high: Array, c: Array, not_up: Array, not_low: Array
) -> None:
    not_up[k] = 0 if c[k] < high[k] else -np.inf
    not_low[k] = 0 if c[k] > low[k] else np.inf


@compiled
def _fill(
    k: int,
    source: tuple[Array, Array, Array],
    on_demand: OnDemand | None,
    block: Array,
    row_of: Array,
    filled: int,
    standing: tuple[Array, Array, Array],
) -> int:
    """See that variable k has its row in the block, and return how many have."""
    if row_of[k] >= 0:
        return filled
    table, slots, columns = source
    if on_demand is not None:
        return compute_rows(k, on_demand, columns, block, row_of, filled, standing)
    row_of[k], values, row = filled, table[slots[k]], block[filled]
    for place in range(len(columns)):
        value = values[np.uint64(columns[place])]
        # A number that float32 cannot hold in full is slow, and here it is as good as 0.
        row[place] = value if row.itemsize == 8 or abs(value) > 1e-25 else 0.0
    return filled + 1


@compiled
def _partner(
    m: Any,
    K_ii: Any,
    K_i: Array,
    diagonal: Array,
    b_i: Array,
    not_low: Array,
    tau: Any,
    cutoff: Any,
) -> int:
    """The place in I_low with the largest second-order gain, if any violation passes `cutoff`."""
    best = ranked(b_i.dtype.type(-np.inf), 0)
    for k in range(len(b_i)):
        violation = m - (b_i[k] + not_low[k])
        eta = K_ii + diagonal[k] - (K_i[k] + K_i[k])
        gain = violation * abs(violation) / (eta if eta > tau else tau)
        best = max(best, ranked(gain, k))
    j = best & PLACE
    if m - (b_i[j] + not_low[j]) > cutoff:
        return j
    for k in range(len(b_i)):
        if m - (b_i[k] + not_low[k]) > cutoff:
            return j if m > b_i[j] + not_low[j] else k
    return -1


@compiled
def _update(K_i: Array, K_j: Array, t: Any, b_i: Array, not_up: Array) -> int:
    """Update the gradient, and in the same pass find the place of the largest b_i in I_up."""
    top = ranked(b_i.dtype.type(-np.inf), 0)
    for k in range(len(b_i)):
        b_i[k] -= t * (K_i[k] - K_j[k])
        top = max(top, ranked(b_i[k] + not_up[k], k))
    return top & PLACE if len(b_i) and not_up[top & PLACE] == 0 else -1
