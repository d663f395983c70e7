"""The size of a residual that `tol` is a share of, where no margin of 1 gives one."""

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.qp import FINEST, DualProblem


def spread(z: Array) -> float:
    """How far targets usually lie from their median. Outliers and ties do not sway it."""
    distances = np.abs(z - np.median(z))
    if not distances.any():
        return float(abs(z[0])) or 1.0
    return float(np.quantile(distances[distances > 0], 0.75, method="lower"))


def margin(problem: DualProblem, c: Array, r: Array, b: Array) -> float:
    """|rho|: the score of a free support vector, which the answer chooses for itself."""
    return float(abs(b @ problem.totals) / np.abs(problem.totals).sum())


def depth(K_ii: float, problem: DualProblem, c: Array, r: Array, b: Array) -> float:
    """The median distance in score from the boundary, of the points that are not on it.

    With a wide kernel that is far less than rho. Both are 0 if the origin lies among the points.
    """
    off = np.abs(r[(c == problem.low) | (c == problem.high)])
    typical = min(margin(problem, c, r, b), np.median(off) if len(off) else np.inf)
    return float(max(typical, FINEST * abs(K_ii) * problem.totals.sum()))
