"""A `DualProblem` with one multiplier for each row, which in regression is the sum of two."""

from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualProblem


class Losses(NamedTuple):
    """A row's c is positive where its score is under `floor`, and negative over `ceiling`."""

    floor: Array
    ceiling: Array
    low: Array
    high: Array
    ridge: Array  # 0 for a loss that is not squared
    level: float  # taken off floor and ceiling, and so off b, to keep their digits
    unit: float

    @classmethod
    def of(cls, problem: DualProblem, n: int) -> "Losses":
        """Of `c_svc` or `epsilon_svr` on n rows. The second has its positive variables first."""
        assert not callable(problem.unit)
        level = 0.0
        if len(problem) > n and len(problem.totals):
            middles = (problem.t[:n] + problem.t[n:]) / 2
            level = float(np.partition(middles, n // 2)[n // 2])
        t = problem.t - level
        ridge = np.zeros(n) if problem.ridge is None else problem.ridge[:n]
        box = problem.low[-n:], problem.high[:n]
        return cls(t[:n], t[-n:], *box, ridge, level, float(problem.unit))

    def of_rows(self, rows: Array) -> "Losses":
        floor, ceiling, low, high, ridge = (each[rows] for each in self[:5])
        return Losses(floor, ceiling, low, high, ridge, self.level, self.unit)

    @property
    def is_squared(self) -> bool:
        return bool(self.ridge[0])

    @property
    def usual_c(self) -> Array:
        """The size of each multiplier at a residual of one unit."""
        if self.is_squared:
            return self.unit / self.ridge
        return np.maximum(self.high, -self.low)
