"""Kernel values, a tile of WIDTH columns at a time, without leaving the processor's cache.

The tile's points are written side by side, one line for each feature that any of them has. A row's
dot products with all of them are then a sum of lines: one for each non-zero of that row.
"""

import math
from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.rows import Rows, squared_distance
from mlia_svm.fast.compiled.simd import WIDTH, broadcast, exp2, fma, load, store

LINEAR, POLYNOMIAL, RBF, SIGMOID = range(4)
GROUP = 12  # rows whose dot products wait together for the kernel's function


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
    lines: Array  # line 0 stays zero, for features that the tile lacks
    line_of: Array  # for each feature
    values: Array  # GROUP rows of the tile, then its points' squared lengths


@compiled
def write_tile(rows: Rows, tile: Array, lines: Array, line_of: Array) -> None:
    used = 0
    for j, point in enumerate(tile):
        start = rows.starts[point]
        for k in range(start, rows.starts[point + 1]):
            if len(rows.columns):
                feature = rows.columns[k]
                if line_of[feature] == 0:
                    used += 1
                    line_of[feature] = used
                    store(lines, used, broadcast(0.0))
                lines[line_of[feature], j] = rows.values[k]
            else:
                lines[k - start, j] = rows.values[k]


@compiled
def forget_tile(rows: Rows, tile: Array, line_of: Array) -> None:
    if len(rows.columns):
        for point in tile:
            for k in range(rows.starts[point], rows.starts[point + 1]):
                line_of[rows.columns[k]] = 0


@compiled
def dot_products(rows: Rows, group: Array, scratch: Scratch) -> None:
    """The dot products of each row of the group with the tile."""
    lines, values, done = scratch.lines, rows.values, 0
    if not len(rows.columns):  # three dense rows at once share each line that is loaded
        for done in range(3, len(group) + 1, 3):
            a, b = rows.starts[group[done - 3]], rows.starts[group[done - 2]]
            c = rows.starts[group[done - 1]]
            first = second = third = broadcast(0.0)
            for k in range(rows.starts[1]):
                line = load(lines, k)
                first = fma(broadcast(values[a + k]), line, first)
                second = fma(broadcast(values[b + k]), line, second)
                third = fma(broadcast(values[c + k]), line, third)
            store(scratch.values, done - 3, first)
            store(scratch.values, done - 2, second)
            store(scratch.values, done - 1, third)
    for place in range(done, len(group)):
        sums, start = broadcast(0.0), rows.starts[group[place]]
        for k in range(start, rows.starts[group[place] + 1]):
            at = (
                np.uint64(scratch.line_of[rows.columns[k]])
                if len(rows.columns)
                else k - start
            )
            sums = fma(broadcast(values[k]), load(lines, at), sums)
        store(scratch.values, place, sums)


@compiled
def apply_formula(
    formula: Formula, A: Side, group: Array, B: Side, tile: Array, values: Array
) -> None:
    """Turn the group's dot products into kernel values."""
    gamma, coef0, degree = formula.gamma, formula.coef0, formula.degree
    if formula.kind == RBF and not formula.careful:
        rate = -gamma * math.log2(math.e)
        for k, i in enumerate(group):
            power = fma(
                broadcast(rate), load(values, GROUP), broadcast(rate * A.squares[i])
            )
            store(
                values,
                k,
                exp2(fma(broadcast(-2 * rate), load(values, k), power)),
            )
    elif formula.kind == RBF:
        # The expansion only tells which points are near enough to matter.
        for k, i in enumerate(group):
            for j, point in enumerate(tile):
                least = (A.squares[i] + values[GROUP, j]) * (1 - 1e-12) - 2 * values[
                    k, j
                ]
                values[k, j] = 0.0
                if gamma * least < 50:
                    values[k, j] = math.exp(
                        -gamma * squared_distance(A.rows, i, B.rows, point)
                    )
    elif formula.kind == POLYNOMIAL:
        for k in range(len(group)):
            base, power = (
                fma(broadcast(gamma), load(values, k), broadcast(coef0)),
                broadcast(1.0),
            )
            for _ in range(degree):
                power = fma(power, base, broadcast(0.0))
            store(values, k, power)
    elif formula.kind == SIGMOID:
        for k in range(len(group)):
            for j in range(len(tile)):
                values[k, j] = math.tanh(gamma * values[k, j] + coef0)


@compiled
def tiles(
    formula: Formula,
    A: Side,
    B: Side,
    weights: Array,
    scratch: Scratch,
    out: Array,
    at: int,
    given: bool,
) -> None:
    """Write K[A, B] into `out` from column `at` on. With weights, write weights @ K[A, B].

    If the dot products are `given`, they stand in `out` already.
    """
    values = scratch.values
    for start in range(0, len(B.chosen), WIDTH):
        tile = B.chosen[start : start + WIDTH]
        across = slice(at + start, at + start + len(tile))
        if not given:
            write_tile(B.rows, tile, scratch.lines, scratch.line_of)
        for j, point in enumerate(tile):
            values[GROUP, j] = B.squares[point]
        sums = broadcast(0.0)
        for first in range(0, len(A.chosen), GROUP):
            group = A.chosen[first : first + GROUP]
            if given:
                for k in range(len(group)):
                    _copy(out[first + k, across], values[k, : len(tile)])
            else:
                dot_products(A.rows, group, scratch)
            apply_formula(formula, A, group, B, tile, values)
            for k in range(len(group)):
                if len(weights):
                    sums = fma(broadcast(weights[first + k]), load(values, k), sums)
                else:
                    _copy(values[k], out[first + k, across])
        if len(weights):
            store(values, 0, sums)
            _copy(values[0], out[0, across])
        forget_tile(B.rows, tile, scratch.line_of)


@compiled
def _copy(source: Array, target: Array) -> None:
    for j in range(len(target)):
        target[j] = source[j]
