"""Rows made ready for Pegasos, by a survey that can take its data in pieces."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlia_svm.core import Linear
from mlia_svm.core.checks import Array, Matrix
from mlia_svm.fast.compiled.rows import best_layout
from mlia_svm.fast.kernel.frame import Frame
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.data import LinearData
from mlia_svm.pegasos.data import check_reach, check_width


class Batch(NamedTuple):
    data: LinearData
    weights: Array
    visits: Array  # the rows of one pass: a heavy row comes several times
    visit_weights: Array  # of one visit to each row; their mean is 1
    mean_square: float  # of all rows so far
    radius: float  # of all rows so far

    @property
    def step_ns(self) -> float:
        return self.data.pass_ns / self.data.n

    @property
    def steps_per_call(self) -> int:
        return int(max(tuning.PEGASOS_CALL_NS, 10 * self.data.d) / self.step_ns) + 1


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
        X = best_layout(X, tuning.LINEAR_DENSE_ABOVE)
        entries = X.data if sparse.issparse(X) else X
        check_reach(max(entries.max(initial=0), -entries.min(initial=0)), self.lam)
        self.unit = self.unit or weights.max()
        weights = weights / self.unit
        self.n += len(weights)
        self.weight += weights.sum()
        frame = Frame(Linear(), centre=self._centre(X) if self.centred else None)
        data = LinearData(frame, frame(X), self.centred)
        self.squares += data.squares.sum()
        self.radius = max(self.radius, np.sqrt(data.squares.max()))
        copies = np.maximum(1, np.rint(weights * (self.n / self.weight))).astype(int)
        self.visits += copies.sum()
        return Batch(
            data,
            weights,
            visits=np.repeat(np.arange(len(weights), dtype=np.uint32), copies),
            visit_weights=weights / copies * (self.visits / self.weight),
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
