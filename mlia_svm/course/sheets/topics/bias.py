"""The working bias after a step, and the final bias from all the points (chapter 7)."""

from itertools import compress
from random import Random
from typing import NamedTuple

from mlia_svm.core import weight_vector
from mlia_svm.core.checks import Array
from mlia_svm.core.steps import PairStep
from mlia_svm.course.sheets.citations import cite
from mlia_svm.course.sheets.latex import (
    bracket,
    equation,
    listing,
    minus,
    plus,
    set_of,
    stated,
    tex,
    times,
)
from mlia_svm.course.sheets.question import Part, Question, Topic
from mlia_svm.course.sheets.topics import pair
from mlia_svm.course.sheets.topics.numbers import NAMES, tidy
from mlia_svm.course.sheets.topics.training_set import State, introduction, points_table
from mlia_svm.smo import (
    bias_interval,
    errors,
    final_bias,
    in_low,
    in_up,
    signed_gradient,
)

UP, LOW = r"I_{\text{up}}", r"I_{\text{low}}"
HALF = r"\frac{1}{2}"


class Case(NamedTuple):
    free: tuple[bool, bool]  # points 1 and 2, after the step
    optimal: bool


def draw(rng: Random, case: Case) -> Question:
    def suits(state: State, i: int, j: int) -> bool:
        # A zero would hide a term of b1 and b2.
        if not state.K[i, j]:
            return False
        # A step seldom reaches the optimum if a point outside the pair is free.
        others = (a for row, a in enumerate(state.alpha) if row not in (i, j))
        return not case.optimal or all(a == 0 or a == state.C for a in others)

    steps = pair.steps(rng, suits)
    while True:
        state, step = next(steps)
        # Landing on a bound with no clipping makes b1 = b2, so the rule would not matter.
        if _free(state, step) != case.free or step.clipped == all(case.free):
            continue
        X, y, K, C, alpha, _, b = state
        step.apply(alpha := alpha.copy())
        b_i = signed_gradient(b, errors(K, y, alpha, b))
        m, M = bias_interval(b_i, y, alpha, C)
        if case.optimal != (m <= M):
            continue
        w = weight_vector(X, y, alpha)
        if all(w) and tidy(*w, *b_i, step.new_b, final_bias(b_i, y, alpha, C)):
            return _question(state, step, state._replace(alpha=alpha, w=w), b_i)


def _free(state: State, step: PairStep) -> tuple[bool, bool]:
    return 0 < step.new_alpha1 < state.C, 0 < step.new_alpha2 < state.C


def _question(state: State, step: PairStep, after: State, b_i: Array) -> Question:
    errors_before = stated({"E_1": step.E1, "E_2": step.E2})
    statement = [
        rf"{introduction(state)} A step of SMO changes its multipliers from $\alpha$ to "
        rf"$\alpha'$, and its weight vector to $w' = {tex(after.w)}$. "
        f"{pair.working_set(step)} Before the step, their errors $E_i = f(x_i) - y_i$ were "
        f"{errors_before}. Their kernel values are {stated(pair.kernel_values(state, step))}.",
        points_table(
            state.X, state.y, {r"\alpha_i": state.alpha, r"\alpha_i'": after.alpha}
        ),
    ]
    parts = [
        _pair_biases(state, step),
        _working_bias(state, step),
        _index_sets(after, step, b_i),
        _final_bias(after, b_i),
    ]
    return Question("The bias", statement, parts)


def _pair_biases(state: State, step: PairStep) -> Part:
    K11, K12, K22 = pair.kernel_values(state, step).values()
    first = state.y[step.i], step.new_alpha1 - step.alpha1
    second = state.y[step.j], step.new_alpha2 - step.alpha2
    return Part(
        "Find $b_1$ and $b_2$, the biases that give points 1 and 2 a margin of 1 after the step.",
        3,
        [
            f"By {cite('eq-b1-b2')}, with the old bias and the old errors:",
            pair.change_equation(1, step.alpha1, step.new_alpha1),
            pair.change_equation(2, step.alpha2, step.new_alpha2),
            equation(
                "b_1",
                r"b - E_1 - y_1 \delta_1 K_{11} - y_2 \delta_2 K_{12}",
                f"{minus(step.b, step.E1)} - {times(*first, K11)} - {times(*second, K12)}",
                step.b1,
            ),
            equation(
                "b_2",
                r"b - E_2 - y_1 \delta_1 K_{12} - y_2 \delta_2 K_{22}",
                f"{minus(step.b, step.E2)} - {times(*first, K12)} - {times(*second, K22)}",
                step.b2,
            ),
        ],
        stated({"b_1": step.b1, "b_2": step.b2}),
    )


def _working_bias(state: State, step: PairStep) -> Part:
    free1, free2 = _free(state, step)
    if free1 and free2:
        reason, sides = "Both points are free, and they agree", ["b_1", "b_2"]
    elif free1 or free2:
        point = 1 if free1 else 2
        reason, sides = f"Only point {point} is free, so it decides", [f"b_{point}"]
    else:
        reason = "Neither point is free, so take the midpoint"
        sides = [f"{HALF} (b_1 + b_2)", _midpoint(step.b1, step.b2)]
    return Part(
        "Which working bias $b'$ does Platt's rule choose, and why?",
        1,
        [
            f"After the step, {pair.new_multipliers(step)}. "
            f"{reason} (see {cite('prop-working-bias')}):",
            equation("b'", *sides, step.new_b),
        ],
        stated({"b'": step.new_b}),
    )


def _index_sets(after: State, step: PairStep, b_i: Array) -> Part:
    X, y, _, C, alpha, w, _ = after
    others = [i for i in range(len(y)) if i not in step.rows]
    symbols = [f"b_{name}" for name in NAMES]
    sets = {
        UP: set_of(compress(NAMES, in_up(y, alpha, C))),
        LOW: set_of(compress(NAMES, in_low(y, alpha, C))),
    }
    gradients = [
        equation(
            symbols[i],
            rf"y_{NAMES[i]} - w' \cdot x_{NAMES[i]}",
            f"{y[i]} - {times(w, X[i])}",
            b_i[i],
        )
        for i in others
    ]
    return Part(
        f"For the new multipliers, find the signed gradients ${symbols[others[0]]}$ and "
        f"${symbols[others[1]]}$, and the index sets ${UP}$ and ${LOW}$.",
        3,
        [
            f"In {cite('eq-signed-gradient')}, $b_i = b - E_i$, the bias cancels:",
            *gradients,
            rf"By {cite('eq-index-sets')}, a point is in ${UP}$ if $y_i \alpha_i'$ can go up "
            f"without leaving the box, and in ${LOW}$ if it can go down:",
            *(equation(symbol, members) for symbol, members in sets.items()),
        ],
        stated({symbols[i]: b_i[i] for i in others} | sets),
    )


def _final_bias(after: State, b_i: Array) -> Part:
    _, y, _, C, alpha, _, _ = after
    m, M = bias_interval(b_i, y, alpha, C)
    b = final_bias(b_i, y, alpha, C)
    up, low = b_i[in_up(y, alpha, C)], b_i[in_low(y, alpha, C)]
    lower, upper, final = r"m(\alpha')", r"M(\alpha')", r"b_{\text{final}}"
    relation, verdict = (r"\le", "optimal") if m <= M else (r"\gt", "not optimal")
    gradients = stated({f"b_{name}": v for name, v in zip(NAMES, b_i, strict=True)})
    return Part(
        f"Find the bounds ${lower}$ and ${upper}$ on the bias. Are the new multipliers optimal? "
        f"Find the final bias ${final}$ that a solver would return if it stopped here.",
        3,
        [
            f"The pair's signed gradients are $b_1$ and $b_2$, so {gradients}. "
            f"By {cite('eq-bias-bounds')}:",
            equation(lower, rf"\max_{{i \in {UP}}} b_i", _best(r"\max", up), m),
            equation(upper, rf"\min_{{i \in {LOW}}} b_i", _best(r"\min", low), M),
            f"So ${lower} {relation} {upper}$, and by {cite('eq-optimality')} the multipliers "
            f"are {verdict}. By {cite('eq-final-bias')}:",
            equation(final, f"{HALF} ({lower} + {upper})", _midpoint(m, M), b),
        ],
        f"{stated({lower: m, upper: M})}, {verdict}, {stated({final: b})}",
    )


def _best(operator: str, values: Array) -> str:
    return operator + bracket(listing(values)) if len(values) > 1 else tex(values[0])


def _midpoint(first: float, second: float) -> str:
    return rf"{HALF} \cdot {bracket(plus(first, second))}"


# An optimal case has both other points at a bound. By the equality constraint, it then
# cannot have just one of the pair free.
CLIPPED = [
    Case((True, False), False),
    Case((False, True), False),
    Case((False, False), False),
    Case((False, False), True),
]
# Here b1 = b2, which saves work. So these come later.
BOTH_FREE = [Case((True, True), True), Case((True, True), False)]
TOPIC = Topic([CLIPPED, CLIPPED, BOTH_FREE], draw)
