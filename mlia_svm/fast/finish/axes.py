"""Axes for a linear model in which features of very different sizes all keep their digits."""

import numpy as np
from scipy import linalg

from mlia_svm.core.checks import Array


def origin_and_axes(X: Array, movable: bool = True) -> tuple[Array, Array]:
    """A movable origin goes to a row of X, so that no axis is a mere copy of the bias."""
    origin = X[np.abs(X).max(axis=1).argmin()] * movable
    return origin, _principal_axes(X - origin)


def _principal_axes(X: Array) -> Array:
    """Axes at right angles, with huge features and their near copies along the first few."""
    sizes = np.abs(X).max(axis=0)
    huge = sizes > 1e-8 * sizes.max()
    if huge.sum() < 2 or not sizes[~huge].any():
        return _turned(X)
    # Between copies of a huge feature lies rounding error that would swamp the small ones.
    among = _turned(X[:, huge])
    then = _turned(np.c_[X[:, huge] @ among, X[:, ~huge]])
    axes = np.empty((X.shape[1], then.shape[1]))
    axes[huge], axes[~huge] = among @ then[: among.shape[1]], then[among.shape[1] :]
    return axes


def _turned(X: Array) -> Array:
    sizes = np.abs(X).max(axis=0)
    largest_first = np.argsort(-sizes)  # so that the small keep their digits
    axes = linalg.qr(X[:, largest_first].T, mode="economic", pivoting=True)[0]
    axes = axes[np.argsort(largest_first)]
    # Where features depend on each other, some axes hold nothing but rounding error.
    return axes[:, np.abs(X @ axes).max(axis=0) > 1e-13 * (sizes @ np.abs(axes))]
