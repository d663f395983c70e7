"""From the multipliers of the last fit to a start for the next."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualProblem
from mlia_svm.fast import tuning
from mlia_svm.fast.kernel.matrix import KernelMatrix


class Multipliers(NamedTuple):
    """The coefficients of an earlier machine."""

    rows: Array  # of the kernel matrix
    coefficients: Array
    growth: float  # today's C over its own


def start_near(K: KernelMatrix, dual: DualProblem, earlier: Multipliers) -> Array:
    """A feasible c, in which the multipliers that were at C are at C again."""
    old = np.bincount(earlier.rows, earlier.coefficients, K.X.shape[0])[dual.points]
    c = (earlier.growth * old).clip(dual.low, dual.high)
    at_bound = np.abs(c) >= (1 - 1e-12) * dual.C
    c[at_bound] = (dual.low + dual.high)[at_bound]
    if not c.any():
        return c
    if dual.totals.any():  # a new nu is met by the rows that the old model scores worst
        Kc = K.matvec(*dual.coefficients(c), dual.rows)[dual.places]
        return replace(dual, t=dual.t - Kc).feasible(c)
    c[~at_bound] /= max(earlier.growth, 1)  # free ones hardly grow with C
    c = dual.feasible(c)
    return c if c.any() and not _is_far_too_large(K, dual, c) else np.zeros(len(c))


def _is_far_too_large(K: KernelMatrix, dual: DualProblem, c: Array) -> bool:
    """As after new data, or a leap in C. It compares c with its best multiple, t'c / c'Kc."""
    size = np.abs(c).max()
    rows, net = dual.coefficients(c / size)  # the square of c itself could overflow
    curvature = net @ K.matvec(rows, net, rows) if len(rows) else 0
    return bool(size * curvature >= tuning.WORST_START_MULTIPLE * (dual.t @ (c / size)))
