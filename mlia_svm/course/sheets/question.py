"""A problem of a sheet. All its text is Markdown with LaTeX maths."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple


class Part(NamedTuple):
    task: str
    marks: int
    working: list[str]  # paragraphs and displayed equations
    answer: str  # one line, for the answer key


class Question(NamedTuple):
    title: str
    statement: list[str]
    parts: list[Part]

    @property
    def marks(self) -> int:
        return sum(part.marks for part in self.parts)


class Topic(NamedTuple):
    """The first problem takes a case from the first group, the second from the next, and so on.

    The cases of one group are equally hard, so every student gets the same amount of work.
    """

    groups: Sequence[Sequence[Any]]
    draw: Callable[[Random, Any], Question]
