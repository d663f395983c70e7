"""Call a student's function once, and say in words what went wrong with the call."""

import contextlib
import copy
import inspect
import io
import random
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from types import FrameType
from typing import Any

import numpy as np

from mlia_svm.course.exercise import Case, Exercise, Shape
from mlia_svm.course.watchdog import TimeIsUp, within

KEPT_OUTPUT = 600  # characters
WATCHING_FACTOR = 3  # Python runs slower while its calls are watched
OWN_MACHINERY = (f"{__name__}.", f"{within.__module__}.")
MISTYPED = NameError, AttributeError, TypeError, LookupError


class Trouble(Exception):
    """The call gave no answer that could be judged.

    `of_numbers` says whether the values in the input could be to blame.
    """

    def __init__(
        self, kind: str, words: str, printed: str = "", of_numbers: bool = False
    ) -> None:
        super().__init__(words)
        self.kind, self.words, self.printed = kind, words, printed
        self.of_numbers = of_numbers


class Tail(io.TextIOBase):
    """Keeps the end of what is printed, so that printing in a loop cannot fill the memory."""

    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-KEPT_OUTPUT:]
        return len(text)


def call(
    exercise: Exercise,
    function: Callable[..., Any],
    case: Case,
    seed: int,
    banned: Sequence[str],
) -> Any:
    """The function's answer to one case, as floats of the exercise's shape."""
    given, output, borrowed = copy.deepcopy(case), Tail(), list[str]()
    seconds = exercise.seconds * (WATCHING_FACTOR if banned else 1)

    def repeat() -> list[Any]:
        return [function(*given.values()) for _ in range(exercise.repeats)]

    try:
        with contained(output, seed), watching(banned, borrowed):
            answers = within(seconds, repeat)
    except TimeIsUp as stop:
        words = (
            f"Time-out: it was still running after {seconds:g} seconds{place(stop)}. "
            "Look for a loop whose end never comes, such as one that counts a step "
            "that moved nothing as progress."
        )
        raise Trouble("time-out", words, output.text, of_numbers=True) from None
    except NotImplementedError:
        raise Trouble("unfinished", "not written yet.") from None
    except (Exception, SystemExit) as error:
        words, of_numbers = (
            explain(error, function, case),
            not isinstance(error, MISTYPED),
        )
        raise Trouble("exception", words, output.text, of_numbers) from None

    if borrowed:
        words = f"It calls {borrowed[0]}. The task is to write this yourself."
        raise Trouble("borrowed", words)
    if answers[0] is None or answers[0] is ...:
        words = "it returned nothing. Is it unfinished, or is a `return` missing?"
        raise Trouble("unfinished", words, output.text)
    for name, value in case.items():
        if differs(given[name], value):
            words = (
                f"It changed its argument {name}, which the caller still needs. "
                f"Work on {name}.copy(). On an array, += and *= change the original."
            )
            raise Trouble("changed argument", words, output.text)
    shape = exercise.shape(case)
    results = [as_floats(answer, shape) for answer in answers]
    return results[0] if exercise.repeats == 1 else np.array(results)


@contextlib.contextmanager
def contained(output: Tail, seed: int) -> Iterator[None]:
    """Catch output and warnings, and seed the global generators so that a failure repeats."""
    legacy = np.random.mtrand._rand
    python_state, numpy_state = random.getstate(), legacy.get_state()
    random.seed(seed)
    legacy.seed(seed % 2**32)
    try:
        with (
            contextlib.redirect_stdout(output),
            contextlib.redirect_stderr(output),
            warnings.catch_warnings(action="ignore"),
        ):
            yield
    finally:
        random.setstate(python_state)
        legacy.set_state(numpy_state)


@contextlib.contextmanager
def watching(banned: Sequence[str], borrowed: list[str]) -> Iterator[None]:
    """Note in `borrowed` the first call into a banned package, under whatever name."""
    if not banned:
        yield
        return
    prefixes = tuple(f"{package}." for package in banned)

    def note(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and not borrowed:
            name = f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"
            if name.startswith(prefixes) and not name.startswith(OWN_MACHINERY):
                borrowed.append(name.removesuffix(".<module>"))

    before, in_threads = sys.getprofile(), threading.getprofile()
    threading.setprofile(note)
    sys.setprofile(note)
    try:
        yield
    finally:
        sys.setprofile(before)
        threading.setprofile(in_threads)


def explain(error: BaseException, function: Callable[..., Any], case: Case) -> str:
    if isinstance(error, TypeError):
        try:
            inspect.signature(function).bind(*case.values())
        except TypeError:
            return f"It must take these arguments: {', '.join(case)}."
        except ValueError:  # a built-in with no signature
            pass
    return f"It raised {type(error).__name__}{place(error)}: {str(error)[:300]}"


def place(error: BaseException) -> str:
    """The last line that ran in the file of the student's function."""
    ours = __file__, within.__code__.co_filename
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if f.filename not in ours
    ]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f" at `{own[-1].line}`" if own and own[-1].line else ""


def differs(now: Any, before: Any) -> bool:
    if isinstance(before, np.ndarray):
        return not np.array_equal(now, before)
    if isinstance(before, list):
        return len(now) != len(before) or any(map(differs, now, before))
    return False


def as_floats(answer: Any, shape: Shape) -> Any:
    if not isinstance(shape, list):
        return one_as_floats(answer, shape, "The result")
    several = isinstance(answer, tuple | list) or np.ndim(answer) > 0
    count = len(answer) if several else 1
    if count != len(shape):
        raise Trouble("shape", f"It must return {len(shape)} results, not {count}.")
    return tuple(
        one_as_floats(part, wanted, f"Result {k}")
        for k, (part, wanted) in enumerate(zip(answer, shape, strict=True), 1)
    )


def one_as_floats(answer: Any, shape: tuple[int, ...], subject: str) -> Any:
    wanted = f"an array of shape {shape}" if shape else "one number"
    try:
        if answer is None or isinstance(answer, str) or np.iscomplexobj(answer):
            raise TypeError
        values = np.array(answer, dtype=float)
    except (TypeError, ValueError, OverflowError):
        words = f"{subject} must be {wanted}, not this {type(answer).__name__}."
        raise Trouble("shape", words) from None
    if values.shape != shape:
        found = f"an array of shape {values.shape}" if values.ndim else "one number"
        words = f"{subject} must be {wanted}, not {found}."
        if values.ndim > 1 and len(shape) < 2:
            words += " A column times a flat vector makes a matrix: keep vectors flat."
        raise Trouble("shape", words)
    if not np.isfinite(values).all():
        words = (
            f"{subject} holds NaN or infinity. Look for a division by zero, "
            "or for a mean of no values."
        )
        raise Trouble("not finite", words, of_numbers=True)
    return values if shape else values.item()
