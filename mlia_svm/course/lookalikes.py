"""Exercises with a known formula, whose causes are the known wrong formulas."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mlia_svm.course.exercise import Case, Cause, Clue, Exercise, Shape
from mlia_svm.course.symptoms import Cases, Diagnosis, Judge

Function = Callable[..., Any]


def flat(answer: Any) -> np.ndarray:
    parts = answer if isinstance(answer, tuple) else [answer]
    return np.concatenate([np.ravel(np.asarray(part, dtype=float)) for part in parts])


def same(one: Any, other: Any, rounding: float = 1e-9) -> bool:
    """Equal but for rounding."""
    a, b = flat(one), flat(other)
    return a.shape == b.shape and np.allclose(a, b, rtol=rounding, atol=rounding)


class Lookalike:
    """The symptom of a wrong formula: the same answer, wherever that formula gives one."""

    def __init__(self, wrong: Function) -> None:
        self.wrong = wrong

    def __call__(self, case: Case, answer: Any) -> bool | None:
        try:
            theirs = self.wrong(*case.values())
        except (ArithmeticError, ValueError):
            return None
        defined = theirs is not None and np.isfinite(flat(theirs)).all()
        return same(theirs, answer) if defined else None


def formula(
    name: str,
    task: str,
    section: str,
    cases: Cases,
    right: Function,
    suspects: Mapping[Cause, Function] | None = None,
    judge: Judge | None = None,
    describe: Callable[[Case, Any], Clue | None] = lambda case, answer: None,
    **fields: Any,
) -> Exercise:
    """An exercise whose answers must equal those of `right`, or else satisfy `judge`.

    The first four arguments, and any `fields`, are those of `Exercise`. `suspects` maps
    a `Cause` to a wrong function. A student's function that agrees with it gets that cause.
    """

    def shape(case: Case) -> Shape:
        answer = right(*case.values())
        if isinstance(answer, tuple):
            return [np.shape(part) for part in answer]
        return np.shape(answer)

    def compare(case: Case, answer: Any) -> str | None:
        if same(answer, right(*case.values())):
            return None
        return "That is not the right value. Work this input out by hand."

    judge = judge or compare
    symptoms = {cause: Lookalike(wrong) for cause, wrong in (suspects or {}).items()}
    diagnose = Diagnosis(cases, judge, symptoms, describe)
    return Exercise(name, task, section, cases, shape, judge, diagnose, **fields)
