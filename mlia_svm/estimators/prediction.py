"""The scores of a fitted estimator, for a few rows at a time."""

import math
from collections.abc import Iterator
from operator import is_
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from scipy import sparse

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.core.pieces import BLOCK_ENTRIES, pieces
from mlia_svm.estimators.kernel_choice import is_function, usable
from mlia_svm.estimators.user_rows import UserRows
from mlia_svm.fast import Frame, KernelScorer, to_dense


class LinearScorer:
    entries = 0

    def __init__(self, W: Matrix, biases: Array) -> None:
        """W has a row for each machine. SciPy would copy its transpose for each product."""
        self.W, self.biases = W, biases
        self.transposed = W.T.tocsr() if sparse.issparse(W) else W.T.copy()

    def scores(self, X: Matrix) -> Array:
        if sparse.issparse(self.W) and not sparse.issparse(X):
            return (self.W @ X.T).T + self.biases
        return to_dense(X @ self.transposed) + self.biases


class Scorer(NamedTuple):
    frame: Frame
    model: LinearScorer | KernelScorer  # in the frame

    def scores(self, X: Matrix) -> Iterator[Array]:
        """Each piece has a column for each machine."""
        n, stays_sparse = X.shape[0], sparse.issparse(X) and X.shape[1] > 1000
        width = self.frame.expansion.width if self.frame.expansion else 0
        width += 2 * len(self.model.biases) + self.model.entries
        width += (X.nnz if stays_sparse else math.prod(X.shape)) // n
        # Whole tiles, and an odd number, so that the rows of a block do not share cache sets.
        size = 32 * (BLOCK_ENTRIES // width // 32 | 1)
        for rows in pieces(n, size):
            yield self.model.scores(self.frame(X[rows] if n > size else X))


class _Stored(NamedTuple):
    """The attributes of an estimator from which its scorer is built."""

    frame: tuple[Any, ...]
    biases: Array
    W: Matrix | None
    support: Array
    vectors: Any
    table: Matrix
    counts: Array

    def scorer(self) -> Scorer:
        kernel, *steps = self.frame
        frame = Frame(usable(kernel), *steps)
        if self.W is not None:
            return Scorer(frame, LinearScorer(self.W, self.biases))
        vectors = UserRows(self.vectors) if is_function(kernel) else self.vectors
        gram = frame.gram(vectors, self.support)
        model = KernelScorer(gram, to_dense(self.table), self.counts, self.biases)
        return Scorer(frame, model)


_SCORERS: WeakKeyDictionary[Any, tuple[_Stored, Scorer]] = WeakKeyDictionary()


def scorer_of(model: Any) -> Scorer:
    """It is kept beside the estimator, and serves only the very arrays that it was built from."""
    stored = _Stored(
        model._frame,
        model._biases,
        model._W,
        model.support_,
        model.support_vectors_,
        model.dual_coef_,
        model.n_support_,
    )
    known = _SCORERS.get(model)
    if known is None or not all(map(is_, stored, known[0])):
        known = _SCORERS[model] = stored, stored.scorer()
    return known[1]
