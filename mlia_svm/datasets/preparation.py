"""Split and scale a data set before training."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from mlia_svm.core.checks import Array, check_columns, column_names, finite_matrix
from mlia_svm.datasets.bundled import Dataset


def split(
    data: Dataset, test_share: float = 0.3, seed: int = 0
) -> tuple[Dataset, Dataset]:
    """Deal the rows at random into a training set and a test set."""
    if not isinstance(data, Dataset):
        raise ValueError(f"expected a Dataset(X, y), got {type(data).__name__}")
    n = len(data.y)
    if not 0 < (held := round(test_share * n)) < n:
        raise ValueError(f"test_share={test_share} of {n} rows leaves one set empty")
    parts = np.split(np.random.default_rng(seed).permutation(n), [held])
    test, train = (replace(data, X=data.X[k], y=data.y[k]) for k in parts)
    return train, test


def standardise(X: ArrayLike, like: ArrayLike | None = None) -> Array:
    """Give each column mean 0 and variance 1. For test rows, pass the training rows as `like`."""
    points = finite_matrix("X", X)
    reference = points if like is None else finite_matrix("like", like)
    if (width := reference.shape[1]) != points.shape[1]:
        raise ValueError(f"X has {points.shape[1]} columns but like has {width}")
    check_columns(X, column_names(like))
    spread = np.ptp(reference, axis=0)
    varies = spread > 1e-15 * np.abs(reference).max(axis=0)  # by more than rounding
    unit = np.where(varies, spread, 1)  # so that the squares cannot overflow
    deviation = np.where(varies, unit * (reference / unit).std(axis=0), 1)
    return (points - reference.mean(axis=0)) / deviation
