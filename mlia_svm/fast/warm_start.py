"""From the multipliers of the last fit to a start for the next."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualProblem
from mlia_svm.core.stacks import across, inner
from mlia_svm.fast import tuning


class Multipliers(NamedTuple):
    """The coefficients of earlier machines, with one machine chosen for each new problem."""

    keys: Array  # of each coefficient's machine and row of the kernel matrix, in order
    coefficients: Array
    growth: Array  # for each machine, today's C over its own
    chosen: Array

    @classmethod
    def of(
        cls, owners: Array, rows: Array, coefficients: Array, growth: Array
    ) -> "Multipliers":
        keys = np.append(_keys(owners, rows), 2**62)  # every search ends on a key
        order, everyone = keys.argsort(kind="stable"), np.arange(len(growth))
        return cls(keys[order], np.append(coefficients, 0)[order], growth, everyone)

    def some(self, chosen: Array) -> "Multipliers":
        """Past the last machine it begins again, so one model can start many folds."""
        return self._replace(chosen=self.chosen[chosen % len(self.chosen)])

    def at(self, points: Array) -> Array:
        keys = _keys(across(self.chosen), points)
        places = self.keys.searchsorted(keys)
        return np.where(self.keys[places] == keys, self.coefficients[places], 0.0)


def start_near(
    dual: DualProblem, earlier: Multipliers, times_K: Callable[[Array], Array]
) -> Array:
    """A feasible c, in which the multipliers that were at C are at C again."""
    growth = across(earlier.growth[earlier.chosen])
    c = (growth * earlier.at(dual.points)).clip(dual.low, dual.high)
    at_bound = np.abs(c) >= (1 - 1e-12) * dual.C
    c = np.where(at_bound, dual.low + dual.high, c)
    if dual.has_totals:  # a new nu is met by the rows that the old model scores worst
        return replace(dual, t=dual.t - times_K(c)).feasible(c)
    # Free ones hardly grow with C.
    c = dual.feasible(np.where(at_bound, c, c / np.maximum(growth, 1)))
    return np.where(across(_is_far_too_large(dual, c, times_K)), 0.0, c)


def _keys(owners: Array, rows: Array) -> Array:
    return np.asarray(owners * 2**32 + rows)


def _is_far_too_large(
    dual: DualProblem, c: Array, times_K: Callable[[Array], Array]
) -> Array:
    """As after new data, or a leap in C. It compares c with its best multiple, t'c / c'Kc."""
    size = np.abs(c).max(axis=-1)
    c = c / across(size + (size == 0))  # the square of c itself could overflow
    curvature, slope = inner(c, times_K(c)), inner(c, dual.t)
    return np.asarray(size * curvature >= tuning.WORST_START_MULTIPLE * slope)
