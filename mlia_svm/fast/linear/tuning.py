"""The costs and thresholds of the linear machines, in the manner of `fast/tuning.py`."""

import math
from typing import Any

import numpy as np

from mlia_svm.fast.tuning import interior_point_ns

# A pass is one visit to each row: a dot product, and perhaps an update of w.
LINEAR_DENSE_ABOVE = 1 / 3  # the share of non-zeros
TRIES = 5  # answers whose certificates may fall short, before the next method is tried
TIGHTER_BY = 40  # each try divides the aim by this; the last must reach qp.FINEST

# One class against the rest.
STACK_ENTRIES = 2**14  # rows and features, of all the problems that are judged together
THREADS_FROM_NS = 2e5  # of a pass; with less, threads mostly wait for the interpreter

# Coordinate descent, in passes. A round counts as one iteration.
PASSES_PER_ROUND, SQUARED_DESCENT_PASSES, MOST_DESCENT_PASSES = 10, 30, 300

# Where Newton's method is cheap, a few passes still save it its first and dearest steps.
WARM_PASSES = 4

# Newton's method, in steps. Two runs and the rounds of descent make under 1,000 iterations.
NEWTON_STEPS = 450
PLAIN_STEPS, PLAIN_L1_STEPS = 15, 20  # before the proximal method takes over
WORST_START = 100  # times the objective at w = 0, beyond which a start is ignored
PROXIMAL_ROUNDS = 60
ROUND_ERROR = 0.3  # of a round's charge, within which its steps may stop
FIRST_CORNER, NARROWEST_CORNER = 0.3, 1e-7  # as a share of the problem's unit

# Newton's method on the rows near a corner.
SHRINK_FROM_NS = 2e5  # of a pass; a cheaper one is not worth a copy of some rows
MOST_NEAR_SHARE, WIDENINGS = 0.5, 4

# Newton's direction.
MOST_DIRECT_COLUMNS = 2500  # a Cholesky factor of more would hold up a Ctrl-C
FORCING = 0.1  # the share of the gradient that a rough direction may leave
STALLED_AFTER_STEPS, CONJUGATE_GRADIENT_STEPS = 150, 1000
DIAGONAL_SHARE = 0.1  # of the Hessian's diagonal, in the preconditioner
HEAVY_ROWS = 1000  # in the preconditioner, once conjugate gradients have stalled

# The lasso within one step, under the penalty |w|_1.
FEW_SWEEPS = 30  # a Hessian that costs no more than these is formed at once
LASSO_SWEEPS = 200  # without a Hessian
LASSO_ROUNDS = 10  # with one

# Pegasos.
PEGASOS_PASSES = 100  # if it would need more, coordinate descent goes on alone
FIRST_STAGE = 4  # passes
STAGE_GROWTH = 0.4  # later stages add this share to the passes so far
PEGASOS_CALL_NS = 1e8  # the bias is anchored anew at each call


def plain_passes(pass_ns: float) -> int:
    """Of Pegasos with no stopping rule. Small data gets more."""
    return max(PEGASOS_PASSES, int(1e8 / pass_ns))


def shortest_stage(pass_ns: float) -> int:
    """Of descent alone, in passes. It should cost more than the bounds that follow it."""
    return max(FIRST_STAGE, int(3e5 / pass_ns))


def pass_ns(n: int, stored: int, is_sparse: bool) -> float:
    return 24 * n + (stored if is_sparse else stored / 3)


def is_off_centre(sums: Any, squares: Any, n: int) -> bool:
    """Whether a column's mean would cost digits or outweigh the rest, and so is worth a copy."""
    with np.errstate(over="ignore", invalid="ignore"):  # `check_range` names the cause
        of_means = sums**2 / n
        spreads = squares - of_means
        return bool((of_means > np.minimum(1000 * spreads, spreads.sum())).any())


def usual_square(squares: Any) -> float:
    """Where a few long rows make up the mean, a rho that suits them holds the others still."""
    used = squares[squares > 0]
    quartile = np.partition(used, k := len(used) // 4)[k] if len(used) else 0.0
    return float(min(squares.sum() / len(squares), 2 * quartile))


def bias_rho(curvature: float, softness: float) -> float:
    """The weight of sum(c)^2 / 2 in coordinate descent. More slows each step, and less slows b.

    `softness` is the change in b that moves sum(c) by 1, if all rows are free.
    """
    return float(0.03 * curvature + softness)


def outer_product_ns(entries_squared: Any, is_sparse: bool) -> Any:
    """One row's part of a Hessian."""
    return 20 + entries_squared / (2 if is_sparse else 30)


def cholesky_ns(d: int) -> float:
    return d**3 / 60 + 5 * d**2 if d <= MOST_DIRECT_COLUMNS else math.inf


def is_narrow(solve_ns: float, pass_ns: float) -> bool:
    """Whether to factor the Hessian at each step, without first trying an iterative method."""
    return solve_ns < 1e6 + 50 * pass_ns


def is_worth_warming(solve_ns: float, pass_ns: float) -> bool:
    """Whether a Newton step on all rows costs more than a pass of descent, and than its set-up."""
    return solve_ns > max(pass_ns, 6e4)


def band(violations: Any) -> float:
    """How far the scores may yet move, given the KKT violations that descent has left."""
    return 3 * math.sqrt(violations @ violations / max(len(violations), 1))


def is_time_to_look(steps: int) -> bool:
    """At the held rows."""
    return steps in (3, 9, 27)


def relaxation(passes: float) -> float:
    """What each step of descent is multiplied by. The slower it is, the more overshooting helps."""
    return 1 + 0.6 * passes / (passes + 15)


def focus(free: int, n: int) -> float:
    """The share of the best gain that keeps a row in descent's next sweep.

    Free multipliers always move a little, so where they are many, shrinking would drop too few.
    """
    return 1e-3 * (free > n / 10)


def narrowing(violations: Any, is_narrow: bool) -> Any:
    """What a round divides each row's corner by.

    Narrow corners slow conjugate gradients, so there only the worst violators get them.
    """
    if is_narrow or not violations.any():
        return 4
    return (15 * violations / violations.max()).clip(1, 5)


def product_ns(pass_ns: float, d: int) -> float:
    """One step of conjugate gradients, given the cost of a pass over the rows with curvature."""
    return 2e4 + pass_ns + 5 * d


def has_room(shape: tuple[int, int], stored: int) -> bool:
    """For some dense copies of a matrix, and a QR factor."""
    return interior_point_ns(*shape, stored, 200) < math.inf


def descent_passes(unknowns: int, pass_ns: float) -> float:
    """On the hinge. It has stalled when it has cost about half of what Newton's method would."""
    step_ns = 5e4 + pass_ns + cholesky_ns(unknowns)
    return min(8 * step_ns / pass_ns, MOST_DESCENT_PASSES)


def most_entering(support: int) -> int:
    """The weights that may leave 0 in one step under the penalty |w|_1."""
    return max(100, support)


def lasso_ns(k: int, n: int, stored: int, is_sparse: bool) -> float:
    """To form the Hessian of k columns of n rows, and factor it some times."""
    row_ns = outer_product_ns((stored / max(n, 1)) ** 2, is_sparse)
    return n * row_ns + 5 * cholesky_ns(k)


def sweeps_per_factor(k: int) -> int:
    """Sweeps of descent on a Hessian of k columns, between two exact solutions."""
    return 10 + k // 20
