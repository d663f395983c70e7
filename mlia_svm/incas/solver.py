"""INCAS, the incremental active-set method (chapter 11), as a solver of a whole problem."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from mlia_svm.core.centring import uncentred
from mlia_svm.core.checks import step_limit
from mlia_svm.core.model import Model, as_bias, no_bias
from mlia_svm.core.problem import GeneralProblem
from mlia_svm.core.steps import Answer, Run, SetStep, starting_dual
from mlia_svm.core.verification import certify
from mlia_svm.incas.active_set import ActiveSet
from mlia_svm.incas.starts import nearest_pair, rough_lines

ADVICE = ("a larger tol if the gap is already as small as rounding allows",)
STARTS = {"nearest_pair": nearest_pair, "rough_lines": rough_lines}
EXACT = 1e-10  # a certificate this good is not worth polishing


def incas(
    problem: GeneralProblem,
    tol: float,
    rng: np.random.Generator,
    start: Any = "nearest_pair",
    max_steps: int | None = None,
) -> Run:
    """Yield steps to the exact optimum. `start` is a name, multipliers or a model."""
    X, kernel = problem.points_and_kernel()
    state = ActiveSet(X - problem.origin, problem.dual, kernel)

    def steps() -> Iterator[SetStep]:
        if isinstance(start, str):
            yield from cold_start(state, problem, start, rng)
        else:
            yield warm_start(state, problem, start)
        yield from state.settle()
        yield from polish(state, problem, tol)

    limit, count = step_limit(len(problem.dual), max_steps), 0
    for step in islice(steps(), limit):
        count += 1
        if np.any(problem.origin):
            w = np.bincount(state.points, state.alpha * state.y) @ state.X
            step = step._replace(new_b=as_bias(uncentred(state.b, problem.origin, w)))
        yield step
    b = Model.with_final_bias(problem, state.alpha).b
    advice = ADVICE if count < limit else ("a larger max_steps",)
    return Answer(state.alpha, b, state.kernel_evaluations, advice)


def cold_start(
    state: ActiveSet, problem: GeneralProblem, name: str, rng: np.random.Generator
) -> Iterator[SetStep]:
    """The named starts pick points by their labels, so only classification uses them."""
    if name not in STARTS:
        raise ValueError(
            f"unknown start {name!r}; choose from {list(STARTS)}, or pass multipliers"
        )
    if not problem.is_classification:
        state.restart_from(problem.y * problem.start)
        return
    first, *others = STARTS[name](state, rng)
    state.join(first, state.kernel_row(first))
    for k in others:
        if state.S and state.violations()[k] > 0:
            yield from state.bring_in(k)


def warm_start(state: ActiveSet, problem: GeneralProblem, start: Any) -> SetStep:
    """Take over given multipliers. S starts empty, and the free points join in turn."""
    alpha, dual = start.alpha if isinstance(start, Model) else start, problem.dual
    model = Model(problem, alpha, no_bias(problem))
    proof = certify(problem, model)
    if not proof.feasible:
        totals, sums = (
            " and ".join(f"{value:g}" for value in values)
            for values in (dual.totals, np.bincount(dual.group, model.c))
        )
        most = "its own bound" if np.ptp(dual.C) else f"{dual.C[0]:g}"
        raise ValueError(
            f"the start must have 0 <= alpha <= {most} and sum(alpha * y) = {totals}"
            f"{' by group' * (len(dual.totals) > 1)}, but its alphas run from "
            f"{model.alpha.min():g} to {model.alpha.max():g} and that sum is {sums}"
        )
    state.restart_from(model.c)
    rows = np.flatnonzero(state.alpha != problem.start)
    new = tuple(state.alpha[rows].tolist())
    return SetStep(
        "warm start",
        None,
        tuple(rows.tolist()),
        new,
        None,
        (),
        (),
        as_bias(state.b),
        proof.dual - starting_dual(problem),
        state.kernel_evaluations,
    )


def polish(state: ActiveSet, problem: GeneralProblem, tol: float) -> Iterator[SetStep]:
    """If rounding has left a gap, correct S from fresh errors and settle again."""
    for _ in range(3):
        proof = certify(problem, Model.with_final_bias(problem, state.alpha))
        if proof.meets(min(tol, EXACT)):
            return
        yield from state.correct()
        yield from state.settle()
