"""INCAS, the incremental active-set method (chapter 11), as a solver of a whole problem."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from mlia_svm.core.checks import Array, step_limit
from mlia_svm.core.formulations import c_svc
from mlia_svm.core.kernels import Kernel, Linear
from mlia_svm.core.model import Model
from mlia_svm.core.problem import Problem
from mlia_svm.core.steps import Answer, Run, SetStep
from mlia_svm.core.verification import certify
from mlia_svm.incas.active_set import ActiveSet
from mlia_svm.incas.starts import nearest_pair, rough_lines
from mlia_svm.smo.bias import final_bias, signed_gradient

ADVICE = ("a larger tol if the gap is already as small as rounding allows",)
STARTS = {"nearest_pair": nearest_pair, "rough_lines": rough_lines}
EXACT = 1e-10  # a certificate this good is not worth polishing


def incas(
    problem: Problem,
    tol: float,
    rng: np.random.Generator,
    start: Any = "nearest_pair",
    max_steps: int | None = None,
) -> Run:
    """Yield steps to the exact optimum. `start` is a name, multipliers or a model."""
    X, kernel = problem.points_and_kernel()
    origin = new_origin(X, kernel)
    state = ActiveSet(X - origin, c_svc(problem.y, problem.C), kernel)
    b_per_alpha = problem.y * (state.X @ origin)  # how moving the origin moved b

    def steps() -> Iterator[SetStep]:
        if isinstance(start, str):
            yield from cold_start(state, start, rng)
        else:
            yield warm_start(state, problem, start)
        yield from state.settle()
        yield from polish(state, problem, tol)

    limit, count = step_limit(problem.n, max_steps), 0
    for step in islice(steps(), limit):
        count += 1
        yield step._replace(new_b=step.new_b - float(state.alpha @ b_per_alpha))
    b = bias_for(problem, state.alpha)
    advice = ADVICE if count < limit else ("a larger max_steps",)
    return Answer(state.alpha, b, state.kernel_evaluations, advice)


def new_origin(X: Array, kernel: Kernel) -> Array:
    """With the linear kernel, centring keeps the multipliers and saves digits."""
    return np.median(X, axis=0) * isinstance(kernel, Linear)


def cold_start(
    state: ActiveSet, name: str, rng: np.random.Generator
) -> Iterator[SetStep]:
    if name not in STARTS:
        raise ValueError(
            f"unknown start {name!r}; choose from {list(STARTS)}, or pass multipliers"
        )
    first, *others = STARTS[name](state, rng)
    state.join(first, state.kernel_row(first))
    for k in others:
        if state.S and state.violations()[k] > 0:
            yield from state.bring_in(k)


def warm_start(state: ActiveSet, problem: Problem, start: Any) -> SetStep:
    """Take over given multipliers. S starts empty, and the free points join in turn."""
    alpha = Model(problem, start.alpha if isinstance(start, Model) else start, 0).alpha
    proof = certify(problem, alpha, 0)
    if not proof.feasible:
        raise ValueError(
            f"the start must have 0 <= alpha <= {problem.C:g} and sum(alpha * y) = 0, but its "
            f"alphas run from {alpha.min():g} to {alpha.max():g} and that sum is "
            f"{alpha @ problem.y:g}"
        )
    state.alpha = alpha.clip(0, problem.C)
    state.recompute_errors()
    state.centre_bias()
    rows = np.flatnonzero(state.alpha)
    new = tuple(state.alpha[rows].tolist())
    return SetStep(
        "warm start",
        None,
        tuple(rows.tolist()),
        new,
        None,
        (),
        (),
        state.b.item(),
        proof.dual,
        state.kernel_evaluations,
    )


def polish(state: ActiveSet, problem: Problem, tol: float) -> Iterator[SetStep]:
    """If rounding has left a gap, correct S from fresh errors and settle again."""
    for _ in range(3):
        proof = certify(problem, state.alpha, bias_for(problem, state.alpha))
        if proof.meets(min(tol, EXACT)):
            return
        yield from state.correct()
        yield from state.settle()


def bias_for(problem: Problem, alpha: Array) -> float:
    """The final bias, from decision values computed exactly as the model will."""
    E = Model(problem, alpha, 0).decision_function(problem.X) - problem.y
    return final_bias(signed_gradient(0, E), problem.y, alpha, problem.C)
