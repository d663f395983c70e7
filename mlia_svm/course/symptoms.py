"""Name a cause only if the function behaves that way on every input that is tried.

A symptom is a test of one answer, such as "this would be right if every point had the
same C". Many slips share a symptom on one input, but few do on all of them.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlia_svm.course.exercise import Attempt, Case, Cause, Clue, Finding

Cases = Callable[[np.random.Generator], Iterable[Case]]
Judge = Callable[[Case, Any], str | None]
# True or false of an answer. None if that input says nothing either way.
Symptom = Callable[[Case, Any], Any]


def refutes(symptom: Symptom, case: Case, answer: Any) -> bool:
    shown = symptom(case, answer)
    return shown is not None and not shown


@dataclass(frozen=True)
class Diagnosis:
    """The first of the findings whose symptom no answer refutes.

    A cause must fit every answer, the right ones too. A clue says what the wrong
    answers have in common. If none is left, `describe` looks at the one that is shown.
    """

    cases: Cases
    judge: Judge
    symptoms: Mapping[Any, Symptom] = field(default_factory=dict)
    describe: Callable[[Case, Any], Clue | None] = lambda case, answer: None

    def __call__(self, attempt: Attempt, case: Case, answer: Any) -> Finding:
        with np.errstate(all="ignore"):
            left = [f for f, shows in self.symptoms.items() if shows(case, answer)]
            answered = []
            for other in self.cases(np.random.default_rng(0)) if left else ():
                answered.append((result := attempt(other)) is not None)
                if result is not None:
                    left = [f for f in left if self.fits(f, other, result)]
                if not left:
                    break
        # A function that mostly gives no answer has refuted little.
        return (
            left[0] if left and np.mean(answered) > 0.5 else self.describe(case, answer)
        )

    def fits(self, finding: Cause | Clue, case: Case, answer: Any) -> bool:
        if not refutes(self.symptoms[finding], case, answer):
            return True
        return isinstance(finding, Clue) and not self.judge(case, answer)


def right_if(judge: Judge, **changes: Callable[[Case], Any]) -> Symptom:
    """The answer would be right if these arguments had other values."""
    return lambda case, answer: (
        not judge(case | {name: new(case) for name, new in changes.items()}, answer)
    )


def right_after(judge: Judge, repair: Callable[[Case, Any], Any]) -> Symptom:
    """The answer would be right after this repair."""
    return lambda case, answer: not judge(case, repair(case, answer))
