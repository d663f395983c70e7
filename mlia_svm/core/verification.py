"""Judge a model from its data and its answer alone, in plain NumPy."""

import numpy as np
from numpy.typing import ArrayLike

from mlia_svm.core.certificate import Certificate, Scores, certificate_of
from mlia_svm.core.checks import Array, finite_array
from mlia_svm.core.formulations import c_svc
from mlia_svm.core.kernels import Linear
from mlia_svm.core.model import Bias, Model
from mlia_svm.core.problem import GeneralProblem, check_problem
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.core.rounding import kernel_rounding, linear_rounding, sum_nearest


def certify(
    problem: GeneralProblem,
    solution: Model | ArrayLike,
    b: Bias | None = None,
    w: ArrayLike | None = None,
) -> Certificate:
    """Judge an answer in float64: `certify(problem, solution)` or `certify(problem, alpha, b)`.

    With the linear kernel, `w` gives the model's weights where they are kept beside alpha.
    """
    check_problem(problem, GeneralProblem)
    weights = None if w is None else _checked_weights(problem, w)
    if not isinstance(solution, Model):
        if b is None:
            raise ValueError(
                "call certify(problem, solution) or certify(problem, alpha, b)"
            )
        model = Model(problem, np.asarray(solution), b, _weights=weights)
    else:
        if w is None and _same_points(problem, solution.problem):
            weights = solution._weights
        b = solution.b if b is None else b
        model = Model(problem, solution.alpha, b, _weights=weights)
    return certificate_of(problem.dual, model.c, *bias_and_scores(model))


def _same_points(one: GeneralProblem, other: GeneralProblem) -> bool:
    return one is other or (
        one.kernel == other.kernel
        and np.array_equal(one.dual.C, other.dual.C)
        and np.array_equal(one.X, other.X)
    )


def _checked_weights(problem: GeneralProblem, w: ArrayLike) -> Array:
    weights, d = finite_array("w", w).ravel(), problem.X.shape[1]
    if not isinstance(problem.kernel, Linear) or len(weights) != d:
        raise ValueError(
            f"w needs the linear kernel, and one weight for each of {d} features"
        )
    return weights


def bias_and_scores(model: Model) -> tuple[Array, Scores]:
    """As `decision_function` computes them."""
    model = model.expanded or model
    X, points, c = model.problem.X, model.problem.dual.points, model.coefficients
    if isinstance(model.problem.kernel, Linear):
        w = model.w
        v, rounding = sum_nearest(model.centred_points, c, w), linear_rounding(X, w)
        return model.biases, Scores.of_weights((X @ w)[points], w, v, rounding[points])
    support, (values, rounding) = np.flatnonzero(c), np.zeros((2, len(c)))
    for rows, K in model.problem.score_blocks(X, support):
        values[rows], rounding[rows] = K @ c[support], kernel_rounding(K, c[support])
    return model.biases, Scores.of_kernel(model.c, values[points], rounding[points])


def certify_scores(dual: DualProblem, c: Array, values: Array) -> DualSolution:
    """With the final bias, from each variable's K @ c, which is taken to be exact."""
    b = dual.final_bias(c, dual.t - values)
    return DualSolution(c, b, certificate_of(dual, c, b, Scores.of_kernel(c, values)))


def certify_margins(
    alpha: Array, y: Array, C: float, m: Array, w_squared: float
) -> Certificate:
    """The certificate of margins and a |w|^2 that are taken to be exact."""
    scores = Scores(y * m, 0.0, w_squared / 2, w_squared / 2)
    return certificate_of(c_svc(y, C), alpha * y, np.zeros(1), scores)
