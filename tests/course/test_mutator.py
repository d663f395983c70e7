"""The mutation tests can fail: they make real slips, and notice a weak or lying check."""

from dataclasses import replace
from itertools import islice

import pytest

from mlia_svm.course import EXERCISES
from mlia_svm.course.exercises.pair import OPPOSITE_ETA
from tests.course.mutation import formulas
from tests.course.mutation.measure import demand_the_truth
from tests.course.mutation.mutator import mutants
from tests.course.mutation.trial import subject


def test_each_kind_of_slip_is_made():
    source = "def f(a, i, j):\n    a[i] += 2\n    return min(a[i] - a[j], 0) < 1"
    made = "\n".join(mutant.source for mutant in mutants(source))
    for slip in [
        *("a[i] + a[j]", "a[j] - a[i]", "min(a[i], 0)", "max(a", "<= 1", "a[0]"),
        *("a[i] - a[i]", "min(0, a", "-= 2", "+= 3", "a[i] = 2", "pass"),
    ]:
        assert slip in made


def test_a_check_with_too_few_inputs_is_found_out(monkeypatch):
    clip = EXERCISES["clip"]
    weak = replace(clip, cases=lambda rng: islice(clip.cases(rng), 6))
    monkeypatch.setitem(EXERCISES, "clip", weak)
    with pytest.raises(AssertionError, match="wrong, but passed"):
        demand_the_truth([subject("clip", formulas.clip)], share=1)


def test_a_check_that_guesses_the_cause_is_found_out(monkeypatch):
    honest = EXERCISES["curvature"]

    def guess(attempt, case, answer):
        return OPPOSITE_ETA

    guess.symptoms = honest.diagnose.symptoms
    monkeypatch.setitem(EXERCISES, "curvature", replace(honest, diagnose=guess))
    with pytest.raises(AssertionError, match="opposite sign"):
        demand_the_truth([subject("curvature", formulas.curvature)], share=1)
