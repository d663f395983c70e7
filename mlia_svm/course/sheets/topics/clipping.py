"""The feasible segment, and a step that may be clipped to it (chapter 6)."""

from random import Random
from typing import NamedTuple

from mlia_svm.core.steps import PairStep
from mlia_svm.course.sheets.citations import cite
from mlia_svm.course.sheets.latex import (
    bracket,
    equation,
    listing,
    minus,
    plus,
    stated,
    tex,
)
from mlia_svm.course.sheets.question import Part, Question, Topic
from mlia_svm.course.sheets.topics import pair
from mlia_svm.course.sheets.topics.training_set import State, introduction, points_table

VERDICTS = {
    "L": "lies below $L$, so the step is clipped at $L$",
    "H": "lies above $H$, so the step is clipped at $H$",
    None: "lies between $L$ and $H$, so the step is not clipped",
}


class Case(NamedTuple):
    equal_labels: bool
    end: str | None  # where the step is clipped


def draw(rng: Random, case: Case) -> Question:
    state, step = next(
        (state, step)
        for state, step in pair.steps(rng, pair.with_labels(case.equal_labels))
        if _ends_at(step, case.end)
        # Otherwise, clipping to [0, C] would earn the marks too.
        and (step.L > 0 or state.C > step.H)
        and pair.has_tidy_working(step)
    )
    errors = stated({"E_1": step.E1, "E_2": step.E2})
    statement = [
        f"{introduction(state)} Take one step of SMO from the multipliers in the table. "
        f"{pair.working_set(step)} Their errors $E_i = f(x_i) - y_i$ are {errors}.",
        points_table(state.X, state.y, {r"\alpha_i": state.alpha}),
    ]
    maximum = Part(
        rf"Find the curvature $\eta$ and the unconstrained maximum ${pair.UNCLIPPED}$.",
        3,
        [*pair.curvature_working(state, step), *pair.unclipped_working(state, step)],
        stated({r"\eta": step.eta, pair.UNCLIPPED: step.unclipped}),
    )
    parts = [maximum, _segment(state, step), _move(state, step, case.end)]
    return Question("Clipping", statement, [*parts, pair.gain_part(state, step)])


def _ends_at(step: PairStep, end: str | None) -> bool:
    if end is None:
        return step.L < step.new_alpha2 < step.H
    return step.clipped and step.new_alpha2 == (step.L if end == "L" else step.H)


def _segment(state: State, step: PairStep) -> Part:
    alpha1, alpha2, C = step.alpha1, step.alpha2, tex(state.C)
    if state.y[step.i] == state.y[step.j]:
        reason = "The labels are equal, so the sum of the multipliers is fixed."
        low = r"\alpha_1 + \alpha_2 - C", f"{plus(alpha1, alpha2)} - {C}"
        high = r"\alpha_1 + \alpha_2", plus(alpha1, alpha2)
    else:
        reason = "The labels differ, so the difference of the multipliers is fixed."
        low = r"\alpha_2 - \alpha_1", minus(alpha2, alpha1)
        high = r"C + \alpha_2 - \alpha_1", f"{C} + {minus(alpha2, alpha1)}"
    return Part(
        r"Find $L$ and $H$, the lowest and the highest feasible value of $\alpha_2'$.",
        3,
        [
            f"{reason} By {cite('eq-clip-bounds')}:",
            equation(
                "L", rf"\max(0, {low[0]})", r"\max" + bracket(f"0, {low[1]}"), step.L
            ),
            equation(
                "H",
                rf"\min(C, {high[0]})",
                r"\min" + bracket(f"{C}, {high[1]}"),
                step.H,
            ),
        ],
        stated({"L": step.L, "H": step.H}),
    )


def _move(state: State, step: PairStep, end: str | None) -> Part:
    raised = r"\max" + bracket(listing([step.unclipped, step.L]))
    return Part(
        r"Find the new multipliers $\alpha_1'$ and $\alpha_2'$.",
        2,
        [
            f"The unconstrained maximum {VERDICTS[end]}. By {cite('eq-clip')}:",
            equation(
                r"\alpha_2'",
                rf"\min(\max({pair.UNCLIPPED}, L), H)",
                r"\min" + bracket(f"{raised}, {tex(step.H)}"),
                step.new_alpha2,
            ),
            *pair.alpha1_working(state, step),
        ],
        pair.new_multipliers(step),
    )


CLIPPED = [Case(equal, end) for equal in (True, False) for end in "LH"]
TOPIC = Topic([CLIPPED, CLIPPED, [Case(True, None), Case(False, None)]], draw)
