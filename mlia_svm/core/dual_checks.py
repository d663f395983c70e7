"""Whether a `DualProblem` can be solved on n points, and if not, why."""

from dataclasses import replace

import numpy as np

from mlia_svm.core.checks import finite_array
from mlia_svm.core.qp import DualProblem


def checked_dual(dual: object, n: int) -> DualProblem:
    """A copy with read-only arrays."""
    if not isinstance(dual, DualProblem):
        raise ValueError(
            "dual must be a DualProblem, such as epsilon_svr(z, C, epsilon), got "
            f"{type(dual).__name__}. For labels, use Problem(X, y)"
        )
    if dual.ridge is not None or len(dual.totals) not in (1, 2):
        raise ValueError(
            "dual must have one or two groups, and no ridge. For a squared loss or no bias, "
            "use LinearSVC or LinearSVR"
        )
    dual = replace(
        dual,
        t=finite_array("the targets t", dual.t),
        low=finite_array("the bounds (C times the weights) low", dual.low),
        high=finite_array("the bounds (C times the weights) high", dual.high),
        totals=finite_array("the totals (from nu)", dual.totals),
        points=np.array(dual.points, int),
        group=np.array(dual.group, int),
    )
    _check_shapes(dual, n)
    _check_constraints(dual)
    return dual


def _check_shapes(dual: DualProblem, n: int) -> None:
    arrays = dual.points, dual.t, dual.low, dual.high, dual.group
    if {array.shape for array in arrays} != {(dual.t.size,)}:
        raise ValueError(
            "points, t, low, high and group must each be 1-D, with an entry for each "
            f"variable, but have shapes {[array.shape for array in arrays]}"
        )
    if not np.array_equal(used := np.unique(dual.points), np.arange(n)):
        raise ValueError(
            f"X has {n} rows, but the dual's {len(used)} points are not rows 0 to {n - 1}; "
            "give one label, target or weight per row of X"
        )
    if not np.array_equal(np.unique(dual.group), np.arange(len(dual.totals))):
        raise ValueError(
            f"the dual has {len(dual.totals)} totals, but its variables are in groups "
            f"{np.unique(dual.group).tolist()}; check that C and the weights are positive, "
            "and that both classes are there"
        )


def _check_constraints(dual: DualProblem) -> None:
    bad = (dual.low >= dual.high) | ((dual.low != 0) & (dual.high != 0))
    if bad.any():
        k = bad.argmax()
        raise ValueError(
            f"variable {k} must lie in [{dual.low[k]:zg}, {dual.high[k]:zg}], but a box needs "
            "one end at 0 and some width; C and the weights must be positive"
        )
    if dual.is_homogeneous and not dual.totals.all():
        raise ValueError("a group's total is 0; nu must be above 0 and at most 1")
    if dual.is_regression and np.abs(dual.totals).sum() > dual.C.sum() / 2 * (
        1 + 1e-12
    ):
        raise ValueError("the tube's width would be negative; nu must be at most 1")
    for members, total in zip(dual.members, dual.totals, strict=True):
        least, most = dual.low[members].sum(), dual.high[members].sum()
        if not least * (1 + 1e-12) <= total <= most * (1 + 1e-12):
            raise ValueError(
                f"the problem is infeasible: a group must add up to {total:g}, but its boxes "
                f"allow only {least:zg} to {most:zg}; nu must be above 0 and at most 1"
            )
