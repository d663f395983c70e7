"""What the estimators that keep w share: their rows, scores, and one class against the rest."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.extmath import safe_sparse_dot

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.estimators.validation import check_fitted, checked_rows
from mlia_svm.fast import to_dense
from mlia_svm.pegasos.data import MAX_FEATURES


class LinearEstimator(BaseEstimator):
    coef_: Any
    intercept_: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _scores(self, X: Any) -> Array:
        check_fitted(self)
        X = checked_rows(self, X)
        return safe_sparse_dot(X, self.coef_.T, dense_output=True) + self.intercept_

    def _lazily(self, method: str, X: Any) -> Any:
        from mlia_svm.estimators.on_dask import by_blocks

        check_fitted(self)
        return by_blocks(self, method, X)

    def _check_size(self, models: int) -> None:
        if (size := models * self.n_features_in_) > MAX_FEATURES:
            raise ValueError(
                f"{f'{models:,} classes and ' * (models > 1)}{self.n_features_in_:,} features "
                f"need {size:,} coefficients; the limit is {MAX_FEATURES:,}"
            )


class LinearClassifier(ClassifierMixin, LinearEstimator):
    classes_: Array

    def decision_function(self, X: Any) -> Array:
        """A score for each row, positive for `classes_[1]`, or with more classes one for each."""
        if is_dask(X):
            return self._lazily("decision_function", X)
        scores = self._scores(X)
        return scores.ravel() if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> Array:
        """The class with the highest score."""
        if is_dask(X):
            return self._lazily("predict", X)
        scores = self.decision_function(X)
        best = (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        return self.classes_[best]

    def sparsify(self) -> Self:
        """Store `coef_` as a sparse matrix, which saves room if most of it is 0."""
        check_fitted(self)
        self.coef_ = sparse.csr_matrix(self.coef_)
        return self

    def densify(self) -> Self:
        """Store `coef_` as an array again."""
        check_fitted(self)
        self.coef_ = to_dense(self.coef_)
        return self

    @property
    def _positives(self) -> Array:
        """The class that each row of `coef_` tells from the rest."""
        return self.classes_[1:] if len(self.classes_) == 2 else self.classes_


def is_dask(X: Any) -> bool:
    return hasattr(type(X), "__dask_graph__") and type(X).__module__.startswith("dask")


def counted_rows(X: Matrix, y: Array, weights: Array) -> tuple[Matrix, Array, Array]:
    """Those with a weight. One that is next to nothing is raised, so that C times it is not 0."""
    if not (kept := weights > 0).all():
        X, y, weights = X[kept], y[kept], weights[kept]
    return X, y, np.maximum(weights, 1e-100 * weights.max())
