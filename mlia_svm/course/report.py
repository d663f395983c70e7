"""The result of a check, and its layout."""

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlia_svm.course.exercise import Case, Cause, Clue, Exercise, Finding

WIDTH = 86
SHOWN_ENTRIES = 64  # a larger array is summarised


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """What a check found. It is true if the function passed.

    `kind` is "passed", "wrong", "unfinished", "exception", "time-out", "shape",
    "not finite", "changed argument" or "borrowed". `case` holds the failing input.
    There is a `cause` only if the evidence bears it out. If not, there may be a `clue`.
    """

    exercise: Exercise
    tried: int
    kind: str = "passed"
    fault: str = ""
    case: Case | None = None
    answer: Any = None
    finding: Finding = None
    printed: str = ""

    def __bool__(self) -> bool:
        return self.kind == "passed"

    @property
    def cause(self) -> Cause | None:
        return self.finding if isinstance(self.finding, Cause) else None

    @property
    def clue(self) -> Clue | None:
        return self.finding if isinstance(self.finding, Clue) else None

    @property
    def advice(self) -> str:
        """What to try next, when the function runs but the cause is not known."""
        if self.cause or self.kind not in ("wrong", "time-out", "not finite"):
            return ""
        return (self.clue and self.clue.advice) or self.exercise.advice

    @property
    def mistake(self) -> int | None:
        """The number of the likely cause in the catalogue, if it has one."""
        return self.cause.mistake if self.cause else None

    @property
    def section(self) -> str:
        return (self.finding and self.finding.section) or self.exercise.section

    @property
    def section_name(self) -> str:
        notebook, _, anchor = self.section.partition("#")
        if not notebook.endswith(".ipynb"):
            return self.section
        chapter = f"chapter {notebook.partition('_')[0].removeprefix('0')}"
        return f'{chapter}, "{anchor.replace("-", " ")}"' if anchor else chapter

    def __repr__(self) -> str:
        name = self.exercise.name
        if self:
            inputs = f"all {self.tried} inputs" if self.tried > 1 else "its input"
            return f"{name}: passed on {inputs}."
        if self.kind == "unfinished":
            return wrapped(f"{name}: {self.fault} The task: {self.exercise.task}")
        lines = [f"{name}: not passed."]
        if self.case and self.kind != "borrowed":
            lines += ["The smallest input that failed:"]
            lines += [entry(key, value) for key, value in self.case.items()]
        if self.answer is not None:
            several = isinstance(self.answer, tuple)
            lines += ["It returned:"]
            parts = self.answer if several else [self.answer]
            lines += [entry("", part) for part in parts]
        if self.printed:
            lines += [
                "It last printed:",
                textwrap.indent(self.printed.rstrip(), "    "),
            ]
        lines += [wrapped(self.fault)]
        if self.cause:
            lines += [wrapped(f"Likely cause: {self.cause.words}")]
        if self.clue:
            lines += [wrapped(f"Seen: {self.clue.words}")]
        if self.advice:
            lines += [wrapped(f"Next: {self.advice}")]
        if self.kind in ("shape", "exception"):
            lines += [wrapped(f"The task: {self.exercise.task}")]
        if self.section_name != self.section:
            lines += [f"Read {self.section_name}:", f"    {self.section}"]
        elif self.section:
            lines += [f"Read {self.section}"]
        return "\n".join(lines)


def wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_on_hyphens=False)


def entry(name: str, value: Any) -> str:
    prefix = f"    {name} = " if name else "    "
    if isinstance(value, np.ndarray):
        return prefix + np.array2string(
            value,
            max_line_width=WIDTH,
            separator=", ",
            prefix=prefix,
            threshold=SHOWN_ENTRIES,
            formatter={"float_kind": "{:z.6g}".format},
        )
    if isinstance(value, np.random.Generator):
        return f"{prefix}a NumPy Generator"
    value = value.item() if isinstance(value, np.generic) else value
    text = f"{value:z.6g}" if isinstance(value, float) else repr(value)
    return prefix + textwrap.shorten(text, 3 * WIDTH)
