"""The certificate of a model, from those of the shards: each term of the gap is a sum over rows."""

import math

import numpy as np

from mlia_svm.core.certificate import Certificate, Scores, certificate_of
from mlia_svm.core.checks import Array
from mlia_svm.core.qp import FEASIBILITY
from mlia_svm.core.rounding import offset_rounding, sum_rounding
from mlia_svm.fast.linear.cluster.shard import Shard
from mlia_svm.fast.linear.cluster.workers import Shards
from mlia_svm.fast.linear.data import _products


def certificate(shards: Shards, w: Array, penalised: Array, n: int) -> Certificate:
    """Of w, and of the multipliers that the shards hold."""
    is_free, shift, size = not penalised.all(), 0.0, 0.0
    if is_free:
        excess, size, room = np.sum(shards.each(_balance), axis=0)
        shift = excess / room if 1e-13 * size < abs(excess) < room else 0.0
    penalty = float(penalised @ w**2) / 2
    # A shard's rounding is a share of its own objective, which is 0 if it has no loss and w is 0.
    # So each is lent a part of sum |c| / 2, which the optimum is no less than.
    lent = max(float(size) / 2 - penalty, 0.0)
    parts = shards.each(_judged, w, shift, (penalty + lent) / shards.count)
    proofs, *sums = zip(*parts, strict=True)
    v, v_sizes = np.sum(sums, axis=1)
    feasible = all(proof.feasible for proof in proofs)
    feasible &= bool(not is_free or abs(v[-1]) <= FEASIBILITY * v_sizes[-1])
    # For a huge feature, v = sum_i c_i x_i is nothing but rounding error.
    v = np.where(np.abs(v - w) <= sum_rounding(4 * v_sizes, n), w, v)
    whole = Scores.of_weights(np.zeros(0), penalised * w, penalised * v)
    primal = sum(proof.primal for proof in proofs) - lent
    dual = sum(proof.dual for proof in proofs) - whole.conjugate
    gap = sum(proof.gap for proof in proofs) + whole.mismatch
    return Certificate(
        primal=primal,
        dual=dual if feasible else -math.inf,
        gap=gap if feasible else math.inf,
        kkt_violation=float(np.max([proof.kkt_violation for proof in proofs])),
        feasible=feasible,
        rounding=max(proof.rounding for proof in proofs) * (1 + lent / (primal or 1)),
        scale=primal,
    )


def _room(shard: Shard) -> Array:
    """The free variables share what sum(c) is off by, so that none of them reaches a bound."""
    return np.minimum(shard.c - shard.problem.low, shard.problem.high - shard.c)


def _balance(shard: Shard) -> tuple[float, float, float]:
    return shard.c.sum(), np.abs(shard.c).sum(), _room(shard).sum()


def _judged(
    shard: Shard, w: Array, shift: float, penalty: float
) -> tuple[Certificate, Array, Array]:
    """With its share of the penalty, and none of the terms in v. It returns its part of v too."""
    data, c = shard.data, shard.c - shift * _room(shard)
    (values, sizes), (v, v_sizes) = np.zeros((2, data.n)), np.zeros((2, data.d))
    _products(data.rows, w, c, values, sizes, v, v_sizes)
    rounding = sum_rounding(sizes, data.X.size // data.n + 1)
    if (centre := data.frame.centre) is not None:
        rounding += offset_rounding(centre, w[: len(centre)])
    scores = Scores(values, rounding, penalty, 0.0)
    return certificate_of(shard.problem, c, np.zeros(0), scores), v, v_sizes
