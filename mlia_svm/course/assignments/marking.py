"""The call in each test cell: which inputs it draws, and what the answer may not call."""

import os
import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from mlia_svm.course.assignments import (
    active_sets,
    laplacian,
    margins,
    pegasos,
    project,
    quantiles,
    smo,
)
from mlia_svm.course.checking import check, look_up
from mlia_svm.course.exercise import Exercise
from mlia_svm.course.exercises import EXERCISES

TASKS = {
    task.name: task
    for module in (margins, smo, active_sets, pegasos, project, quantiles, laplacian)
    for task in module.TASKS
}

# A gradebook stores its test cells, so an id that was ever released must still be read.
FIRST_EDITION_IDS = {
    "widest_street": "widest_band",
    "pair_step, to the peak": "pair_step, unclipped",
    "pair_step, to a wall": "pair_step, clipped",
    "pair_step, with no peak": "pair_step, duplicates",
    "kernel_pulls": "kernel_coefficients",
    "spam_filter, price 1": "spam_filter, ham cost 1",
    "spam_filter, price 20": "spam_filter, ham cost 20",
}

SEED_VARIABLE = "MLIA_SVM_HIDDEN_SEED"
BANNED = ("mlia_svm", "sklearn", "scipy.optimize", "scipy.stats", "cvxopt", "cvxpy")


def check_task(
    name: str | Exercise,
    function: Callable[..., Any],
    hidden: bool = False,
    banned: Sequence[str] | None = None,
) -> None:
    """`check` a function under exam rules.

    `name` is that of an assignment's task or of one of the book's exercises, or else an
    `Exercise` of your own. With `hidden`, the inputs come from the course's secret seed.
    The function may not call the `banned` packages: by default this one, scikit-learn
    and the other solvers.
    """
    __tracebackhide__ = True
    if banned is None:
        # The project's filter is the one task that asks for the use of a library.
        banned = () if str(name).startswith("spam_filter") else BANNED
    task = stored_task(name) if isinstance(name, str) else name
    check(task, function, hidden_seed() if hidden else 0, banned)


def stored_task(name: str) -> Exercise:
    """The task with this id, which reports under the names in the student's notebook."""
    if name not in FIRST_EDITION_IDS:
        return look_up(name, EXERCISES | TASKS)
    task = TASKS[FIRST_EDITION_IDS[name]]
    function, arguments = name.partition(",")[0], task.task.partition("(")[2]
    return replace(task, name=name, task=f"{function}({arguments}")


def hidden_seed() -> int:
    """The grader's seed. Outside a course it is random, so it is never one to aim at."""
    return int(os.environ.get(SEED_VARIABLE) or secrets.randbits(63))
