"""Cholesky factors. At the usual sizes, a loop in vector registers is quicker than LAPACK."""

import math
from contextlib import suppress

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.simd import WIDTH, broadcast, fma, load, store
from mlia_svm.fast.linear import tuning


def padded_zeros(rows: int, columns: int) -> Array:
    """With more columns, so that each row is a whole number of vectors."""
    width = -(-columns // WIDTH) * WIDTH
    room = np.zeros(rows * width + 7)
    first = -room.ctypes.data // 8 % 8  # a load across two cache lines costs double
    return room[first : first + rows * width].reshape(rows, width)


def cholesky(H: Array, diagonal: Array) -> Array:
    """R'R = H + diag(diagonal), damped as little as rounding allows. R may be padded.

    Only the upper triangle of H counts.
    """
    d = len(H)
    damping = 1e-15 * d
    while damping < 100:
        if d <= tuning.LAPACK_ABOVE_COLUMNS:
            R = padded_zeros(d, d)
            R[:, :d] = H
            if _factor(R, diagonal, damping):
                return R
        else:
            A = H.copy()
            np.fill_diagonal(A, (1 + damping) * H.diagonal() + diagonal)
            # NumPy's, as for the products. SciPy's BLAS has its own threads, and the two fight.
            with suppress(np.linalg.LinAlgError):
                return np.ascontiguousarray(np.linalg.cholesky(A, upper=True))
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
def _factor(R: Array, diagonal: Array, damping: float) -> bool:
    """In place, WIDTH columns at a time. It returns False at a pivot that is not positive."""
    d, panels = len(R), R.shape[1] // WIDTH
    for i in range(d):
        R[i, i] += damping * R[i, i] + diagonal[i]
    for p in range(panels):
        for i in range(min(d, (p + 1) * WIDTH)):
            line, pivot = load(R, i * panels + p), R[i, i]
            for k in range(i):
                line = fma(broadcast(-R[k, i]), load(R, k * panels + p), line)
            if i >= p * WIDTH:
                store(R, i * panels + p, line)
                if not R[i, i] > 0:
                    return False
                pivot = math.sqrt(R[i, i])
            store(R, i * panels + p, fma(broadcast(1 / pivot), line, broadcast(0.0)))
            for j in range(p * WIDTH, i):
                R[i, j] = 0.0
    return True
