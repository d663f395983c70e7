"""The Gram matrix between two sets of points, computed in pieces and never held whole."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from mlia_svm.core.checks import Array, Matrix, Values
from mlia_svm.core.pieces import BLOCK_ENTRIES, pieces, row_blocks
from mlia_svm.core.problem import evaluate
from mlia_svm.core.rounding import kernel_rounding, rough_rounding
from mlia_svm.fast import tuning


class Gram:
    """K[i, j] pairs point i of A with point j of B. This one calls the kernel as a function."""

    value_ns = tuning.CALLED_VALUE_NS
    cache_from_ns = tuning.CACHE_FROM_NS
    dtype: Any = np.float64
    table: Array | None = None  # all of K, if it is held

    def __init__(self, kernel: Any, A: Matrix, B: Matrix) -> None:
        self.kernel, self.A, self.B, self.evaluations = kernel, A, B, 0
        self.largest = 0.0  # no value computed so far is larger in size

    def against(self, B: Matrix) -> "Gram":
        """The same rows, with new points as the columns."""
        return type(self)(self.kernel, self.A, B)

    def block(self, rows: Array, columns: Array) -> Array:
        self.count(len(rows) * len(columns))
        return np.require(self._block(rows, columns), np.float64, ["C", "W"])

    def write(self, rows: Array, columns: Array, table: Array, slots: Array) -> None:
        """table[slots, : len(columns)] = K[rows, columns]"""
        for down, across in block_slices(len(rows), len(columns)):
            K = self.block(rows[down], columns[across])
            table[slots[down], across.start : across.start + K.shape[1]] = K

    def matvec(self, rows: Array, weights: Array, columns: Array) -> Array:
        """weights @ K[rows, columns]"""
        total = np.zeros(len(columns))
        for down, across in block_slices(len(rows), len(columns)):
            total[across] += weights[down] @ self.block(rows[down], columns[across])
        return total

    def rounding(
        self, rows: Array, c: Array, columns: Array, negligible: float
    ) -> Values:
        """The error of `matvec`, once computed. A negligible bound is not sharpened."""
        magnitude = np.abs(c).sum() * self.largest
        bound = rough_rounding(magnitude, len(rows), self.precision)
        if bound <= negligible or not len(rows):
            return bound
        parts = row_blocks(len(columns), len(rows))
        blocks = (self.block(rows, columns[some]).T for some in parts)
        return np.concatenate([kernel_rounding(K, c, self.precision) for K in blocks])

    @cached_property
    def precision(self) -> float:
        """A value's relative error. In float32, a value depends on the block that it is in."""
        sample = np.arange(0, self.B.shape[0], 1 + self.B.shape[0] // 32)
        together, alone = self._block(sample, sample), self._block(sample, sample[:1])
        scale = max(np.abs(alone).max(), 1e-300)
        return float(np.abs(together[:, :1] - alone).max() / scale)

    def count(self, evaluations: int) -> None:
        self.evaluations += evaluations

    def _block(self, rows: Array, columns: Array) -> Array:
        K = self._values(rows, columns)
        self.largest = max(self.largest, K.max(initial=0), -K.min(initial=0))
        return K.T

    def _values(self, rows: Array, columns: Array) -> Array:
        """The transpose, since a kernel takes the points to be scored first."""
        return evaluate(self.kernel, self.B[columns], self.A[rows])


class TableGram(Gram):
    """For prediction. B holds the kernel values, and A lists the columns meant."""

    def _values(self, rows: Array, columns: Array) -> Array:
        return self.B[np.ix_(columns, self.A[rows])]


def block_slices(rows: int, columns: int) -> Iterator[tuple[slice, slice]]:
    """Blocks that cover a matrix of this shape, each small enough to hold."""
    for down in pieces(rows, 1024):
        for across in pieces(columns, BLOCK_ENTRIES // min(1024, rows - down.start)):
            yield down, across
