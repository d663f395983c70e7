"""Rows made ready for a linear SVM, by a survey that can take its data in pieces."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.fast.compiled.rows import (
    Rows,
    as_rows,
    best_layout,
    minus,
    squared_lengths,
)
from mlia_svm.pegasos.data import check_reach, check_width

WORK_PER_CALL = 1e8  # a tenth of a second or less, after which Python can see a Ctrl-C


class Batch(NamedTuple):
    X: Matrix  # with `centre` taken off
    rows: Rows  # the same
    centre: Array
    squares: Array  # |x_i|^2
    weights: Array
    visits: Array  # the rows of one pass: a heavy row comes several times
    strengths: Array  # the weight of one visit to each row; their mean is 1
    mean_square: float  # of all rows so far
    radius: float  # of all rows so far

    @property
    def cost_of_a_step(self) -> float:
        """In multiplications, or the like."""
        entries = len(self.rows.values) / len(self.weights)
        return 24 + (entries if sparse.issparse(self.X) else entries / 3)

    @property
    def cost_of_a_pass(self) -> float:
        return len(self.visits) * self.cost_of_a_step

    @property
    def steps_per_call(self) -> int:
        return int(max(WORK_PER_CALL, 10 * len(self.centre)) / self.cost_of_a_step) + 1


@dataclass
class Survey:
    """Running totals over every row seen so far."""

    lam: float
    centred: bool  # only a free bias lets us move the origin
    n: int = 0
    unit: float = 0  # of the weights, so that their sums cannot overflow
    weight: float = 0
    visits: int = 0
    sums: Array | int = 0
    nonzeros: Array | int = 0
    squares: float = 0
    radius: float = 0

    def prepare(self, X: Matrix, weights: Array) -> Batch:
        check_width(X.shape[1])
        X = best_layout(X)
        entries = X.data if sparse.issparse(X) else X
        check_reach(max(entries.max(initial=0), -entries.min(initial=0)), self.lam)
        self.unit = self.unit or weights.max()
        weights = weights / self.unit
        self.n += len(weights)
        self.weight += weights.sum()
        centre = self._centre(X) if self.centred else np.zeros(X.shape[1])
        X = minus(X, centre)
        rows = as_rows(X)
        squares = squared_lengths(rows)
        self.squares += squares.sum()
        self.radius = max(self.radius, np.sqrt(squares.max()))
        copies = np.maximum(1, np.rint(weights * (self.n / self.weight))).astype(int)
        self.visits += copies.sum()
        return Batch(
            X,
            rows,
            centre,
            squares,
            weights,
            visits=np.repeat(np.arange(len(weights), dtype=np.uint32), copies),
            strengths=weights / copies * (self.visits / self.weight),
            mean_square=self.squares / self.n,
            radius=self.radius,
        )

    def _centre(self, X: Matrix) -> Array:
        """A column that is half zeros has a mean within its deviation, so it can stay sparse."""
        self.sums = self.sums + np.ones(X.shape[0]) @ X
        self.nonzeros = self.nonzeros + (
            np.bincount(X.indices, minlength=X.shape[1])
            if sparse.issparse(X)
            else np.count_nonzero(X, axis=0)
        )
        return np.where(self.nonzeros > self.n / 2, self.sums / self.n, 0)
