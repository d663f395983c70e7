"""A Gram matrix that is held whole: the user's own, or one that serves many problems."""

from typing import Any

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.problem import check_gram
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.kernel.gram import Gram


class HeldGram(Gram):
    value_ns = tuning.HELD_VALUE_NS
    table: Array

    def __init__(
        self, kernel: Any, table: Array, largest: float, precision: float
    ) -> None:
        super().__init__(kernel, table, table)
        self.table, self.largest, self.precision = table, largest, precision

    @classmethod
    def of(cls, source: Gram) -> "HeldGram":
        everyone = np.arange(source.B.shape[0])
        table = source.block(everyone, everyone)
        held = cls(source.kernel, table, source.largest, source.precision)
        held.count(source.evaluations)
        return held

    @classmethod
    def precomputed(cls, kernel: Any, K: Array) -> "HeldGram":
        """The user's matrix. Scores use a support vector's column, which is usually its row too."""
        rows = np.ascontiguousarray(K.T if K.flags.f_contiguous else K)
        probe, (down, across) = (
            np.random.default_rng(0).normal(size=len(K)),
            np.zeros((2, len(K))),
        )
        largest = _probe(rows, probe, down, across)
        is_symmetric = np.abs(down - across).max() <= 1e-14 * np.abs(down).max()
        if not is_symmetric or not K.diagonal().any():
            check_gram(K)
            rows = np.ascontiguousarray(K.T)
        return cls(kernel, rows, float(np.int64(largest).view(float)), 0.0)

    def block(self, rows: Array, columns: Array) -> Array:
        K = np.empty((len(rows), len(columns)))
        _gather(self.table, rows, columns, K)
        return K

    def matvec(self, rows: Array, weights: Array, columns: Array) -> Array:
        total = np.zeros(len(self.table))
        add_rows(self.table, rows, weights, total)
        return total[columns]


@compiled
def add_rows(table: Array, rows: Array, weights: Array, total: Array) -> None:
    """total += weights @ table[rows]"""
    for k, i in enumerate(rows):
        row, weight = table[i], weights[k]
        for j in range(len(total)):
            total[j] += weight * row[j]


@compiled
def add_terms(
    table: Array, rows: Array, weights: Array, owners: Array, totals: Array
) -> None:
    """The same with a total for each owner. BLAS's threads would spin long after such a product."""
    for k, owner in enumerate(owners):
        add_rows(table, rows[k : k + 1], weights[k : k + 1], totals[owner])


@compiled
def _probe(K: Array, probe: Array, down: Array, across: Array) -> int:
    """probe @ K and K @ probe in one pass. It returns the bits of the largest |K_ij|."""
    largest = 0
    for i in range(len(K)):
        row, weight, total = K[i], probe[i], 0.0
        for j in range(len(row)):
            down[j] += weight * row[j]
            total += row[j] * probe[j]
            bits: Any = np.float64(abs(row[j])).view(np.int64)
            largest = max(largest, bits)
        across[i] = total
    return largest


@compiled
def _gather(table: Array, rows: Array, columns: Array, K: Array) -> None:
    for k, i in enumerate(rows):
        for j in range(len(columns)):
            K[k, j] = table[i, np.uint64(columns[j])]
