"""A Gram matrix that is computed once and held whole, for many problems on the same points."""

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.kernel.gram import Gram


class HeldGram(Gram):
    value_ns = tuning.HELD_VALUE_NS
    table: Array

    def __init__(self, source: Gram) -> None:
        super().__init__(source.kernel, source.A, source.B)
        everyone = np.arange(source.B.shape[0])
        self.table = source.block(everyone, everyone)
        self.evaluations = source.evaluations
        self.largest, self.precision = source.largest, source.precision

    def block(self, rows: Array, columns: Array) -> Array:
        K = np.empty((len(rows), len(columns)))
        _gather(self.table, rows, columns, K)
        return K

    def matvec(self, rows: Array, weights: Array, columns: Array) -> Array:
        if weights.ndim == 2:
            return super().matvec(rows, weights, columns)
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
def _gather(table: Array, rows: Array, columns: Array, K: Array) -> None:
    for k, i in enumerate(rows):
        for j in range(len(columns)):
            K[k, j] = table[i, np.uint64(columns[j])]
