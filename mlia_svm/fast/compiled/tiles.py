"""Kernel values, a tile of columns at a time, without leaving the processor's cache.

A tile has a point for each lane of a vector. They are written side by side, one line for each
feature that any of them has. A row's dot products with all of them are then a sum of lines: one
for each non-zero of that row. The same code serves float32 and float64.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled.jit import compiled, take_next
from mlia_svm.fast.compiled.rows import Rows, squared_distance
from mlia_svm.fast.compiled.simd import (
    PART_BYTES,
    accumulate,
    broadcast,
    exp2,
    fma,
    load,
    load_part,
    store,
    tanh,
)

LINEAR, POLYNOMIAL, RBF, SIGMOID = range(4)
GROUP = 12  # rows whose dot products wait together for the kernel's function
# Dense features that are summed by themselves. Short sums have a small bound on their rounding.
STRETCH = 64


class Formula(NamedTuple):
    kind: int
    gamma: float = 1.0
    coef0: float = 0.0
    degree: int = 1
    careful: bool = False  # whether |x|^2 + |z|^2 - 2 x . z would lose too many digits


class Side(NamedTuple):
    """Some points of a matrix."""

    rows: Rows
    squares: Array  # |x|^2 of every point of the matrix
    chosen: Array


class Scratch(NamedTuple):
    lines: (
        Array  # for sparse points, line 0 stays zero, for features that the tile lacks
    )
    line_of: Array  # for each feature
    values: Array  # GROUP rows of the tile, then its points' squared lengths


class Target(NamedTuple):
    """What becomes of K[A, B]. `weights` or `slots` is empty where that part is not wanted."""

    weights: Array
    sums: Array  # its rows, with room for a whole last tile, together gain weights @ K
    slots: Array
    table: Array  # row i of K goes to table[slots[i]]
    at: int  # B's first column in `sums` and `table`
    # Whether A is the start of B. `weights` and `slots` are then B's, and a value above the
    # diagonal serves for its mirror image too.
    mirrored: bool


@compiled
def write_tile(B: Side, tile: Array, scratch: Scratch) -> None:
    rows, lines, line_of, used = B.rows, scratch.lines, scratch.line_of, 0
    for j, point in enumerate(tile):
        scratch.values[GROUP, j] = B.squares[point]
    if not len(rows.columns):
        # A few features at a time, so that their lines stay in the cache.
        for first in range(np.uint64(0), rows.starts[1], np.uint64(32)):
            for j in range(np.uint64(len(tile))):
                start = rows.starts[tile[j]]
                for k in range(first, min(first + np.uint64(32), rows.starts[1])):
                    lines[k, j] = rows.values[start + k]
        return
    for j in range(np.uint64(len(tile))):
        for k in range(rows.starts[tile[j]], rows.starts[tile[j] + 1]):
            feature = rows.columns[k]
            if line_of[feature] == 0:
                used += 1
                line_of[feature] = used
                store(lines, used, 0, broadcast(0, lines))
            lines[line_of[feature], j] = rows.values[k]


@compiled
def forget_tile(rows: Rows, tile: Array, line_of: Array) -> None:
    if len(rows.columns):
        for point in tile:
            for k in range(rows.starts[point], rows.starts[point + 1]):
                line_of[rows.columns[k]] = 0


@compiled
def _add_line(values: Array, starts: Any, k: int, line: Any, sums: Any) -> Any:
    return (
        fma(broadcast(values[starts[0] + k], line), line, sums[0]),
        fma(broadcast(values[starts[1] + k], line), line, sums[1]),
        fma(broadcast(values[starts[2] + k], line), line, sums[2]),
    )


@compiled
def _add_three(out: Array, row: int, column: int, sums: Any) -> None:
    one = broadcast(1, sums[0])
    store(out, row, column, fma(one, sums[0], load_part(out, row, column)))
    store(out, row + 1, column, fma(one, sums[1], load_part(out, row + 1, column)))
    store(out, row + 2, column, fma(one, sums[2], load_part(out, row + 2, column)))


@compiled
def _three_starts(starts: Array, group: Array, first: int) -> Any:
    """Past the end of the group, its last row stands in."""
    last = len(group) - 1
    a, b, c = min(first, last), min(first + 1, last), min(first + 2, last)
    return starts[group[a]], starts[group[b]], starts[group[c]]


@compiled
def dot_products(rows: Rows, group: Array, scratch: Scratch) -> None:
    """The dot products of each row of the group with the tile."""
    lines, values, out = scratch.lines, rows.values, scratch.values
    zero = broadcast(0, out)
    if len(rows.columns):
        for place, i in enumerate(group):
            sums = zero
            for k in range(rows.starts[i], rows.starts[i + 1]):
                line = load(lines, scratch.line_of[rows.columns[k]], 0)
                sums = fma(broadcast(values[k], out), line, sums)
            store(out, place, 0, sums)
        return
    d: Any = np.int64(rows.starts[1])
    for first in range(0, len(group), 6):  # six rows share each line that is loaded
        upper = _three_starts(rows.starts, group, first)
        lower = _three_starts(rows.starts, group, first + 3)
        for k in range(6):
            store(out, first + k, 0, zero)
        for start in range(0, d, STRETCH):
            for column in range(0, out.shape[1], PART_BYTES // out.itemsize):
                none = broadcast(0, load_part(out, 0, 0))
                some = more = none, none, none
                for k in range(np.uint64(start), np.uint64(min(start + STRETCH, d))):
                    line = load_part(lines, k, column)
                    some = _add_line(values, upper, k, line, some)
                    more = _add_line(values, lower, k, line, more)
                _add_three(out, first, column, some)
                _add_three(out, first + 3, column, more)


@compiled
def apply_formula(
    formula: Formula, A: Side, group: Array, B: Side, tile: Array, values: Array
) -> None:
    """Turn the group's dot products into kernel values."""
    gamma = formula.gamma
    if formula.kind == RBF and not formula.careful:
        rate = -gamma * math.log2(math.e)
        once, twice = broadcast(rate, values), broadcast(-2 * rate, values)
        for k, i in enumerate(group):
            own = broadcast(rate * A.squares[i], values)
            power = fma(once, load(values, GROUP, 0), own)
            store(values, k, 0, exp2(fma(twice, load(values, k, 0), power)))
    elif formula.kind == RBF:
        # The expansion only tells which points are near enough to matter.
        for k, i in enumerate(group):
            for j, point in enumerate(tile):
                squares = (A.squares[i] + values[GROUP, j]) * (1 - 1e-12)
                is_near = gamma * (squares - 2 * values[k, j]) < 50
                values[k, j] = 0.0
                if is_near:
                    distance = squared_distance(A.rows, i, B.rows, point)
                    values[k, j] = math.exp(-gamma * distance)
    elif formula.kind != LINEAR:
        slope, coef0 = broadcast(gamma, values), broadcast(formula.coef0, values)
        for k in range(len(group)):
            base, power = fma(slope, load(values, k, 0), coef0), broadcast(1, values)
            for _ in range(formula.degree):
                power = fma(power, base, broadcast(0, values))
            store(values, k, 0, tanh(base) if formula.kind == SIGMOID else power)


@compiled
def tiles(
    formula: Formula,
    A: Side,
    B: Side,
    target: Target,
    scratch: Scratch,
    taken: Array,
    parts: int,
) -> None:
    """K[A, B]. A part is one in every `parts` tiles, and a thread takes the next part left."""
    values, width = scratch.values, scratch.values.shape[1]
    part = take_next(taken)
    while part < parts:
        for start in range(part * width, len(B.chosen), parts * width):
            tile = B.chosen[start : start + width]
            rows = A.chosen[: start + width if target.mirrored else len(A.chosen)]
            write_tile(B, tile, scratch)
            for first in range(0, len(rows), GROUP):
                group = rows[first : first + GROUP]
                dot_products(A.rows, group, scratch)
                apply_formula(formula, A, group, B, tile, values)
                _deliver(values, first, len(group), start, len(tile), target, part)
            forget_tile(B.rows, tile, scratch.line_of)
        part = take_next(taken)


@compiled
def _deliver(
    values: Array,
    first: int,
    height: int,
    start: int,
    width: int,
    target: Target,
    part: int,
) -> None:
    """`values` holds K[first : first + height, start : start + width]."""
    weights, sums, slots, table, at, mirrored = target
    own = part if len(sums) > 1 else 0
    above = min(height, start - first) if mirrored else 0
    if len(weights):
        total = broadcast(0, values)
        for k in range(height):
            weight = broadcast(weights[first + k], values)
            total = fma(weight, load(values, k, 0), total)
        accumulate(sums, own, at + start, total)
        across = weights[start : start + width]
        for k in range(above):
            image = 0.0
            for j in range(len(across)):
                image += across[j] * values[k, j]
            sums[own, at + first + k] += image
    if len(slots):
        for k in range(height):
            if width == values.shape[1]:
                store(table, slots[first + k], at + start, load(values, k, 0))
            else:
                for j in range(width):
                    table[slots[first + k], at + start + j] = values[k, j]
        for j in range(width if above > 0 else 0):
            images = table[slots[start + j], at + first :]
            for k in range(above):
                images[k] = values[k, j]
