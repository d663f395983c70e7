"""One against one: a two-class SVM for each pair of classes, in LIBSVM's layout."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlia_svm.core import Certificate
from mlia_svm.core.checks import Array


class PairFit(NamedTuple):
    """Its score is positive for the pair's second class."""

    rows: Array  # the support vectors, as rows of the user's X
    coefficients: Array  # their y_i alpha_i
    b: float
    intercept: float
    w: tuple[Array, Array] | None  # the places and values of its non-zeros
    certificate: Certificate
    steps: int


def pairs_of(k: int) -> list[tuple[int, int]]:
    return list(combinations(range(k), 2))


def packed(fits: Sequence[PairFit], codes: Array, k: int) -> tuple[Array, Array]:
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


def sparse_rows(rows: Sequence[Any], d: int) -> sparse.csr_matrix:
    places, values = zip(*rows, strict=True)
    starts = np.cumsum([0, *map(len, places)])
    return sparse.csr_matrix(
        (np.concatenate(values), np.concatenate(places), starts), (len(rows), d)
    )


def pair_scores(by_class: Sequence[Array]) -> Array:
    """by_class[i] holds the k - 1 sums over class i's support vectors. One column for each pair."""
    sums, (i, j) = np.array(by_class), np.triu_indices(len(by_class), 1)
    return (sums[i, j - 1] + sums[j, i]).T


def votes(scores: Array, k: int, break_ties: bool) -> Array:
    """Each class's wins. To break ties, add its total score, squeezed below 1/3."""
    first, second = np.triu_indices(k, 1)  # the two classes of each pair

    def by_class(classes: Array, amounts: Array | None = None) -> Array:
        cells = classes + k * np.arange(len(scores))[:, None]
        return np.bincount(cells.ravel(), amounts, k * len(scores)).reshape(-1, k)

    # As in scikit-learn, a score of 0 votes for the first class only in a tie-break.
    wins = by_class(np.where(scores >= 0 if break_ties else scores > 0, first, second))
    if not break_ties:
        return wins
    totals = by_class(first, scores.ravel()) - by_class(second, scores.ravel())
    return wins + totals / (3 * (np.abs(totals) + 1))
