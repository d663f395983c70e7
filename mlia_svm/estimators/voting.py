"""From a score for each pair of classes to votes, or to probabilities by pairwise coupling."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from mlia_svm.core.checks import Array
from mlia_svm.core.pieces import BLOCK_ENTRIES, pieces

SUREST = 1e-7  # no pair rules out either class, so no probability is 0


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


def probabilities(scores: Array, A: Array, B: Array, k: int) -> Array:
    """From the scores of a trained classifier, with a column for each pair."""
    f = -scores if k == 2 else scores
    first = expit(-(A * f + B)).clip(SUREST, 1 - SUREST)
    if k == 2:
        return np.c_[first, 1 - first]
    parts = pieces(len(first), 1 + BLOCK_ENTRIES // k**2)
    return np.concatenate([coupled(first[rows], k) for rows in parts])


def coupled(first: Array, k: int) -> Array:
    """The p that adds up to 1 with the least sum of (r_ji p_i - r_ij p_j)^2.

    r_ij is the probability of i given i or j. This is Wu, Lin and Weng's second method.
    """
    r, (i, j) = np.zeros((len(first), k, k)), np.triu_indices(k, 1)
    r[:, i, j], r[:, j, i] = first, 1 - first
    Q = -r * r.transpose(0, 2, 1)
    Q[:, range(k), range(k)] = (r**2).sum(axis=1)
    # Q p is constant at the optimum. Adding 1 to every entry keeps it so, and makes Q invertible.
    p = np.linalg.solve(Q + 1, np.ones((k, 1)))[..., 0].clip(SUREST**2)
    return np.asarray(p / p.sum(axis=1, keepdims=True))
