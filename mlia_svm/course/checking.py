"""Try a function on an exercise's inputs."""

import difflib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mlia_svm.core.checks import seeded
from mlia_svm.course.calling import Trouble, call
from mlia_svm.course.exercise import Attempt, Case, Exercise, Finding
from mlia_svm.course.exercises import EXERCISES
from mlia_svm.course.report import Report


class CheckFailed(AssertionError):
    """A function did not pass. The details are in `report`."""

    def __init__(self, report: Report) -> None:
        super().__init__(str(report))
        self.report = report

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows these lines in place of a traceback through the checker."""
        return str(self).splitlines()


def check(
    exercise: str | Exercise,
    function: Callable[..., Any],
    seed: int = 0,
    banned: Sequence[str] = (),
    stop: bool = True,
) -> None:
    """Print that the function passed, or raise `CheckFailed` with what was found.

    `seed` chooses the random inputs. The function fails if it calls into one of the
    `banned` packages, such as `["mlia_svm", "sklearn"]`. With `stop=False` a failure is
    only printed, so that "Run All" goes on past it.
    """
    __tracebackhide__ = True
    report = diagnose(exercise, function, seed, banned)
    if report or not stop:
        print(report)
    if report.kind not in ("passed", "unfinished"):
        offer_link(report)
    if stop and not report:
        raise CheckFailed(report)


def diagnose(
    exercise: str | Exercise,
    function: Callable[..., Any],
    seed: int = 0,
    banned: Sequence[str] = (),
) -> Report:
    """The same trial as `check`, returned as a `Report` whether it passes or not."""
    found = exercise if isinstance(exercise, Exercise) else look_up(exercise)
    if not callable(function):
        raise TypeError(
            f"pass the function itself, as in check({found.name!r}, my_function), "
            f"and not this {type(function).__name__}"
        )
    packages = [banned] if isinstance(banned, str) else banned
    timed_out = False

    def attempt(case: Case, through: Callable[..., Any] | None = None) -> Any:
        nonlocal timed_out
        called = partial(through, function) if through else function
        try:
            return None if timed_out else call(found, called, case, seed, ())
        except Trouble as trouble:
            timed_out = trouble.kind == "time-out"  # one wait is enough
            return None

    tried, cases = 0, iter(found.cases(seeded(seed)))
    for tried, case in enumerate(cases, 1):
        try:
            answer = call(found, function, case, seed, packages)
        except Trouble as trouble:
            kind, words = trouble.kind, trouble.words
            finding = behind(trouble, found, attempt, case, cases)
            return Report(
                found, tried, kind, words, case, None, finding, trouble.printed
            )
        if fault := found.judge(case, answer):
            finding = found.diagnose(attempt, case, answer)
            return Report(found, tried, "wrong", fault, case, answer, finding)
    if not tried:
        raise ValueError(f"the exercise {found.name!r} has no cases")
    return Report(found, tried)


def behind(
    trouble: Trouble,
    exercise: Exercise,
    attempt: Attempt,
    case: Case,
    later: Iterator[Case],
) -> Finding:
    """What is special in the case is the cause, if all the ordinary cases get an answer."""
    if not trouble.of_numbers:
        return None
    if cause := exercise.on_trouble(case):
        ordinary = (other for other in later if not exercise.on_trouble(other))
        slow = trouble.kind == "time-out"  # so try no more
        if not any(slow or attempt(other) is None for other in ordinary):
            return cause
    return exercise.diagnose_trouble(attempt, case)


def task(name: str) -> str:
    """What the function of an exercise takes, and what it must return."""
    return look_up(name).task


def look_up(name: str, known: Mapping[str, Exercise] = EXERCISES) -> Exercise:
    if not isinstance(name, str):
        raise TypeError("the exercise's name comes first: check('clip', my_function)")
    if name not in known:
        near = difflib.get_close_matches(name, known, 1)
        hint = f"Did you mean {near[0]!r}? " if near else ""
        raise ValueError(
            f"there is no exercise {name!r}. {hint}For a task of your own, pass "
            f"formula(...) or Exercise(...) in place of a name. The names: {', '.join(known)}"
        )
    return known[name]


def offer_link(report: Report) -> None:
    """A traceback cannot be clicked, so in a notebook beside the book show a link too."""
    ipython = sys.modules.get("IPython")
    beside_the_book = Path(report.section.partition("#")[0]).is_file()
    if ipython and ipython.get_ipython() and beside_the_book:
        link = f"[Open {report.section_name}]({quote(report.section, safe='#:?,')})"
        ipython.display.display({"text/markdown": link}, raw=True)
