"""Loops over the pairs of k classes, in the order (0, 1), (0, 2), ... (k - 2, k - 1)."""

import math

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled.jit import compiled


@compiled
def add_votes(scores: Array, least: float, wins: Array, totals: Array) -> None:
    """Each table has a column for each point, but `totals` none if it is not wanted.

    A score of `least` or more is a win for the first class of its pair.
    """
    pair = 0
    for i in range(len(wins)):
        for j in range(i + 1, len(wins)):
            score, first, second = scores[pair], wins[i], wins[j]
            for point in range(len(score)):
                is_won = 1 if score[point] >= least else 0
                first[point] += is_won
                second[point] += 1 - is_won
            for point in range(totals.shape[1]):
                totals[i, point] += score[point]
                totals[j, point] -= score[point]
            pair += 1


@compiled
def couple(first: Array, p: Array, Q: Array) -> None:
    """Solve (Q + 1) p = 1 for each point, where p' Q p is the sum of (r_ji p_i - r_ij p_j)^2.

    `first` has a row of r_ij for each point. `Q` is room for k + 1 rows, the last for the 1.
    """
    k = p.shape[1]
    for point in range(len(p)):
        pair = 0
        for i in range(k):
            Q[i, i] = Q[k, i] = 1.0
        for i in range(k):
            for j in range(i + 1, k):
                r_ij, r_ji = first[point, pair], 1 - first[point, pair]
                Q[i, i] += r_ji * r_ji
                Q[j, j] += r_ij * r_ij
                Q[j, i] = 1 - r_ij * r_ji
                pair += 1
        # Cholesky's L takes the place of Q, and the forward substitution that of the last row.
        for j in range(k):
            done, scale = Q[j, :j], 0.0
            for i in range(j, k + 1):
                row, rest = Q[i], Q[i, j]
                for m in range(j):
                    rest -= row[m] * done[m]
                scale = 1 / math.sqrt(rest) if i == j else scale
                row[j] = rest * scale
        for j in range(k - 1, -1, -1):
            found = p[point, j] = Q[k, j] / Q[j, j]
            for m in range(j):
                Q[k, m] -= found * Q[j, m]
