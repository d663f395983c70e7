"""Coordinates in which a model is trained and scored. They change no dot product that matters.

A frame centres the points once for all problems on them, and `bias_shift` undoes that.
"""

from typing import Any

import numpy as np
from scipy import sparse

from mlia_svm.core import RBF, Linear, Precomputed
from mlia_svm.core.checks import Array, Matrix
from mlia_svm.core.polynomial import Expansion
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled.rows import (
    best_layout,
    column_sums,
    minus,
    to_csr,
    to_dense,
)
from mlia_svm.fast.kernel.gram import Gram, TableGram
from mlia_svm.fast.kernel.named import gram_of, is_named


class Frame:
    """`Frame(*frame.arguments)` is the same frame, from arrays and the user's kernel alone."""

    def __init__(
        self,
        kernel: Any,
        columns: Array | None = None,
        expansion: tuple[Array, bool] | None = None,
        centre: Array | None = None,
    ) -> None:
        """Each step is optional: keep some columns, expand a polynomial kernel, and centre."""
        self.arguments = kernel, columns, expansion, centre
        self._columns, self.centre = columns, centre
        self.expansion = Expansion(kernel, *expansion) if expansion else None
        self.kernel: Any = self.expansion.kernel if self.expansion else kernel

    @classmethod
    def fitted(
        cls, kernel: Any, X: Matrix, C: float, balanced: bool
    ) -> tuple["Frame", Matrix]:
        """The frame that suits X, and X in that frame."""
        if not is_named(kernel):
            return cls(kernel), X
        columns = expansion = centre = None
        if sparse.issparse(X) and X.shape[1] > X.nnz:
            columns = np.unique(X.indices)
            X = _narrowed(to_csr(X), columns)
        posed, X = kernel, _laid_out(kernel, X)
        if found := Expansion.of(kernel, X, C, balanced):
            expansion = found.mean, found.explicit
            posed, X = found.kernel, _laid_out(found.kernel, found.points(X))
        # Moving the origin changes no distance, and a balanced linear model only in its bias.
        movable = isinstance(posed, RBF) or (balanced and isinstance(posed, Linear))
        if movable and (middle := far_centre(X)).any():
            centre, X = middle, minus(X, middle)
        return cls(kernel, columns, expansion, centre), X

    def __call__(self, X: Matrix) -> Matrix:
        if self._columns is not None:
            X = _narrowed(to_csr(X), self._columns)
        if self.expansion:
            X = self.expansion.points(X)
        if self.centre is None:
            return X
        if sparse.issparse(X):
            is_small = X.shape[0] * X.shape[1] < tuning.DENSE_UP_TO_ENTRIES
            X = X.toarray() if is_small else to_csr(X)
        return minus(X, self.centre)

    @property
    def is_moved(self) -> bool:
        """Whether kernel values differ from the user's, by terms that only sum(c) = 0 cancels."""
        if isinstance(self.kernel, Linear):
            return self.centre is not None
        return self.expansion is not None

    def shift_of_weights(self, w: Array) -> Any:
        """A linear model's b in this frame, less its b for the points as given."""
        return 0.0 if self.centre is None else w @ self.centre

    def bias_shift(self, vectors: Matrix, c: Array) -> float:
        """The same for any model in a frame that `is_moved`, from its support vectors there."""
        if isinstance(self.kernel, Linear):
            return float(self.shift_of_weights(c @ vectors))
        assert self.expansion
        return self.expansion.bias_shift(vectors, c)

    def gram(self, vectors: Matrix, rows: Array) -> Gram:
        """For prediction, from support vectors as given and their rows of the training data.

        `.against(frame(X)).matvec(...)` then gives sums over them, for new points X.
        """
        if isinstance(self.kernel, Precomputed):
            return TableGram(self.kernel, rows, None)
        return gram_of(self.kernel, _laid_out(self.kernel, self(vectors)))

    def widened(self, W: sparse.csr_matrix, d: int) -> sparse.csr_matrix:
        """Weight vectors in the user's own columns."""
        if self._columns is None:
            return W
        parts = W.data, self._columns[W.indices], W.indptr
        return sparse.csr_matrix(parts, (W.shape[0], d))


def _laid_out(kernel: Any, X: Matrix) -> Matrix:
    return best_layout(X, tuning.dense_above(X.shape[0])) if is_named(kernel) else X


def far_centre(X: Matrix, totals: tuple[Array, Array] | None = None) -> Array:
    """A middling entry of each column that lies far from 0 for its width, and 0 for the others.

    Such a column is mostly non-zero, so centring it keeps a sparse matrix sparse. A mean would be
    rounded, and would not take a constant column to 0. `totals` is `column_sums(X)`.
    """
    (sums, squares), centre = totals or column_sums(X), np.zeros(X.shape[1])
    with np.errstate(over="ignore"):
        far = np.flatnonzero(sums**2 > 0.9 * X.shape[0] * squares)
    if len(far):
        sample = to_dense(X[:: 1 + X.shape[0] // 64][:, far])
        centre[far] = np.sort(sample, axis=0)[len(sample) // 2]
    return centre


def _narrowed(X: sparse.csr_array, columns: Array) -> sparse.csr_array:
    """All other columns become one last column, which keeps each row's length."""
    last, places = len(columns), np.searchsorted(columns, X.indices)
    other = columns.take(places, mode="clip") != X.indices if last else places == last
    values = X.data.copy()
    values[other] **= 2
    places[other] = last
    X = sparse.csr_array((values, places, X.indptr.copy()), (X.shape[0], last + 1))
    X.sum_duplicates()
    np.sqrt(X.data, out=X.data, where=X.indices == last)
    return to_csr(X)
