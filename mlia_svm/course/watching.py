"""Watch the variables of a running function, to see the steps that lie behind its answer."""

import builtins
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.course.exercise import Attempt, Case

LIBRARIES = sys.stdlib_module_names | {"numpy", "scipy", "sklearn", "numba"}
NUMBERS = {int, float, np.int64, np.float64}


class SeenEnough(BaseException):
    """Not an Exception, so that it passes through the student's code."""


@dataclass
class Run:
    """One call. `answer` is None if it failed or was cut short.

    `vectors` has the successive values of each variable that holds a number for each
    point. `numbers` has the single numbers, in the order in which they first appeared.
    """

    case: Case
    answer: Any = None
    vectors: dict[Any, list[Array]] = field(default_factory=dict)
    numbers: dict[float, None] = field(default_factory=dict)
    latest: dict[Any, Any] = field(default_factory=dict)

    def note(self, owner: Any, variables: dict[str, Any], depth: int = 1) -> None:
        n = len(self.case["y"])
        for name, value in variables.items():
            if isinstance(value, float):
                self.numbers[value] = None
            elif isinstance(value, np.ndarray):
                if value.size == n and value.dtype.kind in "if":
                    self.note_vector((owner, name), value, value.tobytes())
            elif isinstance(value, list):
                if len(value) == n and NUMBERS.issuperset(map(type, value)):
                    self.note_vector((owner, name), value, value.copy())
            elif depth and not (callable(value) or isinstance(value, ModuleType)):
                inside = (
                    value if type(value) is dict else getattr(value, "__dict__", {})
                )
                self.note(type(value), inside, depth - 1)

    def note_vector(self, key: Any, value: Any, snapshot: Any) -> None:
        if self.latest.get(key) != snapshot:
            self.latest[key] = snapshot
            self.vectors.setdefault(key, []).append(np.array(value, float).ravel())


def is_students(frame: FrameType) -> bool:
    module = str(frame.f_globals.get("__name__"))
    return module != __name__ and module.partition(".")[0] not in LIBRARIES


def watch(attempt: Attempt, case: Case, lines: int, noting: bool = True) -> Run:
    """Run the function for at most so many lines, so that an endless loop costs no wait."""
    run = Run(case)

    def on_line(frame: FrameType, event: str, _: Any) -> Any:
        nonlocal lines
        lines -= 1
        if lines < 0:
            raise SeenEnough
        if noting:
            run.note(frame.f_code, frame.f_locals)
        return on_line

    def on_call(frame: FrameType, event: str, _: Any) -> Any:
        if noting and frame.f_code.co_name == "clip":  # NumPy's, or anyone's
            run.note(frame.f_code, frame.f_locals)
        inside = frame.f_code.co_name.endswith(("comp>", "<genexpr>"))
        return on_line if is_students(frame) and not inside else None

    def traced(function: Callable[..., Any], *arguments: Any) -> Any:
        before = sys.gettrace()
        with noting_comparisons(run.numbers) if noting else nullcontext():
            sys.settrace(on_call)
            try:
                return function(*arguments)
            finally:
                sys.settrace(before)

    with suppress(SeenEnough):
        run.answer = attempt(case, traced)
    return run


@contextmanager
def noting_comparisons(numbers: dict[float, None]) -> Iterator[None]:
    """Note what min and max are given. A value that is clipped at once is in no variable."""
    originals = {"min": min, "max": max}

    def noting(choose: Callable[..., Any]) -> Callable[..., Any]:
        def chooser(*values: Any, **options: Any) -> Any:
            numbers.update((x, None) for x in values if isinstance(x, float))
            return choose(*values, **options)

        return chooser

    vars(builtins).update({name: noting(f) for name, f in originals.items()})
    try:
        yield
    finally:
        vars(builtins).update(originals)
