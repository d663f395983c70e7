"""The scores of a trained SVC, for a few rows at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.estimators.pairs import pair_scores
from mlia_svm.fast import Frame
from mlia_svm.fast.compiled.rows import to_dense
from mlia_svm.fast.kernel.gram import BLOCK_ENTRIES, Gram, pieces


class LinearModel(NamedTuple):
    W: sparse.csr_matrix  # a row for each pair of classes

    def sums(self, X: Matrix) -> Array:
        dense = self.W.nnz > self.W.shape[0] * self.W.shape[1] / 4
        return to_dense(X @ (self.W.toarray() if dense else self.W).T)


class KernelModel(NamedTuple):
    gram: Gram  # its rows are the support vectors
    table: Array  # dual_coef_
    counts: Array  # n_support_

    def sums(self, X: Matrix) -> Array:
        gram, columns = self.gram.against(X), np.arange(X.shape[0])
        everyone = np.arange(self.table.shape[1])
        if len(self.counts) == 2:
            return gram.matvec(everyone, self.table[0], columns)[:, None]
        members = np.split(everyone, np.cumsum(self.counts)[:-1])
        return pair_scores(
            [gram.matvec(own, self.table[:, own], columns) for own in members]
        )


class Scorer(NamedTuple):
    frame: Frame
    model: LinearModel | KernelModel
    biases: Array  # in the frame

    def scores(self, X: Matrix) -> Iterator[Array]:
        """Each piece has a column for each pair of classes."""
        width = self.frame.expansion.width if self.frame.expansion else 0
        for rows in self._pieces(X, width):
            yield self.model.sums(self.frame(X[rows])) + self.biases

    def of_points(self, points: Matrix) -> Iterator[tuple[slice, Array]]:
        """The same, for points that are in the frame already."""
        for rows in self._pieces(points):
            yield rows, self.model.sums(points[rows]) + self.biases

    def _pieces(self, X: Matrix, width: int = 0) -> Iterator[slice]:
        n, stays_sparse = X.shape[0], sparse.issparse(X) and X.shape[1] > 1000
        width += (
            2 * len(self.biases) + (X.nnz if stays_sparse else np.prod(X.shape)) // n
        )
        return pieces(n, max(64, BLOCK_ENTRIES // width))
