"""From the multipliers of the last fit to a start for the next."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualProblem
from mlia_svm.fast import KernelMatrix


class Multipliers(NamedTuple):
    """An earlier model's coefficients, scaled so that those at its C are at today's."""

    rows: Array  # of the kernel matrix
    coefficients: Array


def start_near(K: KernelMatrix, dual: DualProblem, earlier: Multipliers) -> Array:
    by_row = np.bincount(earlier.rows, earlier.coefficients, K.X.shape[0])
    c = by_row[dual.points].clip(dual.low, dual.high)
    if not c.any():
        return c
    if dual.totals.any():
        Kc = K.matvec(*dual.coefficients(c), dual.rows)[dual.places]
        return replace(dual, t=dual.t - Kc).feasible(c)
    c = dual.feasible(c)
    size = np.abs(c).max()
    rows, coefficients = dual.coefficients(c / size)
    gain, curvature = (
        dual.t @ c / size,
        coefficients @ K.matvec(rows, coefficients, rows),
    )
    return c if gain >= size * curvature else c * max(gain / curvature / size, 0)
