"""Arithmetic for one problem, or for a stack of problems along a leading axis.

The last axis runs over a problem's variables. What is a number for one problem is an array for a
stack. A problem that is shorter than the others is padded, and the padding does not count.
"""

import numpy as np

from mlia_svm.core.checks import Array, Values


def across(values: Values) -> Array:
    """Each problem's number, shaped to meet all of its variables."""
    return np.asarray(values)[..., None]


def plain(values: Values) -> Values:
    """One problem's number as Python's own."""
    return values.item() if getattr(values, "ndim", 1) == 0 else values


def inner(x: Array, z: Array) -> Values:
    """Each problem's x . z. BLAS would wake its threads, which then spin and hold up ours."""
    return (x * z).sum(axis=-1)


def index_of(places: Array) -> tuple[Array, ...]:
    """The index that picks these places, from each problem's own entries."""
    return (places,) if places.ndim == 1 else (np.arange(len(places))[:, None], places)


def taken(x: Array, places: Array) -> Array:
    """As `np.take_along_axis`, whose checks cost more than a small problem's work."""
    return np.asarray(x[index_of(places)])


def median(x: Array, counted: Array) -> Values:
    """Of the entries that are counted, or inf if none is."""
    return _ranked(x, counted, 0.5, np.array([0, 0.5])).sum(axis=-1) / 2


def upper_quartile(x: Array, counted: Array) -> Values:
    """Likewise. It is one of the entries."""
    return _ranked(x, counted, 0.75, np.zeros(1))[..., 0]


def _ranked(x: Array, counted: Array, share: float, offsets: Array) -> Array:
    ordered = np.where(counted, x, np.inf)
    ordered.sort()
    last = np.maximum(counted.sum(axis=-1, keepdims=True) - 1, 0)
    return taken(ordered, (share * last + offsets).astype(int))
