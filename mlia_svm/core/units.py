"""The size of a residual that `tol` is a share of, where no margin of 1 gives one."""

import numpy as np

from mlia_svm.core.checks import Array, Values
from mlia_svm.core.qp import FINEST, DualProblem
from mlia_svm.core.stacks import across, median, plain, upper_quartile


def spread(z: Array, s: Values = 1.0) -> Values:
    """How far targets usually lie from their median. Outliers and ties do not sway it."""
    counted = s * np.ones(z.shape) > 0
    middle = median(z, counted)
    distances = np.abs(z - across(middle))
    usual = upper_quartile(distances, counted & (distances > 0))
    return plain(np.where(usual < np.inf, usual, abs(middle) + (middle == 0)))


def margin(problem: DualProblem, c: Array, r: Array, b: Array) -> Values:
    """|rho|: the score of a free support vector, which the answer chooses for itself."""
    return abs(np.vecdot(b, problem.totals)) / np.abs(problem.totals).sum(axis=-1)


def depth(K_ii: float, problem: DualProblem, c: Array, r: Array, b: Array) -> Values:
    """The median distance in score from the boundary, of the points that are not on it.

    With a wide kernel that is far less than rho. Both are 0 if the origin lies among the points.
    """
    is_off = (c == problem.low) != (c == problem.high)  # padding is at both ends
    typical = np.minimum(margin(problem, c, r, b), median(np.abs(r), is_off))
    return np.maximum(typical, FINEST * abs(K_ii) * problem.totals.sum(axis=-1))
