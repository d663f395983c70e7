"""Judge a model from its data and its answer alone, in plain NumPy."""

import numpy as np
from numpy.typing import ArrayLike

from mlia_svm.core.certificate import Certificate, Scores, certificate_of
from mlia_svm.core.checks import Array, finite_array
from mlia_svm.core.formulations import c_svc
from mlia_svm.core.kernels import Linear
from mlia_svm.core.model import Model
from mlia_svm.core.problem import Problem
from mlia_svm.core.rounding import kernel_rounding, linear_rounding, sum_nearest


def certify(
    problem: Problem,
    solution: Model | ArrayLike,
    b: float | None = None,
    w: ArrayLike | None = None,
) -> Certificate:
    """Judge an answer in float64: `certify(problem, solution)` or `certify(problem, alpha, b)`.

    With the linear kernel, `w` gives the model's weights where they are kept beside alpha.
    """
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
    dual = c_svc(problem.y, problem.C)
    return certificate_of(dual, model.alpha * problem.y, *bias_and_scores(model))


def _same_points(one: Problem, other: Problem) -> bool:
    return one is other or (
        (one.kernel, one.C) == (other.kernel, other.C)
        and np.array_equal(one.X, other.X)
    )


def _checked_weights(problem: Problem, w: ArrayLike) -> Array:
    weights, d = finite_array("w", w).ravel(), problem.X.shape[1]
    if not isinstance(problem.kernel, Linear) or len(weights) != d:
        raise ValueError(
            f"w needs the linear kernel, and one weight for each of {d} features"
        )
    return weights


def bias_and_scores(model: Model) -> tuple[Array, Scores]:
    """As `decision_function` computes them."""
    model = model.expanded or model
    X, b = model.problem.X, np.array([model.b])
    c, support = model.alpha * model.problem.y, model.support
    if isinstance(model.problem.kernel, Linear):
        w = model.w
        v = sum_nearest(X - model.origin, c, w)
        return b, Scores.of_weights(X @ w, w, v, linear_rounding(X, w))
    values, rounding = np.zeros((2, len(c)))
    for rows, K in model.problem.kernel_blocks(X, support):
        values[rows], rounding[rows] = K @ c[support], kernel_rounding(K, c[support])
    return b, Scores.of_kernel(c, values, rounding)


def certify_margins(
    alpha: Array, y: Array, C: float, m: Array, w_squared: float
) -> Certificate:
    """The certificate of margins and a |w|^2 that are taken to be exact."""
    scores = Scores(y * m, 0.0, w_squared / 2, w_squared / 2)
    return certificate_of(c_svc(y, C), alpha * y, np.zeros(1), scores)
