"""Random SMO steps, and the working that the problems about them share."""

from collections.abc import Callable, Iterator
from itertools import permutations
from random import Random

from mlia_svm.core.steps import PairStep
from mlia_svm.course.sheets.citations import cite
from mlia_svm.course.sheets.latex import (
    bracket,
    equation,
    minus,
    plus,
    squared,
    stated,
    term,
    tex,
    times,
)
from mlia_svm.course.sheets.question import Part
from mlia_svm.course.sheets.topics.numbers import NAMES, tidy, tidy_products
from mlia_svm.course.sheets.topics.training_set import State, states
from mlia_svm.smo import curvature, errors, take_step

PAIRS = list(permutations(range(len(NAMES)), 2))
UNCLIPPED = r"\alpha_2^{\text{unc}}"


def steps(
    rng: Random, suits: Callable[[State, int, int], bool]
) -> Iterator[tuple[State, PairStep]]:
    """Steps that move and have tidy numbers, on working sets that suit, without end."""
    for state in states(rng):
        _, y, K, C, alpha, _, b = state
        # A curvature of 1 would hide the division by it.
        pairs = [
            (i, j)
            for i, j in rng.sample(PAIRS, len(PAIRS))
            if suits(state, i, j) and 1 < curvature(K[i, i], K[i, j], K[j, j]) <= 20
        ]
        if not pairs:
            continue
        E = errors(K, y, alpha, b)
        for i, j in pairs:
            if E[i] and E[j] and tidy(E[i], E[j], E[i] - E[j]):
                step = take_step(K, y, C, alpha, b, E, i, j)
                if step.moved and tidy(step.new_alpha1, step.new_alpha2):
                    yield state, step


def with_labels(equal: bool) -> Callable[[State, int, int], bool]:
    return lambda state, i, j: (state.y[i] == state.y[j]) == equal


def has_tidy_working(step: PairStep) -> bool:
    """Whether the unconstrained maximum and both terms of the gain are tidy."""
    delta2 = step.new_alpha2 - step.alpha2
    slope = step.E1 - step.E2
    return tidy(step.unclipped, slope / step.eta, delta2) and tidy_products(
        step.gain, slope * delta2, delta2**2, step.eta * delta2**2 / 2
    )


def working_set(step: PairStep) -> str:
    first, second = NAMES[step.i], NAMES[step.j]
    return (
        f"The working set is $({first}, {second})$, "
        f"so point 1 is ${first}$ and point 2 is ${second}$."
    )


def kernel_values(state: State, step: PairStep) -> dict[str, int]:
    K, i, j = state.K, step.i, step.j
    return {"K_{11}": K[i, i], "K_{12}": K[i, j], "K_{22}": K[j, j]}


def new_multipliers(step: PairStep) -> str:
    return stated({r"\alpha_1'": step.new_alpha1, r"\alpha_2'": step.new_alpha2})


def curvature_working(state: State, step: PairStep) -> list[str]:
    x = {1: state.X[step.i], 2: state.X[step.j]}
    values = kernel_values(state, step)
    K11, K12, K22 = values.values()
    dot_products = [
        equation(symbol, rf"x_{a} \cdot x_{b}", times(x[a], x[b]), values[symbol])
        for symbol, (a, b) in zip(values, [(1, 1), (1, 2), (2, 2)], strict=True)
    ]
    numbers = f"{plus(K11, K22)} - {times(2, K12)}"
    return [
        f"The kernel values are dot products, and {cite('eq-curvature')} gives the curvature:",
        *dot_products,
        equation(r"\eta", "K_{11} + K_{22} - 2 K_{12}", numbers, step.eta),
    ]


def unclipped_working(state: State, step: PairStep) -> list[str]:
    formula = r"\alpha_2 + \frac{y_2 (E_1 - E_2)}{\eta}"
    numbers = rf"{tex(step.alpha2)} + \frac{{{_slope(state, step)}}}{{{step.eta}}}"
    return [
        f"By {cite('eq-unclipped')}:",
        equation(UNCLIPPED, formula, numbers, step.unclipped),
    ]


def alpha1_working(state: State, step: PairStep) -> list[str]:
    labels = times(state.y[step.i], state.y[step.j])
    change = bracket(minus(step.alpha2, step.new_alpha2))
    return [
        f"The first multiplier keeps the equality constraint, by {cite('eq-recover-alpha1')}:",
        equation(
            r"\alpha_1'",
            r"\alpha_1 + y_1 y_2 (\alpha_2 - \alpha_2')",
            rf"{tex(step.alpha1)} + {labels} \cdot {change}",
            step.new_alpha1,
        ),
    ]


def change_equation(point: int, old: float, new: float) -> str:
    formula = rf"\alpha_{point}' - \alpha_{point}"
    return equation(rf"\delta_{point}", formula, minus(new, old), new - old)


def gain_part(state: State, step: PairStep) -> Part:
    delta2 = step.new_alpha2 - step.alpha2
    linear = rf"{_slope(state, step)} \cdot {term(delta2)}"
    quadratic = rf"\frac{{1}}{{2}} \cdot {step.eta} \cdot {squared(delta2)}"
    working = [
        f"By {cite('eq-gain')}, with the change that was made:",
        change_equation(2, step.alpha2, step.new_alpha2),
        equation(
            r"\text{gain}",
            r"y_2 (E_1 - E_2) \delta_2 - \frac{1}{2} \eta \delta_2^2",
            f"{linear} - {quadratic}",
            step.gain,
        ),
    ]
    task = "Find the gain, which is the increase in the dual objective."
    return Part(task, 2, working, stated({r"\text{gain}": step.gain}))


def _slope(state: State, step: PairStep) -> str:
    return rf"{term(state.y[step.j])} \cdot {bracket(minus(step.E1, step.E2))}"
