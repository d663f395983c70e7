"""The problems for a whole SMO, and what can be read from an answer to one."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mlia_svm import smo
from mlia_svm.core import RBF, Certificate, kkt_violation, scores, squared_norm
from mlia_svm.core.checks import Array
from mlia_svm.core.verification import certify_margins
from mlia_svm.course.exercise import Case
from mlia_svm.course.exercises.smo_step import two_points
from mlia_svm.course.exercises.wrong_steps import ZERO_ETA

TOL = 1e-4
# Far above what TOL leaves, so that the way in which a solver uses TOL does not matter.
GAP = 1e-2
VIOLATION = 0.02  # a pair's violation of this size is no matter of tolerance
SHORT = 0.0025  # of a multiplier
Answer = tuple[Array, float]


def problem(X: Any, y: Any, C: float, gamma: float = 0) -> Case:
    X = np.array(X, float).reshape(len(y), -1)
    K = RBF(gamma)(X, X) if gamma else X @ X.T
    return {"K": K, "y": np.array(y, float), "C": float(C), "tol": TOL}


def scattered(rng: np.random.Generator, n: int) -> Case:
    y = rng.permutation(np.resize([1, -1], n))
    X = rng.normal(size=(n, 2)) + 0.7 * y[:, None]
    return problem(X, y, rng.choice([0.1, 1, 3]), rng.choice([0, 0.5]))


def crowded(rng: np.random.Generator, n: int) -> Case:
    """Few places, so that points coincide, errors tie and steps end exactly on bounds."""
    y = rng.permutation([1, -1, *rng.choice([1, -1], n - 2)])
    X = rng.integers(-2, 3, (n, rng.integers(1, 3))) / rng.choice([1, 1, 2])
    return problem(X, y, rng.choice([1 / 16, 0.25, 0.5, 1, 2]))


PAIR, TWINS = (two_points(distance) | {"tol": TOL} for distance in (2, 0))
# Its steps are so short that a solver may leave them out, but not half of one.
TINY_STEPS = problem([0, 200, 300, 500, 600, 700], [-1, -1, 1, -1, 1, 1], 2e-5)
TRIPLES = [
    problem([0, 1, 2], [-1, -1, 1], 1),
    problem([0, 1, 2], [-1, -1, 1], 0.25),
    problem([1, 0, 2], [-1, -1, 1], 0.25),
    problem([1, 2, 0], [-1, -1, 1], 0.25),
    problem([0, 1, 2], [-1, 1, -1], 1),
    problem([[1, 0, 0], [0, 1, 0], [0, 2, 2**0.5]], [-1, 1, 1], 0.25),  # Keerthi's
]


def cases(rng: np.random.Generator) -> Iterator[Case]:
    yield from [PAIR, TWINS, *TRIPLES]
    yield problem([0, 2, 2, 4], [-1, -1, 1, 1], 1)
    # In a large problem, other pairs make up for one that a slip has blocked.
    for n in sorted([3, 4, 4, 5, 5, 6] * 10):
        yield from [crowded(rng, n), crowded(rng, n), scattered(rng, n)]
    yield TINY_STEPS
    yield from (scattered(rng, n) for n in (8, 8, 8, 8, 12, 12))
    # Labels that say nothing make long runs, in which a small error can grow.
    for _ in range(4):
        yield problem(rng.normal(size=(12, 4)), np.resize([1, -1], 12), 2)
    yield from (scattered(rng, n) for n in (20, 40))


def curvatures(case: Case) -> Array:
    """eta for each pair of different rows."""
    K, (i, j) = case["K"], np.triu_indices(len(case["y"]), 1)
    return smo.curvature(K[i, i], K[i, j], K[j, j])


def has_twins(case: Case) -> bool:
    return bool(curvatures(case).min() <= ZERO_ETA)


def proof(case: Case, alpha: Array, b: float) -> Certificate:
    K, y = case["K"], case["y"]
    m = y * scores(K, y, alpha, b)
    return certify_margins(alpha, y, case["C"], m, squared_norm(K, y, alpha))


def judge(case: Case, answer: Answer) -> str | None:
    (alpha, b), y, C = answer, case["y"], case["C"]
    certificate = proof(case, alpha, b)
    if not certificate.feasible:
        if alpha.min() < -1e-9 * C or alpha.max() > (1 + 1e-9) * C:
            return "A multiplier is outside the box."
        return (
            f"The equality constraint fails: the sum of alpha * y is {alpha @ y:.6g}."
        )
    if certificate.relative_gap <= GAP or case is TINY_STEPS:
        return None
    if leaves_only_short_steps(case, alpha, b):
        return None
    return (
        f"It is not optimal. P is {certificate.primal:.4g} and D is "
        f"{certificate.dual:.4g}, a gap of {certificate.relative_gap:.0%}."
    )


def leaves_only_short_steps(case: Case, alpha: Array, b: float) -> bool:
    """Where C is large, these leave a gap. Platt's paper and most tutorials skip them."""
    K, y, C, alpha = case["K"], case["y"], case["C"], snapped(case, alpha)
    b_i, rise = signed_gradients(case, alpha), np.where(y > 0, C - alpha, alpha)
    room = np.minimum.outer(rise, C - rise)
    violation = (b_i[:, None] - b_i) * (room > 0)
    eta = smo.curvature(K.diagonal()[:, None], K, K.diagonal())
    steps = np.minimum(room, violation / np.maximum(eta, ZERO_ETA))
    short = steps <= SHORT * np.maximum.outer(alpha, alpha) + 1e-5
    worst = kkt_violation(alpha, 1 + y * (b - b_i), C).max()
    return (
        short | (violation <= 20 * TOL)
    ).all() and worst <= violation.max() + 10 * TOL


def signed_gradients(case: Case, alpha: Array) -> Array:
    return smo.signed_gradient(0, smo.errors(case["K"], case["y"], alpha, 0))


def snapped(case: Case, alpha: Array) -> Array:
    """alpha, with what misses a bound by rounding error put on it."""
    C = case["C"]
    return np.where(alpha < 1e-9 * C, 0, np.where(alpha > C - 1e-9 * C, C, alpha))


def free_rows(case: Case, alpha: Array) -> Array:
    return np.flatnonzero(snapped(case, alpha) % case["C"])


def is_feasible(case: Case, alpha: Array) -> bool:
    return proof(case, alpha, 0).feasible


def is_optimal(case: Case, alpha: Array) -> bool:
    """Whether these multipliers would pass with the best b."""
    if not is_feasible(case, alpha):
        return False
    b_i, y = signed_gradients(case, alpha), case["y"]
    return not judge(
        case, (alpha, smo.final_bias(b_i, y, snapped(case, alpha), case["C"]))
    )


def violating_pairs(case: Case, alpha: Array) -> list[list[int]]:
    """Rows (i in I_up, j in I_low): the pairs that the solver left, although they can gain."""
    b_i, state = (
        signed_gradients(case, alpha),
        (case["y"], snapped(case, alpha), case["C"]),
    )
    able = np.outer(smo.in_up(*state), smo.in_low(*state))
    return np.argwhere(able & (b_i[:, None] - b_i > VIOLATION)).tolist()
