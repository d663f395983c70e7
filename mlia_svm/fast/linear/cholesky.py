"""Cholesky factors. On one thread, a loop in vector registers is quicker than LAPACK."""

import math

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.simd import broadcast, fma, lanes, load, store, vectors

WIDTH = lanes(np.float64)
_MINUS_ONES = -np.ones(WIDTH)


def padded_zeros(rows: int, columns: int) -> Array:
    """With more columns, so that each row is a whole number of vectors."""
    panels = -(-columns // WIDTH) or 1
    return np.asarray(vectors((rows or 1) * panels, np.float64)).reshape(
        -1, panels * WIDTH
    )[:rows]


def cholesky(H: Array, diagonal: Array, room: Array | None = None) -> Array:
    """R'R = H + diag(diagonal), damped as little as rounding allows. R may be padded.

    Only the upper triangle of H counts. `room` is from `padded_zeros`, and may be used again.
    """
    d = len(H)
    R, damping = padded_zeros(d, d) if room is None else room, 1e-15 * d
    while damping < 100:
        R[:, :d], R[:, d:] = H, 0
        if _factor(R, diagonal, damping, _MINUS_ONES):
            return R
        damping *= 100
    return np.diag(np.sqrt(np.abs(H.diagonal() + diagonal)))


def cholesky_solve(R: Array, right: Array) -> Array:
    """R'R x = right, for a vector or each column of a matrix."""
    x = right.T.copy()
    for column in x if x.ndim == 2 else [x]:
        substitute(R, len(R), column)
    return x.T


@compiled
def substitute(R: Array, k: int, x: Array) -> None:
    """Replace x by the inverse of R'R times x, in the first k rows and columns."""
    for i in range(k):
        x[i] /= R[i, i]
        known, line, rest = x[i], R[i, i + 1 : k], x[i + 1 : k]
        for j in range(len(line)):
            rest[j] -= known * line[j]
    for i in range(k - 1, -1, -1):
        total, line, rest = x[i], R[i, i + 1 : k], x[i + 1 : k]
        for j in range(len(line)):
            total -= line[j] * rest[j]
        x[i] = total / R[i, i]


@compiled
def add_products(block: Array, amounts: Array, H: Array, first: int) -> None:
    """Add block' diag(amounts) block to the upper triangle of H, from row `first` on.

    Both are padded. Two rows of H at a time share each load.
    """
    for column in range(first - first % WIDTH, len(H), WIDTH):
        end = min(len(H), column + WIDTH)
        for i in range(first, end, 2):
            j = min(i + 1, end - 1)
            upper, lower = load(H, i, column), load(H, j, column)
            for m in range(len(block)):
                line = load(block, m, column)
                upper = fma(broadcast(amounts[m] * block[m, i], H), line, upper)
                lower = fma(broadcast(amounts[m] * block[m, j], H), line, lower)
            store(H, i, column, upper)
            store(H, j, column, lower)


@compiled
def _factor(R: Array, diagonal: Array, damping: float, minus_ones: Array) -> bool:
    """In place, WIDTH rows at a time. It returns False at a pivot that is not positive."""
    d, zero = len(R), broadcast(0.0, R)
    for i in range(d):
        R[i, i] += damping * R[i, i] + diagonal[i]
    for first in range(0, d, WIDTH):
        end = min(d, first + WIDTH)
        for i in range(first, end):
            pivot = R[i, i]
            for k in range(first, i):
                pivot -= R[k, i] ** 2
            if not pivot > 0:
                return False
            root = math.sqrt(pivot)
            for column in range(first, d, WIDTH):
                line = load(R, i, column)
                for k in range(first, i):
                    line = fma(broadcast(-R[k, i], R), load(R, k, column), line)
                store(R, i, column, fma(broadcast(1 / root, R), line, zero))
            R[i, i] = root
            for j in range(i):
                R[i, j] = 0.0
        add_products(R[first:end], minus_ones, R, end)
    return True
