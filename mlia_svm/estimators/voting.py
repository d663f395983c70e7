"""From a score for each pair of classes to votes, or to probabilities by pairwise coupling."""

import math

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast import add_votes, couple

SUREST = 1e-7  # no pair rules out either class, so no probability is 0


def votes(scores: Array, k: int, break_ties: bool) -> Array:
    """Each class's wins. To break ties, add its total score, squeezed below 1/3."""
    n = len(scores)
    wins, totals = np.zeros((k, n), int), np.zeros((k, n if break_ties else 0))
    # As in scikit-learn, a score of 0 votes for the first class only in a tie-break.
    least = 0.0 if break_ties else math.ulp(0)
    add_votes(np.ascontiguousarray(scores.T, float), least, wins, totals)
    return (wins + totals / (3 * (np.abs(totals) + 1)) if break_ties else wins).T


def probabilities(scores: Array, A: Array, B: Array, k: int) -> Array:
    """From the scores of a trained classifier, with a column for each pair."""
    odds = scores * (-A if k == 2 else A) + B
    limit = math.log(1 / SUREST - 1)
    np.exp(odds.clip(-limit, limit, out=odds), out=odds)
    first = 1 / (1 + odds)
    return np.concatenate([first, 1 - first], axis=1) if k == 2 else coupled(first, k)


def coupled(first: Array, k: int) -> Array:
    """The p that adds up to 1 with the least sum of (r_ji p_i - r_ij p_j)^2.

    r_ij is the probability of i given i or j. This is Wu, Lin and Weng's second method.
    """
    # Q p is constant at the optimum. Adding 1 to every entry keeps it so, and makes Q invertible.
    p = np.empty((len(first), k))
    couple(np.ascontiguousarray(first), p, np.empty((k + 1, k)))
    p = np.maximum(p, SUREST**2)
    return np.asarray(p / p.sum(axis=1, keepdims=True))
