"""One against one: a two-class SVM for each pair of classes, in LIBSVM's layout."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.estimators.training import Fit


def pairs_of(k: int) -> list[tuple[int, int]]:
    return list(combinations(range(k), 2))


def pair_rows(codes: Array, k: int) -> Iterator[tuple[Array, Array]]:
    """For each pair of classes, its rows in order, with -1 for its first class and +1 otherwise."""
    members = [np.flatnonzero(codes == code) for code in range(k)]
    for i, j in pairs_of(k):
        rows = np.sort(np.concatenate([members[i], members[j]]), kind="stable")
        yield rows, np.where(codes[rows] == j, 1.0, -1.0)


def packed(fits: Sequence[Fit], codes: Array, k: int) -> tuple[Array, Array]:
    """The support vectors by class, and for each its coefficients against the k - 1 others."""
    support = np.unique(np.concatenate([fit.rows for fit in fits]))
    support = support[np.argsort(codes[support], kind="stable")]
    column_of = np.zeros(len(codes), int)
    column_of[support] = np.arange(len(support))
    table = np.zeros((k - 1, len(support)))
    for (i, j), fit in zip(pairs_of(k), fits, strict=True):
        table[np.where(codes[fit.rows] == i, j - 1, i), column_of[fit.rows]] = (
            fit.coefficients
        )
    return support, table


def unpacked(support: Array, counts: Array, table: Array) -> list[tuple[Array, Array]]:
    """The inverse of `packed`: for each pair, the support vectors of its classes and their part."""
    ends = np.cumsum(counts)[:-1]
    rows, parts = np.split(support, ends), np.split(table, ends, axis=1)
    return [
        (np.r_[rows[i], rows[j]], np.r_[parts[i][j - 1], parts[j][i]])
        for i, j in pairs_of(len(counts))
    ]
