"""The scores of a fitted estimator, for a few rows at a time."""

from collections.abc import Iterator
from operator import is_
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.core.pieces import BLOCK_ENTRIES, pieces
from mlia_svm.estimators.kernel_choice import is_function, usable
from mlia_svm.estimators.user_rows import UserRows
from mlia_svm.estimators.voting import pair_scores
from mlia_svm.fast import Frame, to_dense


class LinearModel(NamedTuple):
    W: Matrix  # a row for each machine

    def sums(self, X: Matrix) -> Array:
        return to_dense(X @ self.W.T)


class KernelModel(NamedTuple):
    gram: Any  # its rows are the support vectors
    table: Array  # dual_coef_
    counts: Array  # n_support_

    def sums(self, X: Matrix) -> Array:
        gram, columns = self.gram.against(X), np.arange(X.shape[0])
        everyone = np.arange(self.table.shape[1])
        if len(self.table) == 1:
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
        """Each piece has a column for each machine."""
        n, stays_sparse = X.shape[0], sparse.issparse(X) and X.shape[1] > 1000
        width = self.frame.expansion.width if self.frame.expansion else 0
        width += 2 * len(self.biases)
        width += (X.nnz if stays_sparse else np.prod(X.shape)) // n
        for rows in pieces(n, max(64, BLOCK_ENTRIES // width)):
            yield self.model.sums(self.frame(X[rows])) + self.biases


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
            return Scorer(frame, LinearModel(self.W), self.biases)
        vectors = UserRows(self.vectors) if is_function(kernel) else self.vectors
        gram = frame.gram(vectors, self.support)
        model = KernelModel(gram, to_dense(self.table), self.counts)
        return Scorer(frame, model, self.biases)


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
