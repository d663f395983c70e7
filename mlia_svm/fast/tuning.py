"""The cost model, and every threshold that trades one cost for another.

Costs are in rough nanoseconds on one core. They are counted and never timed, so every run on the
same data takes the same path. Nothing here can make a certificate pass, but a limit or a budget
can end a fit short of `tol`. The linear machines have theirs in `linear/tuning.py`.
"""

import math

from mlia_svm.core.checks import Array

# Kernel values.
CALLED_VALUE_NS = 20.0  # from a kernel function in Python
HELD_VALUE_NS = 0.5  # from a Gram matrix that we hold
CACHE_FROM_NS = 4.0  # a cheaper value is computed again and not stored
LINEAR_CACHE_FROM_NS = 40.0  # higher, since linear scores need no rows
FEWEST_CACHED_ROWS = 64
MIRROR_FROM_NS = (
    2.0  # a cheaper value is computed again and not copied across the diagonal
)
MIRRORED_PARTS = 8  # of a symmetric product, each with sums of its own
CALL_NS = 2e8  # the longest compiled call, after which Python can see a Ctrl-C
THREAD_NS = 1e5  # less work does not repay the hand-over


# gamma |x|^2, above which the RBF kernel subtracts before it squares: slow, but it keeps digits.
CAREFUL_RBF_FROM = 1e4


def tile_value_ns(non_zeros_per_row: float, scalar: bool) -> float:
    """`scalar` says that the kernel's function is applied to one value at a time."""
    return 0.5 + non_zeros_per_row / 30 + 10 * scalar


def rows_at_once(non_zeros_per_row: float, row_ns: float) -> int:
    """They stay in the processor's cache while all tiles pass. It is a whole number of tiles."""
    return 192 * int(
        1 + min(1e6 / (1 + non_zeros_per_row), CALL_NS / (1 + row_ns)) / 192
    )


# Prediction.
DENSE_UP_TO_ENTRIES = 50_000  # so few are centred before SciPy has begun on sparse ones
TERM_NS = 0.03  # a coefficient times a kernel value, in a tile


def are_few(
    points: int, entries: int, vectors: int, classes: int, value_ns: float
) -> bool:
    """Whether points are scored sooner one by one than in tiles, which they may not fill.

    They are then made dense, with so many `entries` in all.
    """
    one_by_one = entries + points * vectors * (2 + 4 * value_ns + classes / 5)
    in_tiles = 4e4 + max(points, 32) * vectors * (value_ns + classes * TERM_NS)
    return points == 1 or one_by_one < in_tiles


def dense_above(rows: int) -> float:
    """The share of non-zeros. Skipping two thirds of the entries repays only a large conversion."""
    return 0.35 if rows > 3000 else 0.25


# Decomposition.
# Of the active variables; a smaller cut does not repay the copying.
SHRINK_TO_SHARE = 0.85
SINGLE_FROM_POINTS = 600  # fewer do not repay a copy in float32
# Of the largest violation. A working set that brings more float32 error is solved again in
# float64, as are all later ones. Where more has built up, the gradient is computed afresh.
NOISE_SHARE, DRIFT_SHARE = 0.05, 0.25

# SMO mends a start of up to so many times its best multiple sooner than it starts cold.
WORST_START_MULTIPLE = 1000


def step_limit(variables: int) -> int:
    """In pair steps, where the user sets none."""
    return 2_000_000 + 2000 * variables


def working_set_step_limit(size: int) -> int:
    return 20 * max(size, 512)


def working_set_size(
    variables: int,
    active: int,
    free: int,
    moved: int,
    value_ns: float,
    megabytes: float,
) -> int:
    """Room for the free variables, and a block that costs no more than the rest of an iteration.

    `moved` is how many variables the last working set changed.
    """
    balanced = math.sqrt(1e6 / value_ns + moved * active / 2)
    most = min(
        2048, 150 * math.sqrt(megabytes)
    )  # a block takes under half as much as the cache
    room = max(256, min(2 * free, 1024), min(1.5 * free, most))
    size = int(max(room, min(variables / 8, balanced, 1024)))
    return active if active <= 1.5 * size or active**2 * value_ns < 5e5 else size


def settled_below(
    violation: float, is_whole: bool, variables: int, needed: float
) -> float:
    """The violation at which a working set is left. A whole one keeps no other variable waiting.

    Digits beyond those `needed` come almost free in a small problem, and are dear in a large one.
    """
    share = 0.04 if is_whole else 0.2
    enough = min(violation / 2, 1.5 * needed) if variables > 500 else 0
    return max(share * violation, enough)


def extremes(size: int, is_first: bool) -> int:
    """How many of a working set are the worst of I_up, and as many those of I_low."""
    return size // (2 if is_first else 6)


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


def active_set_ns(
    n: int, support: int, free: int, violators: int, value_ns: float
) -> float:
    steps = 50 + 2 * free + violators  # it brings in one variable at a time
    fresh_scores = 2 * support * n * value_ns
    return fresh_scores + steps * (
        2e5 + n * (20 + free / 6 + 10 * value_ns) + free**2 / 4
    )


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


# Stacks of small problems, on a table of kernel values.
STACK_ENTRIES = 2**16  # variables that are posed and judged at a time
GROUP_ROWS = 1024  # of the classes whose values with another group's make one table
ON_DEMAND_PROBLEM_NS = 1e5  # Python's overhead, where no table gives the scores
STACK_ROUNDS = 6
RECENTRE_AT_SHARE = 0.02  # of the violation when the bias was last taken off
# With fewer it saves no time, and an example by hand would lose its exact answer.
FLOAT32_ABOVE_ENTRIES = 500
FLOAT32_TERMS = 1e5  # the largest term of a score, in units, that float32 can work with


def table_ns(rows: int, computed: float, value_ns: float) -> float:
    """`computed` of its values are new, and all are written."""
    return computed * value_ns + 1.3 * rows**2


def one_by_one_ns(sizes: Array, value_ns: float) -> float:
    """Python's overhead in `solve_dual`, and the rows of a usual share of support vectors."""
    return 8e5 * len(sizes) + float(sizes @ sizes) * (0.3 * value_ns + 0.3)


def on_demand_ns(sizes: Array, features: int, value_ns: float) -> float:
    """As `one_by_one_ns`, with little Python. But large problems miss shrinking and threads."""
    if sizes.max() * features > 2e6:  # the tiles would leave the processor's cache
        return math.inf
    rows = float(sizes**2 @ (0.25 * value_ns + sizes / 6000))
    return rows + float(ON_DEMAND_PROBLEM_NS * len(sizes) + sizes.sum() * features)


def pair_step_ns(size: int) -> float:
    return 50 + size / 3


def most_blocks(size: int) -> int:
    """Each thread has its own, and all together may take about 100 MB."""
    return 1 + 25_000_000 // size**2


def stack_step_limit(size: int) -> int:
    """A problem that needs more has use for shrinking, or for an exact method."""
    return int(5e6 / pair_step_ns(size)) + min(10 * size, 4000 + size)


def first_aim(entries: int, is_regression: bool, is_guess: bool) -> float:
    """The violation to reach, as a share of tol in the first unit, which may prove too coarse.

    With few entries, more steps cost less than another round.
    """
    if is_guess:
        return 0.1 if entries > 2000 else 0.01
    return (0.5 if entries > 2000 else 0.25) * (0.3 if is_regression else 1)
