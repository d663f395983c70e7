"""The two objectives, the duality gap and each point's share of it (chapter 3)."""

from itertools import compress
from random import Random

from mlia_svm.core import (
    dual_objective,
    gap_shares,
    hinge,
    margins,
    primal_objective,
    squared_norm,
)
from mlia_svm.core.checks import Array
from mlia_svm.course.sheets.citations import cite
from mlia_svm.course.sheets.latex import (
    bracket,
    equation,
    minus,
    plus,
    set_of,
    squared,
    stated,
    term,
    tex,
    times,
)
from mlia_svm.course.sheets.question import Part, Question, Topic
from mlia_svm.course.sheets.topics.numbers import NAMES, tidy, tidy_products
from mlia_svm.course.sheets.topics.training_set import (
    State,
    introduction,
    points_table,
    states,
    weight_working,
)

NORM = r"\lVert w \rVert^2"


def draw(rng: Random, has_free: bool) -> Question:
    for state in states(rng):
        X, y, K, C, alpha, w, b = state
        if any(0 < a < C for a in alpha) != has_free:
            continue
        m = margins(X, y, w, b)
        if not (-2 <= min(m) < 1 < max(m) <= 4):
            continue
        shares, w_squared = gap_shares(alpha, m, C), squared_norm(K, y, alpha)
        # Two violators, and two points that meet their conditions.
        if sum(shares > 0) != 2:
            continue
        P, D = primal_objective(w_squared, m, C), dual_objective(K, y, alpha)
        terms = w_squared, w_squared / 2, P - w_squared / 2, *shares
        if tidy(*m) and tidy_products(P, D, P - D, *terms):
            break
    statement = [
        f"{introduction(state)} Its weight vector $w$ comes from the multipliers in the table.",
        points_table(X, y, {r"\alpha_i": alpha}),
    ]
    parts = [
        _weights(state),
        _margins(state, m),
        _objectives(state, m, P, D),
        _shares(state, m, shares),
    ]
    return Question("The duality gap", statement, parts)


def _weights(state: State) -> Part:
    products = " + ".join(map(times, state.alpha, state.y))
    return Part(
        "Check that the multipliers are feasible, and find $w$.",
        2,
        [
            f"Each lies between 0 and $C$, and the equality constraint of {cite('eq-dual')} holds:",
            equation(r"\sum_i \alpha_i y_i", products, state.alpha @ state.y),
            *weight_working(state),
        ],
        stated({"w": state.w}),
    )


def _margins(state: State, m: Array) -> Part:
    working = [f"By {cite('eq-functional-margin')}:"]
    for name, x, y, margin in zip(NAMES, state.X, state.y, m, strict=True):
        score = bracket(f"{times(state.w, x)} + {term(state.b)}")
        formula = rf"y_{name} (w \cdot x_{name} + b)"
        numbers = rf"{term(y)} \cdot {score}"
        working.append(equation(f"m_{name}", formula, numbers, margin))
    return Part(
        "Find the margin $m_i = y_i f(x_i)$ of each point.",
        2,
        working,
        stated({f"m_{name}": margin for name, margin in zip(NAMES, m, strict=True)}),
    )


def _objectives(state: State, m: Array, P: float, D: float) -> Part:
    w_squared, half = state.w @ state.w, r"\frac{1}{2}"
    regulariser = rf"{half} \cdot {tex(w_squared)}"
    losses = stated(
        {_hinge(name): loss for name, loss in zip(NAMES, hinge(m), strict=True)}
    )
    return Part(
        "Find the primal objective $P$, the dual objective $D$ and the duality gap.",
        4,
        [
            rf"By {cite('eq-hinge')}, ${_hinge('i')} = \max(0, 1 - m_i)$, so {losses}. "
            f"By {cite('eq-primal')} and {cite('eq-dual')}:",
            equation(NORM, " + ".join(map(squared, state.w)), w_squared),
            equation(
                "P",
                rf"{half} {NORM} + C \sum_i {_hinge('i')}",
                rf"{regulariser} + {tex(state.C)} \cdot {bracket(plus(*hinge(m)))}",
                P,
            ),
            equation(
                "D",
                rf"\sum_i \alpha_i - {half} {NORM}",
                f"{plus(*state.alpha)} - {regulariser}",
                D,
            ),
            equation("P - D", minus(P, D), P - D),
        ],
        stated({"P": P, "D": D, "P - D": P - D}),
    )


def _shares(state: State, m: Array, shares: Array) -> Part:
    working = [f"By {cite('eq-gap-shares')}:"]
    symbols = [rf"\text{{share}}_{name}" for name in NAMES]
    for i, (name, loss) in enumerate(zip(NAMES, hinge(m), strict=True)):
        formula = rf"C {_hinge(name)} - \alpha_{name} (1 - m_{name})"
        shortfall = rf"{tex(state.alpha[i])} \cdot {bracket(minus(1, m[i]))}"
        numbers = f"{times(state.C, loss)} - {shortfall}"
        working.append(equation(symbols[i], formula, numbers, shares[i]))
    violators = f"${set_of(compress(NAMES, shares > 0))}$"
    working += [
        f"The violators are the points with a positive share, {violators}. "
        "As a check, the shares add up to the gap:",
        equation("P - D", plus(*shares), shares.sum()),
    ]
    return Part(
        "Find each point's share of the gap. Which points violate their KKT conditions?",
        2,
        working,
        f"{stated(dict(zip(symbols, shares, strict=True)))}, violators {violators}",
    )


def _hinge(name: str) -> str:
    return rf"\operatorname{{hinge}}(m_{name})"


TOPIC = Topic([(True, False)], draw)
