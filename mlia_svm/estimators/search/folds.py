"""The data of a search, and a fold's rows as the last step of a pipeline sees them."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.metaestimators import _safe_split
from sklearn.utils.validation import _check_method_params, _num_samples

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.estimators.search.scoring import Part, Scoring
from mlia_svm.estimators.validation import checked_rows

Results = dict[tuple[int, int], dict[str, Any]]  # by candidate and fold


class Fold(NamedTuple):
    number: int
    train: Part  # its `params` are for `fit`
    scored: list[Part]  # the held-out rows, and the training rows if they are wanted


class Search(NamedTuple):
    X: Any
    y: Any
    splits: list[tuple[Array, Array]]
    fit_params: dict[str, Any]
    score_params: dict[str, Any]
    scoring: Scoring
    scores_train: bool

    def fold(self, number: int) -> Fold:
        def part(rows: Array, params: dict[str, Any]) -> Part:
            y = None if self.y is None else _safe_indexing(self.y, rows)
            return Part(rows, y, _check_method_params(self.X, params, rows))

        everyone = np.arange(_num_samples(self.X))
        train, test = (everyone[np.asarray(rows)] for rows in self.splits[number])
        scored = [test, train][: 1 + self.scores_train]
        parts = [part(rows, self.score_params) for rows in scored]
        return Fold(number, part(train, self.fit_params), parts)


class Features(NamedTuple):
    """A fold after the earlier steps, which were fitted to its training rows alone."""

    estimator: Any  # with those steps fitted
    X: Any  # all rows, before those steps
    fold: Fold
    train: Any
    scored: list[Any]

    @classmethod
    def of(cls, estimator: Any, X: Any, fold: Fold) -> "Features":
        rows, y, params = fold.train
        train = _safe_split(estimator, X, None, rows)[0]
        scored = [_safe_split(estimator, X, None, p.rows, rows)[0] for p in fold.scored]
        if isinstance(estimator, Pipeline):
            estimator, name = clone(estimator), estimator.steps[-1][0]
            estimator.steps[-1], last = (name, "passthrough"), f"{name}__"
            earlier = {k: v for k, v in params.items() if not k.startswith(last)}
            params = {k.removeprefix(last): params[k] for k in params.keys() - earlier}
            train = estimator.fit_transform(train, y, **earlier)
            for _, step in estimator.steps:
                if step not in (None, "passthrough"):
                    scored = [step.transform(each) for each in scored]
        return cls(
            estimator, X, fold._replace(train=Part(rows, y, params)), train, scored
        )

    def given(self, whole: Any, part: Part) -> Any:
        """A fresh copy of its rows of X, as a step may change them in place."""
        return _safe_split(whole, self.X, None, part.rows, self.fold.train.rows)[0]

    def whole(self, model: Any) -> Any:
        """The user's estimator, with this as its last step."""
        if not isinstance(self.estimator, Pipeline):
            return model
        pipeline, (*earlier, (name, _)) = copy(self.estimator), self.estimator.steps
        pipeline.steps = [*earlier, (name, model)]
        return pipeline

    def joined(self, model: Any) -> tuple[Matrix, Fold]:
        """All rows in one matrix, and the fold in its row numbers."""
        model = copy(model)
        blocks = [checked_rows(model, self.train, reset=True)]
        blocks += [checked_rows(model, X) for X in self.scored]
        edges = np.cumsum([0] + [X.shape[0] for X in blocks])
        train, *scored = (
            part._replace(rows=np.arange(*edges[k : k + 2]))
            for k, part in enumerate([self.fold.train, *self.fold.scored])
        )
        is_sparse = sparse.issparse(blocks[0])
        X = sparse.vstack(blocks, "csr") if is_sparse else np.vstack(blocks)
        return X, Fold(self.fold.number, train, scored)


def result(scores: list[Any], fit_time: float, score_time: float) -> dict[str, Any]:
    """In the form of scikit-learn's own. `scores` has one entry for each scored part."""
    named = dict(zip(["test_scores", "train_scores"], scores, strict=False))
    return {**named, "fit_time": fit_time, "score_time": score_time, "fit_error": None}
