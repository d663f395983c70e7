"""What a caller tells the dual solver, and what the solver tells its caller as it goes."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualSolution


class Options(NamedTuple):
    tol: float
    shrinking: bool = True
    max_steps: int | None = None  # pair steps
    block_size: int | None = None  # variables in a working set


class Move(NamedTuple):
    """New values for some variables, the pair steps that it took, and b and the dual after it."""

    reason: str
    variables: Array
    c: Array
    steps: int
    b: Array
    dual: float
    w: Array | None = None

    @classmethod
    def to(cls, found: DualSolution, reason: str, steps: int = 1) -> "Move":
        everyone = np.arange(len(found.c))
        dual = found.certificate.dual
        return cls(reason, everyone, found.c, steps, found.b, dual, found.w)


Moves = Generator[Move, None, DualSolution]
