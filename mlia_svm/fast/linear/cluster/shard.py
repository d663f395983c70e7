"""Some rows on one worker, and the jobs that make them ready."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlia_svm.core import Linear
from mlia_svm.core.checks import Array, Matrix
from mlia_svm.core.formulations import c_svc
from mlia_svm.core.qp import DualProblem
from mlia_svm.fast.compiled.rows import best_layout, column_sums, minus
from mlia_svm.fast.kernel.frame import Frame
from mlia_svm.fast.linear.data import LinearData
from mlia_svm.fast.linear.design import Design
from mlia_svm.fast.linear.losses import Losses
from mlia_svm.fast.linear.tuning import LINEAR_DENSE_ABOVE


class Outline(NamedTuple):
    """All that the driver learns about a shard's rows."""

    labels: Array
    weights: Array  # the total of each label
    n: int
    sums: Array  # of each column
    squares: Array
    is_sparse: bool


class Shard:
    """An intercept is the weight of a last, constant column. The driver knows if it is free."""

    data: LinearData
    design: Design
    problem: DualProblem
    losses: Losses
    c: Array
    method: Any  # this shard's part of the method that is running
    charges: Iterator[Array]  # of Newton's proximal rounds

    def __init__(self, X: Matrix, y: Array, weights: Array) -> None:
        self.X, self.y, self.weights = X, y, weights

    def outline(self) -> Outline:
        labels, codes = np.unique(self.y, return_inverse=True)
        self.X = best_layout(self.X, LINEAR_DENSE_ABOVE)
        totals, sums = np.bincount(codes, self.weights), column_sums(self.X)
        return Outline(labels, totals, len(codes), *sums, sparse.issparse(self.X))

    def prepare(
        self, classes: Array, centre: Array, constant: float
    ) -> tuple[float, float]:
        """Keep the rows that count. It returns the costs of their Hessian and of a pass."""
        X, kept = self.X, (self.weights > 0) & np.isin(self.y, classes)
        self.codes = np.searchsorted(classes, self.y[kept])
        self.weights, X = self.weights[kept], X if kept.all() else X[kept]
        del self.X, self.y
        if not kept.any():
            return 0.0, 0.0
        frame = Frame(Linear(), centre=centre)
        self.data = LinearData(frame, minus(X, centre), False, constant)
        self.design = Design(self.data.X, False, np.zeros(0, bool))
        return self.data.n * self.design.hessian.row_ns, self.data.pass_ns

    def pose(self, bounds: Array, squared: bool) -> None:
        """`bounds` holds y C for a row of each class, at a weight of 1."""
        signed = bounds[self.codes]
        weights = np.maximum(self.weights, 1e-100 * self.weights.max())
        problem = c_svc(np.sign(signed), 1.0, np.abs(signed) * weights)
        self.data.check_range(problem)
        self.problem = self.data.posed(problem, squared)
        self.losses = Losses.of(self.problem, self.data.n)
        self.c, self.method = np.zeros(self.data.n), None
