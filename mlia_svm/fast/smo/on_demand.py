"""Kernel rows in float32, computed inside SMO's loop when it first asks for them, as in LIBSVM.

A problem's points are laid out in tiles once. Six rows cost little more than one, so a row comes
with the five that are likeliest to be asked for next.
"""

from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled import simd, tiles
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.simd import broadcast, load, store
from mlia_svm.fast.kernel.single import SingleGram
from mlia_svm.fast.smo.ranking import PLACE, ranked

TOGETHER = 6


class OnDemand(NamedTuple):
    formula: tiles.Formula
    points: tiles.Side
    lines: Array  # for each tile, a line for every feature
    line_of: Array
    squares: Array  # a row for each tile, as has the next
    diagonal: Array
    values: Array
    group: Array  # the points whose rows are being computed

    @classmethod
    def with_room(cls, gram: SingleGram, size: int) -> "OnDemand":
        count, d = -(-size // simd.lanes(np.float32)), gram.B.shape[1]
        lines, squares, diagonal, values = (
            simd.vectors(rows, np.float32)
            for rows in (count * (d + 1), count, count, tiles.GROUP + 1)
        )
        lines, line_of = (
            lines.reshape(count, d + 1, -1),
            np.arange(1, d + 1, dtype=np.uint32),
        )
        room = lines, line_of, squares, diagonal, values, np.empty(TOGETHER, int)
        return cls(gram.formula, gram.a, *room)


@compiled
def lay_out(room: OnDemand, points: Array) -> None:
    side, values, width = room.points, room.values, room.values.shape[1]
    for t in range(-(-len(points) // width)):
        tile, lines = points[t * width : (t + 1) * width], room.lines[t]
        if len(side.rows.columns):
            for line in range(len(lines)):
                store(lines, line, 0, broadcast(0, lines))
        tiles.write_tile(side, tile, tiles.Scratch(lines, room.line_of, values))
        squares = load(values, tiles.GROUP, 0)
        store(room.squares, t, 0, squares)
        if room.formula.kind == tiles.RBF:
            store(values, 0, 0, broadcast(1, values))
        else:
            store(values, 0, 0, squares)
            tiles.apply_formula(room.formula, side, tile[:1], side, tile, values)
        store(room.diagonal, t, 0, load(values, 0, 0))


@compiled
def compute_rows(
    k: int,
    room: OnDemand,
    points: Array,
    block: Array,
    row_of: Array,
    filled: int,
    standing: tuple[Array, Array, Array],
) -> int:
    """Add variable k's row and some others to the block, and return how many rows it has."""
    side, values, width = room.points, room.values, room.values.shape[1]
    n, count = len(points), 0
    for part in range(TOGETHER):
        if part:
            start, end = n * (part - 1) // (TOGETHER - 1), n * part // (TOGETHER - 1)
            k = start + _worst_without_a_row(slice(start, end), row_of, standing)
        if k < n and row_of[k] < 0:
            row_of[k], room.group[count] = filled + count, points[k]
            count += 1
    group = room.group[:count]
    for t in range(-(-n // width)):
        tile = points[t * width : (t + 1) * width]
        tiles.dot_products(
            side.rows, group, tiles.Scratch(room.lines[t], room.line_of, values)
        )
        store(values, tiles.GROUP, 0, load(room.squares, t, 0))
        tiles.apply_formula(room.formula, side, group, side, tile, values)
        for row in range(count):
            store(block, filled + row, t * width, load(values, row, 0))
    return filled + count


@compiled
def _worst_without_a_row(
    some: slice, row_of: Array, standing: tuple[Array, Array, Array]
) -> int:
    """`standing` is b_i less the bias, and what keeps it out of I_up and of I_low."""
    rows, b_i = row_of[some], standing[0][some]
    not_up, not_low, none = standing[1][some], standing[2][some], np.float32(-np.inf)
    worst = ranked(none, 0)
    for k in range(len(rows)):
        up, down = b_i[k] + not_up[k], -(b_i[k] + not_low[k])
        violation = up if up > down else down
        worst = max(worst, ranked(violation if rows[k] < 0 else none, k))
    return int(worst & PLACE)
