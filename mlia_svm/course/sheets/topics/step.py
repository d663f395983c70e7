"""A step of SMO that stays inside the box (chapter 5)."""

from random import Random

from mlia_svm.core.steps import PairStep
from mlia_svm.course.sheets.citations import cite
from mlia_svm.course.sheets.latex import equation, stated, term, times
from mlia_svm.course.sheets.question import Part, Question, Topic
from mlia_svm.course.sheets.topics import pair
from mlia_svm.course.sheets.topics.training_set import (
    State,
    introduction,
    points_table,
    weight_working,
)


def draw(rng: Random, equal_labels: bool) -> Question:
    state, step = next(
        (state, step)
        for state, step in pair.steps(rng, pair.with_labels(equal_labels))
        if step.L < step.new_alpha2 < step.H and pair.has_tidy_working(step)
    )
    statement = [
        f"{introduction(state)} Take one step of SMO from the multipliers in the table. "
        + pair.working_set(step),
        points_table(state.X, state.y, {r"\alpha_i": state.alpha}),
    ]
    curvature = Part(
        r"Find the curvature $\eta$.",
        2,
        pair.curvature_working(state, step),
        stated({r"\eta": step.eta}),
    )
    parts = [_errors(state, step), curvature, _move(state, step)]
    return Question("A step of SMO", statement, [*parts, pair.gain_part(state, step)])


def _errors(state: State, step: PairStep) -> Part:
    working = [*weight_working(state), f"By {cite('eq-error')}:"]
    for n, row, error in (1, step.i, step.E1), (2, step.j, step.E2):
        score = f"{times(state.w, state.X[row])} + {term(state.b)}"
        formula = rf"w \cdot x_{n} + b - y_{n}"
        numbers = f"{score} - {term(state.y[row])}"
        working.append(equation(f"E_{n}", formula, numbers, error))
    return Part(
        "Find $w$, and the errors $E_1$ and $E_2$, where $E_i = f(x_i) - y_i$.",
        3,
        working,
        stated({"w": state.w, "E_1": step.E1, "E_2": step.E2}),
    )


def _move(state: State, step: PairStep) -> Part:
    return Part(
        r"Find the new multipliers $\alpha_1'$ and $\alpha_2'$, "
        "and check that they need no clipping.",
        3,
        [
            *pair.unclipped_working(state, step),
            r"Take this as $\alpha_2'$.",
            *pair.alpha1_working(state, step),
            f"Both lie between 0 and {stated({'C': state.C})}, so nothing is clipped.",
        ],
        pair.new_multipliers(step),
    )


TOPIC = Topic([(True, False)], draw)
