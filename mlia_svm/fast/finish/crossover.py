"""From a point just inside the box to one whose multipliers are exactly on their bounds."""

import numpy as np
from scipy import linalg

from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualProblem


def constraint_matrix(problem: DualProblem, X: Array) -> Array:
    """Z, with alpha @ Z = (sum_i c_i x_i, the sum of each group). X has a row for each variable."""
    in_group = problem.group[:, None] == np.arange(len(problem.totals))
    return problem.y[:, None] * np.c_[X, in_group]


def crossover(
    problem: DualProblem, Z: Array, w: Array, room: Array, at_bound: Array
) -> Array:
    """A c in which the free variables make up for those that move, so that w and the sums stay.

    Row 0 of `room` and `at_bound` is about alpha's distance from 0, and row 1 about that from C.
    What least squares leaves of the difference in w changes no free variable's score.
    """
    alpha = np.where(at_bound[0], 0, np.where(at_bound[1], problem.C, room[0]))
    free = _independent(Z, np.flatnonzero(~at_bound.any(axis=0)), room.min(axis=0))
    wanted, groups = np.r_[w, problem.totals], len(problem.totals)
    if len(free):
        # The equality constraints go first, and weigh so much that they hold exactly.
        weights = np.ones(len(wanted))
        weights[:groups] = 1e8 * max(1, np.abs(Z[free]).max())
        system = weights[:, None] * np.roll(Z[free].T, groups, axis=0)
        Q, R, order = linalg.qr(system, mode="economic", pivoting=True)
        for _ in range(2):
            missing = weights * np.roll(wanted - alpha @ Z, groups)
            change = linalg.solve_triangular(R, missing @ Q, check_finite=False)
            alpha[free[order]] += change
    c = problem.tidied(problem.y * alpha.clip(0, problem.C))
    return c if problem.is_feasible(c) else problem.feasible(c)


def _independent(Z: Array, rows: Array, room: Array) -> Array:
    """As many of the rows as are linearly independent, with those that have most room first."""
    if not len(rows):
        return rows
    level = (
        Z[rows]
        / (np.abs(Z).max(axis=0) + 1e-300)
        * np.sqrt(room[rows] / room[rows].max())[:, None]
    )
    R, order = linalg.qr(level.T, mode="r", pivoting=True)
    return rows[order[: np.sum(np.abs(R.diagonal()) > 1e-11 * abs(R[0, 0]))]]
