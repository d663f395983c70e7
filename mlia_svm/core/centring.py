"""Measure points from their middle. Under sum(c) = 0 that changes only b, and 0 may be far."""

import numpy as np

from mlia_svm.core.checks import Array, Values
from mlia_svm.core.kernels import Linear


def origin_of(X: Array, kernel: object, balanced: bool = True) -> Values:
    """The point to measure from, or 0 where moving it would change the problem."""
    return np.median(X, axis=0) if balanced and isinstance(kernel, Linear) else 0.0


def uncentred(b: Values, origin: Values, w: Array) -> Values:
    """The b for points as they were given, from that for points measured from the origin."""
    return b - np.sum(origin * w)
