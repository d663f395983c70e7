"""The SMO step when each multiplier has its own upper bound, as with weights."""

from mlia_svm.core.checks import Array
from mlia_svm.core.steps import PairStep
from mlia_svm.smo.bias import bias_b1, bias_b2, choose_bias
from mlia_svm.smo.pair import (
    best_end,
    clip,
    curvature,
    gain,
    recover_alpha1,
    unclipped_alpha2,
)
from mlia_svm.smo.step import tidy_pair


def weighted_bounds(
    alpha1: float, alpha2: float, y1: int, y2: int, C1: float, C2: float
) -> tuple[float, float]:
    """`clip_bounds` for a rectangle: alpha1 stays in [0, C1], and alpha2 in [0, C2]."""
    if y1 == y2:
        return max(0, alpha1 + alpha2 - C1), min(C2, alpha1 + alpha2)
    return max(0, alpha2 - alpha1), min(C2, C1 + alpha2 - alpha1)


def weighted_step(
    K: Array, y: Array, C: Array, alpha: Array, b: float, E: Array
) -> PairStep:
    """`take_step` on arrays that hold just the pair. With equal bounds it is the same step."""
    (alpha1, alpha2), (y1, y2), (E1, E2) = alpha.tolist(), y.tolist(), E.tolist()
    ((K11, K12), (_, K22)), (C1, C2) = K.tolist(), C.tolist()

    eta = curvature(K11, K12, K22)
    L, H = weighted_bounds(alpha1, alpha2, y1, y2, C1, C2)
    if eta > 0:
        unclipped = unclipped_alpha2(alpha2, y2, E1, E2, eta)
        new2 = clip(unclipped, L, H)
    else:
        unclipped, new2 = None, best_end(alpha2, y2, E1, E2, eta, L, H)
    move = alpha1, alpha2, recover_alpha1(alpha1, alpha2, new2, y1, y2), new2
    new1, new2 = tidy_pair(*move, C1)[0], tidy_pair(*move, C2)[1]

    deltas = new1 - alpha1, new2 - alpha2
    b1 = bias_b1(b, E1, y1, y2, *deltas, K11, K12)
    b2 = bias_b2(b, E2, y1, y2, *deltas, K12, K22)
    new_b = choose_bias(b1, b2, new1 / C1, new2 / C2, 1) if deltas[1] else b

    before, line = (alpha1, alpha2, b, E1, E2), (eta, unclipped, L, H)
    rise = gain(deltas[1], y2, E1, E2, eta)
    return PairStep(0, 1, *before, *line, new1, new2, b1, b2, new_b, rise)
