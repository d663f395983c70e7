"""Coordinates in which a model is trained and scored. They change no dot product that matters."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlia_svm.core import Linear
from mlia_svm.core.checks import Array, Matrix
from mlia_svm.core.polynomial import Expansion
from mlia_svm.fast.gram import is_named
from mlia_svm.fast.rows import far_centre, minus, to_csr


class Frame(NamedTuple):
    kernel: Any  # on the points of the frame
    # Of very wide sparse data, those that training rows use.
    columns: Array | None = None
    expansion: Expansion | None = None
    # For a linear model, whose scores lose digits far from 0.
    centre: Array = np.zeros(1)

    @classmethod
    def of(cls, kernel: Any, X: Matrix, C: float) -> "Frame":
        frame = cls(kernel)
        if is_named(kernel) and sparse.issparse(X) and X.shape[1] > X.nnz:
            frame = frame._replace(columns=np.unique(X.indices))
        X = frame(X)
        if expansion := Expansion.of(kernel, X, C):
            frame = frame._replace(kernel=expansion.kernel, expansion=expansion)
        if isinstance(frame.kernel, Linear):
            points = expansion.points(X) if expansion else X
            frame = frame._replace(centre=far_centre(points))
        return frame

    def __call__(self, X: Matrix) -> Matrix:
        if self.columns is not None:
            X = _narrowed(to_csr(X), self.columns)
        if self.expansion:
            X = self.expansion.points(X)
        return minus(X, self.centre)

    def widened(self, W: sparse.csr_matrix, d: int) -> sparse.csr_matrix:
        """Weight vectors in the user's own columns."""
        if self.columns is None:
            return W
        return sparse.csr_matrix(
            (W.data, self.columns[W.indices], W.indptr), (W.shape[0], d)
        )


def _narrowed(X: sparse.csr_array, columns: Array) -> sparse.csr_array:
    """All other columns become one last column, which keeps each row's length."""
    rows, n = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr)), X.shape[0]
    places = np.searchsorted(columns, X.indices)
    known = np.append(columns, -1)[places] == X.indices
    rest = np.sqrt(np.bincount(rows[~known], X.data[~known] ** 2, n))
    where = (
        np.r_[rows[known], np.arange(n)],
        np.r_[places[known], np.full(n, len(columns))],
    )
    return to_csr(
        sparse.coo_array((np.r_[X.data[known], rest], where), (n, len(columns) + 1))
    )
