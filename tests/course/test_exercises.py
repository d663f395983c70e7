"""Right answers pass however they are written, and wrong ones get the right name."""

import inspect
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlia_svm import core, incas, pegasos, smo
from mlia_svm.course import EXERCISES, diagnose, exercises
from mlia_svm.course.assignments import TASKS
from mlia_svm.course.lookalikes import Lookalike
from mlia_svm.course.watchdog import within
from tests.book.chapters import ROOT
from tests.course.assignment_notebooks import headings
from tests.course.student_code import (
    RIGHT,
    TUTORIAL_MISTAKES,
    pegasos_as_in_the_paper,
    tutorial_smo,
)
from tools.book.notebook import heading_anchor

IN_THE_PACKAGE = {
    name: getattr(module, name)
    for module in (core, smo, incas, pegasos)
    for name in module.__all__
    if name in EXERCISES and name != "kernel_pegasos"
}


def findings(exercise):
    return getattr(exercise.diagnose, "symptoms", {})


def suspects(exercise):
    return {
        c: s.wrong for c, s in findings(exercise).items() if isinstance(s, Lookalike)
    }


@pytest.mark.parametrize("name, answer", RIGHT)
@pytest.mark.parametrize("seed", [0, 1])
def test_differently_written_right_answers_pass(name, answer, seed):
    assert (report := diagnose(name, answer, seed, banned=["mlia_svm"])), report


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(IN_THE_PACKAGE)), st.integers(0, 2**40))
def test_the_packages_own_formulas_pass_for_any_seed(name, seed):
    assert (report := diagnose(name, IN_THE_PACKAGE[name], seed)), report


def test_the_packages_kernel_pegasos_passes():
    def counts(K, y, lam, rows):
        problem = core.Problem(K, y, 1 / (lam * len(y)), core.Precomputed())
        steps = pegasos.kernel_pegasos(problem, rows)
        violated = [step[1] for step in steps if step.margin < 1]
        return np.bincount(violated, minlength=len(y))

    assert diagnose("kernel_pegasos", counts)


@pytest.mark.parametrize("number", TUTORIAL_MISTAKES)
def test_a_mistake_is_named_from_the_answers_of_a_strangers_whole_smo(number):
    report = diagnose("smo", tutorial_smo(*TUTORIAL_MISTAKES[number]), seed=number)
    assert not report and report.mistake == number, report


def test_a_wrong_H_that_stays_in_the_box_is_named():
    clipped_at_L_last = (
        "min(H, max(L, aj + slope / eta))",
        "max(L, min(H, aj + slope / eta))",
    )
    solver = tutorial_smo(*TUTORIAL_MISTAKES[2], *clipped_at_L_last)
    assert diagnose("smo", solver).mistake == 2


def test_stopping_after_random_sweeps_with_no_change_is_described():
    impatient = tutorial_smo("random.sample(range(n), n)", "random.sample(range(n), 2)")
    assert "sweeps with no change" in diagnose("smo", impatient).advice


@pytest.mark.parametrize("name", [n for n in EXERCISES if suspects(EXERCISES[n])])
def test_every_known_wrong_formula_fails_under_its_own_name(name, monkeypatch):
    # One time limit for a whole check: its thousands of calls would each start a thread.
    monkeypatch.setattr("mlia_svm.course.calling.within", lambda seconds, call: call())
    for cause, wrong in suspects(EXERCISES[name]).items():
        report = within(60, diagnose, name, wrong)
        if report.kind == "wrong":
            assert report.cause == cause, (cause, report)
        else:  # it first met an input on which that formula divides by zero
            assert cause.mistake and report.mistake == cause.mistake, (cause, report)


@pytest.mark.parametrize(
    "old, new, words",
    [
        ("eta * y[i] * X[i]", "eta * X[i]", "label is missing"),
        ("eta * y[i] * X[i]", "y[i] * X[i] / t", "Is lam in the step size"),
        ("randint(len(y))", "randint(len(y) - 1)", "every row"),
        ("X[i] < 1", "X[i] <= 0", "only misclassified"),
        ("(1 - eta * lam) * w", "w", "no weight decay"),
    ],
)
def test_a_mistake_is_named_from_the_answers_of_a_strangers_pegasos(old, new, words):
    source, names = inspect.getsource(pegasos_as_in_the_paper), {"np": np}
    unprojected = source.replace("max(1, np.sqrt(lam * w @ w))", "1")
    exec(unprojected.replace(old, new), names)
    report = diagnose("pegasos", names["pegasos_as_in_the_paper"])
    assert words in f"{report.cause} {report.advice}", report


def test_an_unknown_mistake_is_not_given_a_name():
    report = diagnose("curvature", lambda K11, K12, K22: 3 * K11 - K12)
    assert report.kind == "wrong" and report.cause is None


def test_two_mistakes_at_once_are_described():
    def both(a1, a2, y1, y2, C):
        if y1 == y2:
            return max(0, a1 + a2 - C), min(C, a2 - a1)
        return max(0, a1 - a2), min(C, C + a1 - a2)

    report = diagnose("clip_bounds", both)
    assert report.cause is None and "labels are" in report.clue.words


@pytest.mark.parametrize(
    "partner, words",
    [
        (lambda i, n, rng: rng.integers(n), "its own partner"),
        (lambda i, n, rng: rng.choice([j for j in range(1, n) if j != i]), "row 0"),
        (lambda i, n, rng: rng.choice([j for j in range(n - 1) if j != i]), "last row"),
        (lambda i, n, rng: rng.choice([j for j in range(n + 1) if j != i]), "n - 1"),
    ],
)
def test_an_unfair_partner_is_named(partner, words):
    assert words in diagnose("random_partner", partner).cause.words


@pytest.mark.parametrize("name", EXERCISES)
def test_no_exercise_passes_an_answer_of_zeros(name):
    def zeros(*arguments):
        names = next(iter(EXERCISES[name].cases(np.random.default_rng(0))))
        shape = EXERCISES[name].shape(dict(zip(names, arguments, strict=True)))
        return (
            list(map(np.zeros, shape)) if isinstance(shape, list) else np.zeros(shape)
        )

    assert diagnose(name, zeros).kind == "wrong"


@pytest.mark.parametrize("name", EXERCISES)
def test_the_task_names_the_arguments_and_the_seed_changes_the_inputs(name):
    exercise = EXERCISES[name]
    one, other = (list(exercise.cases(np.random.default_rng(s))) for s in (0, 1))
    assert exercise.task.startswith(f"{name}({', '.join(one[0])})")
    assert repr(one) != repr(other)


def test_every_link_leads_to_a_heading():
    every = [*EXERCISES.values(), *TASKS.values()]
    items = [*every, *(finding for exercise in every for finding in findings(exercise))]
    links = {item.section for item in items if item.section}
    for _, module in inspect.getmembers(exercises, inspect.ismodule):
        links |= set(re.findall(r'"(\w+\.ipynb#.*?)"', inspect.getsource(module)))
    for link in links:
        notebook, _, anchor = link.partition("#")
        assert anchor in map(heading_anchor, headings(notebook)), link


def test_the_manual_lists_every_exercise():
    page = (ROOT / "docs" / "checks.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| \d.*", page, re.M)
    assert sorted(re.findall(r"`(\w+)`", "".join(rows))) == sorted(EXERCISES)
