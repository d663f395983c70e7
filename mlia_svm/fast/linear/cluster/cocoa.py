"""CoCoA+ (Ma and others 2015), with Nesterov's momentum and restarts.

Each of k shards improves its own multipliers by dual coordinate descent. Its model of the dual has
k times the curvature, so that all the changes can safely be added up.
"""

import math
from collections.abc import Iterator

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.linear.cluster import tuning
from mlia_svm.fast.linear.cluster.shard import Shard
from mlia_svm.fast.linear.cluster.workers import Shards
from mlia_svm.fast.linear.coordinate_descent import DualCoordinateDescent
from mlia_svm.fast.linear.tuning import TIGHTER_BY, TRIES


def cocoa(
    shards: Shards, penalised: Array, tol: float, seed: int
) -> Iterator[tuple[Array, bool]]:
    """w after each round, and whether it is worth a certificate.

    A free bias moves as the multiplier of the constraint sum(c) = 0.
    """
    v = before = np.sum(shards.each(_begin, shards.count, seed), axis=0)
    bias, run, tries, history = np.zeros(len(v)), 0, TRIES, []
    for _ in range(tuning.COCOA_ROUNDS):
        momentum = run / (run + 3)
        ahead = v + momentum * (v - before) + bias
        parts = shards.each(_local_passes, ahead, momentum)
        sums, turns, violations = zip(*parts, strict=True)
        v, before = np.sum(sums, axis=0), v
        run = 0 if sum(turns) < 0 else run + 1
        is_settled = max(violations) <= tol / 2
        yield v + bias, is_settled
        bias += tuning.BIAS_STEP * (1 - penalised) * v
        if is_settled:
            tol, tries = tol / math.sqrt(TIGHTER_BY), tries - 1
        history.append(max(violations))
        earlier = min(history[: -tuning.COCOA_PATIENCE], default=math.inf)
        if not tries or min(history) > earlier / 2:
            return


class _Local:
    """In terms of k c, the local model is an ordinary dual with k times the box."""

    def __init__(self, shard: Shard, k: int, seed: int) -> None:
        losses, self.k = shard.losses, k
        losses = losses._replace(
            low=k * losses.low, high=k * losses.high, ridge=losses.ridge / k
        )
        random = np.random.SeedSequence(seed).generate_state(1, np.uint64)
        self.descent = DualCoordinateDescent(shard.data, losses, random)
        self.c_before = shard.c
        self.v = self.v_before = shard.design.weighted_sum(shard.c)


def _begin(shard: Shard, k: int, seed: int) -> Array:
    local = shard.method = _Local(shard, k, seed)
    return local.v


def _local_passes(
    shard: Shard, w: Array, momentum: float
) -> tuple[Array, float, float]:
    """From a point ahead of c, whose weights are w.

    It returns this shard's sum_i c_i x_i, a number that is negative if the momentum has
    overshot, and the largest KKT violation at the start.
    """
    local: _Local = shard.method
    descent, k, c, problem = local.descent, local.k, shard.c, shard.problem
    ahead = c + momentum * (c - local.c_before)
    v_ahead = local.v + momentum * (local.v - local.v_before)
    descent.restart_from(k * ahead, 0.0)
    descent.w += w - k * v_ahead
    descent.run(tuning.LOCAL_PASSES * len(c))
    # Dividing by k may round a multiplier off its bound.
    new = np.where(descent.c == descent.losses.low, problem.low, descent.c / k)
    new = np.where(descent.c == descent.losses.high, problem.high, new)
    v = shard.design.weighted_sum(new)
    turn = k * (v - v_ahead) @ (v - local.v)
    turn += ((new - ahead) * shard.losses.ridge) @ (new - c)
    shard.c, local.c_before, local.v, local.v_before = new, c, v, local.v
    violation = problem.violations(new, problem.t - shard.design.scores(w)).max()
    return v, float(turn), float(violation)
