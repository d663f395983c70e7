"""The costs and thresholds of training on a cluster, in the manner of `fast/tuning.py`."""

from mlia_svm.fast.linear.tuning import cholesky_ns

# Every shard sends its sums in every round, so small blocks are joined.
SHARD_ROWS, FEW_SHARDS = 100_000, 8

ROLL_CALL_SECONDS = 1  # of waiting for a round, between looks for a dead worker
MOST_LOSSES = 10  # of workers, in one fit

# CoCoA+. With Newton's steps, its rounds make under 1,000 iterations.
LOCAL_PASSES, COCOA_ROUNDS = 2, 500
COCOA_PATIENCE = 100  # it has stalled if these rounds do not halve the KKT violation
BIAS_COLUMN = 0.1  # the constant feature, as a share of a usual row's length
BIAS_STEP = 0.2  # of the method of multipliers, in each round

# Newton's method.
LINE_ROUNDS, LINE_POINTS = 12, 16  # a round of the line search tries this many lengths
SETTLED_SHARE = 0.1  # of tol, that the gradient may add to the gap


def shard_count(rows: int, blocks: int) -> int:
    """It does not depend on the workers, so neither does the model."""
    return min(blocks, max(FEW_SHARDS, rows // SHARD_ROWS))


def is_narrow(hessian_ns: float, pass_ns: float, d: int) -> bool:
    """Whether a shard should send its Hessian. Each product with it would cost a round."""
    sent_ns, round_ns = 10 * d**2, 3e6 + pass_ns
    return hessian_ns / 4 + sent_ns + cholesky_ns(d) < 50 * round_ns
