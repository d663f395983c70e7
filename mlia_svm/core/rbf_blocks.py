"""RBF values for the scores of a large model, from matrix products where those lose no digits."""

from collections.abc import Iterator

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.kernels import RBF
from mlia_svm.core.pieces import row_blocks

FEWEST_VECTORS, FEWEST_FEATURES = 256, 8  # with fewer, the kernel itself is as quick
FARTHEST = 8  # gamma |x - centre|^2, up to which cancelling costs less than the sum's own rounding


def suits_products(vectors: int, features: int) -> bool:
    return vectors >= FEWEST_VECTORS and features >= FEWEST_FEATURES


def rbf_blocks(kernel: RBF, X: Array, vectors: Array) -> Iterator[tuple[slice, Array]]:
    """kernel(X, vectors), some rows at a time, by |x - z|^2 = |x|^2 + |z|^2 - 2 x . z."""
    centre = np.median(vectors[:: len(vectors) // 64], axis=0)

    def extended(points: Array) -> tuple[Array, Array]:
        """(x, |x|^2, 1) in units of 1 / sqrt(gamma), or 0 if it is far; and which are far."""
        with np.errstate(over="ignore"):
            moved = np.sqrt(float(kernel.gamma)) * (points - centre)
            squares = np.einsum("ij,ij->i", moved, moved)
        found, is_far = np.c_[moved, squares, np.ones(len(points))], squares > FARTHEST
        found[is_far] = 0
        return found, is_far

    Z, far_columns = extended(vectors)
    Z = np.c_[2 * Z[:, :-2], -Z[:, -1], -Z[:, -2]]
    for rows in row_blocks(len(X), len(vectors)):
        A, far_rows = extended(X[rows])
        K = A @ Z.T
        np.exp(K, out=K)
        K[far_rows] = kernel(X[rows][far_rows], vectors)
        K[np.ix_(~far_rows, far_columns)] = kernel(
            X[rows][~far_rows], vectors[far_columns]
        )
        yield rows, K
