"""The dual on one working set, with all other variables fixed."""

import math
from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.kernel.cache import Block
from mlia_svm.fast.smo.inner_loop import pair_steps


class Subproblem(NamedTuple):
    block: Block
    edges: Array  # of its groups
    lower: Array
    upper: Array
    c: Array
    b_i: Array  # with the working bias taken off

    def solved(
        self, violation: float, cutoff: float, limit: int
    ) -> tuple[Array, Array, int]:
        """The new c and b_i, and the pair steps taken. `violation` is the largest, or above it."""
        dtype = self.block.rows.dtype
        # A power of two changes no digit, and brings a problem of any size into float32's range.
        unit = 2.0 ** math.frexp(violation)[1] if dtype == np.float32 else 1.0
        lower, upper, c = self.lower / unit, self.upper / unit, self.c / unit
        b_i, work = (self.b_i / unit).astype(dtype), np.empty((3, len(c)), dtype)
        state = self.edges, lower, upper, c, b_i, work
        steps = pair_steps(*self.block, *state, cutoff / unit, limit, None)
        return unit * c, unit * b_i.astype(float), steps
