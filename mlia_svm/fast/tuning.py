"""The cost model, and every threshold that trades one cost for another.

Costs are in rough nanoseconds on one core. They are counted and never timed, so every run on the
same data takes the same path. Nothing here can make a certificate pass, but a limit or a budget
can end a fit short of `tol`.
"""

import math
from typing import Any

import numpy as np

# Kernel values.
CALLED_VALUE_NS = 20.0  # from a kernel function in Python
TABLE_VALUE_NS = 2.0  # from a precomputed matrix
CACHE_FROM_NS = 4.0  # a cheaper value is computed again and not stored
LINEAR_CACHE_FROM_NS = 40.0  # higher, since linear scores need no rows
FEWEST_CACHED_ROWS = 64
BLAS_FROM_FEATURES = 256  # with fewer, the tiles are faster
CALL_NS = 2e8  # the longest compiled call, after which Python can see a Ctrl-C
THREAD_NS = 1e5  # less work does not repay the hand-over


# gamma |x|^2, above which the RBF kernel subtracts before it squares: slow, but it keeps digits.
CAREFUL_RBF_FROM = 1e4


def tile_value_ns(non_zeros_per_row: float, scalar: bool) -> float:
    """`scalar` says that the kernel's function is applied to one value at a time."""
    return 0.5 + non_zeros_per_row / 30 + 10 * scalar


def dense_above(rows: int) -> float:
    """The share of non-zeros. Skipping half of the entries repays only a large conversion."""
    return 0.5 if rows > 3000 else 0.25


# Decomposition.
SETTLED_SHARE = 0.2  # of the largest violation, at which a working set is left
# Of the active variables; a smaller cut does not repay the copying.
SHRINK_TO_SHARE = 0.85


# SMO mends a start of up to so many times its best multiple sooner than it starts cold.
WORST_START_MULTIPLE = 1000


def step_limit(variables: int) -> int:
    """In pair steps, where the user sets none."""
    return 2_000_000 + 2000 * variables


def working_set_step_limit(size: int) -> int:
    return 20 * max(size, 512)


def working_set_size(variables: int, active: int, free: int, value_ns: float) -> int:
    """Room for the free variables, and enough work to outweigh a pass over the active ones."""
    size = min(1024, max(128, 2 * free, variables // 12))
    return active if active <= 1.5 * size or active**2 * value_ns < 5e5 else size


def extremes(size: int, is_first: bool) -> int:
    """How many of a working set are the worst of I_up, and as many those of I_low."""
    return size // (2 if is_first else 8)


def block_ns(size: int, value_ns: float) -> float:
    """The kernel values of a working set."""
    return size**2 * min(value_ns, 20)


def iteration_ns(
    size: int, steps: int, moved: int, active: int, value_ns: float
) -> float:
    """Python's overhead, the pair steps, and the update of the gradient."""
    return 2e5 + steps * size + moved * active * min(value_ns, 3)


def second_try_ns(spent_ns: float) -> float:
    """The budget of SMO after rounding has beaten an exact method, when it has little hope."""
    return 5 * spent_ns + 1e9


# nu-SVC on classes that overlap. Its optimal margin may be too thin for float64, or 0.
VANISHING_MARGIN = 1e-8  # as a share of the terms of a score
VANISHING_MARGIN_SMO_NS, VANISHING_MARGIN_EXACT_NS = (
    1e8,
    2e9,
)  # the budgets from there on


# Exact methods. An infinite cost means that there is no room.
EXACT_TOL = 1e-10  # an exact method that comes this near leaves SMO nothing to add
INTERIOR_POINT_STEPS = 150
ACTIVE_SET_CORRECTIONS = (
    3  # fresh starts from recomputed scores, to shed rounding errors
)
RANK_SAMPLE = 512  # points
LOW_RANK_SHARE = 0.8  # of the sample; a larger rank says too little of the whole
INTERRUPTIBLE_FROM_ENTRIES = 1e5  # LAPACK on a larger matrix runs in a thread


def interior_point_ns(n: int, d: int, stored: float, megabytes: float) -> float:
    """It needs some dense copies of X, of which `stored` entries are held now."""
    if 8 * n * d > max(1e6 * megabytes, 32 * stored):
        return math.inf
    return 5e6 + n * (4000 + d * (100 + 2 * min(n, d)))


def zigzags(n: int, steps: int, spent_ns: float) -> bool:
    """Whether SMO has been slow enough to make it worth finding the rank of K."""
    return steps > 3 * n and spent_ns > 2e7


def whole_rank(sample_rank: int) -> int:
    """The points outside the sample add some."""
    return 10 + 3 * sample_rank // 2


def most_free(n: int, megabytes: float) -> float:
    """The active-set method holds a row for each free variable, and room to grow."""
    return 1e6 * max(megabytes, 200) / (24 * n)


def active_set_ns(n: int, free: int, violators: int, value_ns: float) -> float:
    steps = 50 + 2 * free + violators  # it brings in one variable at a time
    return steps * (2e5 + n * (20 + free / 6 + 10 * value_ns) + free**2 / 4)


def active_set_step_limit(n: int) -> int:
    return 10_000 + 20 * n


# Huge columns.
MOST_HUGE_DENSE_COLUMNS, MOST_HUGE_SPARSE_COLUMNS = 1000, 200
STALLING_RATIO = 100  # a column's sum of squares, over that of the small ones together
ROUNDS_PER_STAGE, STAGES = 8, 12  # after each stage, the proximal term is eased


def huge_column_share(stage: int) -> float:
    """Of a usual row's length, to which the proximal term shrinks the huge columns."""
    return 3.0 ** (stage - 1)


def round_aim(last: float, tol: float) -> float:
    """The violation that a round must reach, as a share of the problem's unit."""
    return max(0.25 * last, 1e-5 * tol, 1e-14)


def quick_interior_point_ns(n: int) -> float:
    """An interior-point method this cheap is a better cure for huge columns than rounds."""
    return 3e8 + 1e5 * n


# Linear machines. A pass is one visit to each row: a dot product, and perhaps an update of w.
LINEAR_DENSE_ABOVE = 1 / 3  # the share of non-zeros
OFF_CENTRE_SHARE = 0.1  # |mean|^2 over the mean of |x|^2, above which rows are centred
TRIES = 5  # answers whose certificates may fall short, before the next method is tried
TIGHTER_BY = 40  # each try divides the aim by this; the last must reach qp.FINEST

# Coordinate descent, in passes. A round counts as one iteration.
PASSES_PER_ROUND, SQUARED_DESCENT_PASSES, MOST_DESCENT_PASSES = 10, 50, 200

# Newton's method, in steps. Two runs and the rounds of descent make under 1,000 iterations.
NEWTON_STEPS = 450
PLAIN_STEPS, PLAIN_L1_STEPS = 15, 20  # before the proximal method takes over
WORST_START = 100  # times the objective at w = 0, beyond which a start is ignored
PROXIMAL_ROUNDS = 60
ROUND_ERROR = 0.1  # of a round's charge, within which its steps may stop
FIRST_CORNER, NARROWEST_CORNER = 0.3, 1e-7  # as a share of the problem's unit

# Newton's direction.
MOST_DIRECT_COLUMNS = 2500  # a Cholesky factor of more would hold up a Ctrl-C
BLAS_FROM_PRODUCTS = 1e5  # multiplications in an update of the Hessian
FORCING = 0.1  # the share of the gradient that a rough direction may leave
STALLED_AFTER_STEPS, CONJUGATE_GRADIENT_STEPS = 150, 1000
DIAGONAL_SHARE = 0.1  # of the Hessian's diagonal, in the preconditioner
HEAVY_ROWS = 1000  # in the preconditioner, once conjugate gradients have stalled

# The lasso within one step, under the penalty |w|_1.
FEW_SWEEPS = 30  # a Hessian that costs no more than these is formed at once
LASSO_SWEEPS = 200  # without a Hessian
LASSO_ROUNDS = 10  # with one

# Pegasos.
FIRST_STAGE = 4  # passes
STAGE_GROWTH = 0.4  # later stages add this share to the passes so far
PEGASOS_CALL_NS = 1e8  # the bias is anchored anew at each call


def pegasos_passes(pass_ns: float) -> int:
    """Before coordinate descent goes on alone. Small data gets more."""
    return max(100, int(1e8 / pass_ns))


def pass_ns(n: int, stored: int, is_sparse: bool) -> float:
    return 24 * n + (stored if is_sparse else stored / 3)


def bias_rho(curvatures: Any, softness: float) -> float:
    """The weight of sum(c)^2 / 2 in coordinate descent. More slows each step, and less slows b.

    `softness` is the change in b that moves sum(c) by 1, if all rows are free. Where a few long
    rows make up the mean, a rho that suited them would hold the short ones still.
    """
    used = curvatures[curvatures > 0]
    quartile = np.partition(used, k := len(used) // 4)[k] if len(used) else 0.0
    return float(0.03 * min(curvatures.mean(), 2 * quartile) + softness)


def outer_product_ns(entries_squared: Any, is_sparse: bool) -> Any:
    """One row's part of a Hessian."""
    return 20 + entries_squared / (2 if is_sparse else 30)


def cholesky_ns(d: int) -> float:
    return d**3 / 60 + 5 * d**2 if d <= MOST_DIRECT_COLUMNS else math.inf


def is_narrow(solve_ns: float, pass_ns: float) -> bool:
    """Whether to factor the Hessian at each step, without first trying an iterative method."""
    return solve_ns < 1e6 + 50 * pass_ns


def narrowing(violations: Any, is_narrow: bool) -> Any:
    """What a round divides each row's corner by.

    Narrow corners slow conjugate gradients, so there only the worst violators get them.
    """
    if is_narrow or not violations.any():
        return 5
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
    return min(12 * step_ns / pass_ns, MOST_DESCENT_PASSES)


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
