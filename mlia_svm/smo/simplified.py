"""Simplified SMO (chapter 8): sweep the points, and give each KKT violator a random partner."""

import numpy as np

from mlia_svm.core.checks import Array, positive_integer
from mlia_svm.core.dual import kkt_violation
from mlia_svm.core.problem import Problem
from mlia_svm.core.steps import Answer, Run
from mlia_svm.core.verification import certify
from mlia_svm.smo.bias import bias_interval, final_bias, signed_gradient
from mlia_svm.smo.pair import errors
from mlia_svm.smo.step import ROUNDING, take_step, updated_errors

REASON = "point 1 violates its KKT condition; point 2 was drawn at random"
ADVICE = "method='incas'", "a longer run (raise max_tries and leave patience unset)"


def random_partner(i: int, n: int, rng: np.random.Generator) -> int:
    """Any of the n rows but i, each as likely as the next."""
    return (i + int(rng.integers(1, n))) % n


def violators(
    y: Array, C: float, alpha: Array, E: Array, tolerance: float
) -> list[bool]:
    """Whether each point breaks its KKT condition by more than the tolerance."""
    m = 1 + y * E
    return (kkt_violation(alpha, m, C) > tolerance).tolist()


def simplified_smo(
    problem: Problem,
    tol: float,
    rng: np.random.Generator,
    max_tries: int | None = None,
    patience: int | None = None,
) -> Run:
    """Yield steps until the certificate meets `tol`.

    Give up after the sweep in which `max_tries` pairs have been tried or, if
    `patience` is set, after that many sweeps in a row in which nothing moved.
    """
    max_tries, patience = _limits(problem.n, max_tries, patience)
    K, y, C, n = problem.gram(), problem.y, problem.C, problem.n
    alpha, b, E = np.zeros(n), 0.0, -y
    tolerance, tries, last_move = max(tol, ROUNDING), 0, 0

    for sweep in range(1, max_tries + 1):
        violates = violators(y, C, alpha, E, tolerance)
        for i in range(n):
            if violates[i]:
                tries += 1
                step = take_step(K, y, C, alpha, b, E, i, random_partner(i, n, rng))
                if step.moved:
                    step.apply(alpha)
                    b, E, last_move = step.new_b, updated_errors(K, y, E, step), sweep
                    violates = violators(y, C, alpha, E, tolerance)
                    yield step._replace(
                        reason=REASON,
                        sweep=sweep,
                        tries=tries,
                        kernel_evaluations=K.size,
                    )

        m, M = bias_interval(signed_gradient(b, E), y, alpha, C)
        if (m - M) / 2 <= tolerance:
            E = errors(K, y, alpha, b)  # afresh, without the updates' rounding errors
            final_b = final_bias(signed_gradient(b, E), y, alpha, C)
            if certify(problem, alpha, final_b).meets(tol):
                break
            tolerance /= 10  # the violations are small, but the gap is not yet
        if tries >= max_tries or sweep - last_move >= patience or tolerance < ROUNDING:
            break

    return Answer(alpha, final_bias(signed_gradient(b, E), y, alpha, C), K.size, ADVICE)


def _limits(n: int, max_tries: int | None, patience: int | None) -> tuple[int, int]:
    if max_tries is None:
        max_tries = 200_000 + 3_000 * n  # a good partner is rarer among more points
    max_tries = positive_integer("max_tries", max_tries)
    if patience is None:
        return max_tries, max_tries
    return max_tries, positive_integer("patience", patience)
