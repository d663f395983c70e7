"""The records that solvers yield, and a recorded run."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.model import Bias, Model, no_bias
from mlia_svm.core.problem import GeneralProblem
from mlia_svm.core.solution import Solution
from mlia_svm.core.verification import certify


class PairStep(NamedTuple):
    """One SMO step. Row i plays the part of point 1 in the formulas, and row j of point 2.

    In a general problem, i and j are variables of one group.
    """

    i: int
    j: int
    alpha1: float
    alpha2: float
    b: Bias
    E1: float
    E2: float
    eta: float
    unclipped: float | None  # None where eta <= 0: the dual has no maximum on the line
    L: float
    H: float
    new_alpha1: float
    new_alpha2: float
    b1: float
    b2: float
    new_b: Bias
    gain: float  # the rise in the dual value
    reason: str = "chosen by hand"
    sweep: int = 0  # counted from 1 in a solver
    tries: int = 0  # pairs tried so far in the run, whether or not they moved
    kernel_evaluations: int = 0  # so far in the run
    kernel_reads: int = 0  # so far: the evaluations if no kernel value were ever stored
    active: int = 0  # under shrinking, the points still being looked at

    @property
    def rows(self) -> tuple[int, int]:
        return self.i, self.j

    @property
    def moved(self) -> bool:
        return self.new_alpha2 != self.alpha2 or self.new_alpha1 != self.alpha1

    @property
    def clipped(self) -> bool:
        """Whether the box constraint decided where the step ended."""
        return self.unclipped is None or not self.L <= self.unclipped <= self.H

    def apply(self, alpha: Array) -> None:
        """Write the two new multipliers into `alpha`."""
        alpha[self.i], alpha[self.j] = self.new_alpha1, self.new_alpha2


class SetStep(NamedTuple):
    """One step of the active-set method, which moves the multipliers of `rows` at once."""

    reason: str
    entering: int | None  # the row that drives the step; S only follows it
    rows: tuple[int, ...]
    new_alpha: tuple[float, ...]
    eta: float | None  # the curvature along the step
    left: tuple[int, ...]  # the rows that reached a bound
    S: tuple[int, ...]  # after the step
    new_b: Bias
    gain: float
    kernel_evaluations: int

    def apply(self, alpha: Array) -> None:
        """Write the new multipliers into `alpha`."""
        alpha[list(self.rows)] = self.new_alpha


class WorkingSetStep(NamedTuple):
    """One move of the tuned solver, which is usually many pair steps within a working set."""

    reason: str
    rows: Array
    new_alpha: Array
    new_b: Bias
    gain: float
    pair_steps: int
    kernel_evaluations: int

    def apply(self, alpha: Array) -> None:
        """Write the new multipliers into `alpha`."""
        alpha[self.rows] = self.new_alpha


Step = PairStep | SetStep | WorkingSetStep


class Answer(NamedTuple):
    """What a solver returns after its last step."""

    alpha: Array
    b: Bias
    kernel_evaluations: int
    advice: tuple[str, ...]  # what to try if this falls short of tol
    w: Array | None = None  # if it was found by itself, and not summed from alpha


Run = Generator[Step, None, Answer]
Yielded = TypeVar("Yielded")
Returned = TypeVar("Returned")


def drain(
    run: Generator[Yielded, None, Returned],
    on_step: Callable[[Yielded], object] = lambda step: None,
) -> Returned:
    """Run a solver to its end, and return what it returns."""
    while True:
        try:
            step = next(run)
        except StopIteration as end:
            return end.value
        on_step(step)


@dataclass(frozen=True, repr=False)
class Trace(Sequence[Step]):
    """Every step of a run, as a sequence, and the solution that the run ended with."""

    steps: tuple[Step, ...]
    solution: Solution

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: Any) -> Any:
        return self.steps[index]

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __repr__(self) -> str:
        return f"Trace({len(self)} steps to {self.solution!r})"

    def model_after(self, count: int) -> Model:
        """The multipliers and the running b after the first `count` steps."""
        if not 0 <= count <= len(self):
            raise ValueError(
                f"the run has {len(self)} steps, so count cannot be {count}"
            )
        problem = self.solution.problem
        alpha = problem.start.copy()
        for step in self.steps[:count]:
            step.apply(alpha)
        b = self.steps[count - 1].new_b if count else no_bias(problem)
        return Model(problem, alpha, b)

    def dual_values(self) -> Array:
        """The dual value at the start and after each step."""
        first = starting_dual(self.solution.problem)
        return np.cumsum([first, *(step.gain for step in self.steps)])


def starting_dual(problem: GeneralProblem) -> float:
    if not problem.start.any():
        return 0.0
    return certify(problem, problem.start, no_bias(problem)).dual
