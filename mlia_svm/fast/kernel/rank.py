"""A smooth kernel on few features has a Gram matrix of low rank, as near as float64 can tell."""

import numpy as np
from scipy.linalg.lapack import dpstrf

from mlia_svm.core.checks import Array
from mlia_svm.core.pieces import pieces
from mlia_svm.fast import tuning
from mlia_svm.fast.kernel.gram import Gram

NEGLIGIBLE = 1e-14  # a pivot, as a share of the largest kernel value


def rank_of_a_sample(gram: Gram, n: int) -> int | None:
    """None if the sample is too small to show it, or if the kernel is indefinite."""
    rows = np.linspace(0, n - 1, min(n, tuning.RANK_SAMPLE)).astype(int)
    K = gram.block(rows, rows)
    size = K.diagonal().max()
    R, order, rank, _ = dpstrf(K, tol=NEGLIGIBLE * size)
    if not 0 < rank < tuning.LOW_RANK_SHARE * len(rows):
        return None
    R, order = np.triu(R[:rank]), order - 1
    is_right = np.abs(K[np.ix_(order, order)] - R.T @ R).max() < 1e-10 * size
    return int(rank) if is_right else None


def incomplete_cholesky(gram: Gram, rows: Array, most: int) -> Array:
    """L of at most so many columns, with L L^T = K[rows, rows] if that is enough."""
    parts = (rows[some] for some in pieces(len(rows), 64))
    left = np.concatenate([gram.block(part, part).diagonal() for part in parts])
    least, L = NEGLIGIBLE * left.max(), np.empty((most, len(rows)))
    for k in range(most):
        if left[pivot := left.argmax()] <= least:
            return L[:k].T
        column = gram.block(rows[[pivot]], rows)[0] - L[:k, pivot] @ L[:k]
        L[k] = column / np.sqrt(left[pivot])
        left -= L[k] ** 2
    return L.T
