"""What an exercise is: inputs to try, a judge of the answers, and a way to name the cause."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

# The arguments of one call, in order. They are passed by position.
Case = dict[str, Any]
# () for a number and (n,) for a vector. A list of these stands for several results.
Shape = tuple[int, ...] | list[tuple[int, ...]]
# Runs the student's function on a case. It gives None if no usable answer came back.
# With a second argument, the call that is made is `through(function, *arguments)`.
Attempt = Callable[..., Any]


class Cause(NamedTuple):
    """A cause in words, its number in the catalogue, and a section to read."""

    words: str
    mistake: int | None = None
    section: str | None = None


class Clue(NamedTuple):
    """What was seen, where that proves no cause. Then what to try, and a section to read."""

    words: str
    advice: str = ""
    section: str | None = None


Finding = Cause | Clue | None


def try_next(names: str) -> str:
    """Advice to run the checks of these smaller exercises."""
    first, *others = names.split()
    then = f", and then {', '.join(map(repr, others))}" if others else ""
    return f"run check({first!r}, ...){then}."


def no_cause(attempt: Attempt, case: Case, answer: Any = None) -> Finding:
    return None


def nothing_special(case: Case) -> Cause | None:
    return None


@dataclass(frozen=True)
class Exercise:
    """A function to write.

    `task` gives the signature and what to return. `section` says what to read: a link
    into the book, your own words, or "".
    `cases(rng)` yields inputs, smallest first. `judge(case, answer)` says what is wrong
    with an answer, or gives None. It sees only finite floats of the right `shape`.
    `diagnose(attempt, case, answer)` looks for the cause of the first wrong answer.
    `advice` says what to try next if it finds none.
    `seconds` limits the processor time for one case. A random function is called
    `repeats` times on it, and the judge gets the array of its answers.
    `on_trouble(case)` names what is special in a case that gave an error, NaN or a time-out.
    That counts as the cause only if the function answers all the cases that are not special.
    If not, `diagnose_trouble(attempt, case)` looks for it.
    """

    name: str
    task: str
    section: str
    cases: Callable[[np.random.Generator], Iterable[Case]]
    shape: Callable[[Case], Shape]
    judge: Callable[[Case, Any], str | None]
    diagnose: Callable[[Attempt, Case, Any], Finding] = no_cause
    seconds: float = 3
    repeats: int = 1
    on_trouble: Callable[[Case], Cause | None] = nothing_special
    diagnose_trouble: Callable[[Attempt, Case], Finding] = no_cause
    advice: str = ""
