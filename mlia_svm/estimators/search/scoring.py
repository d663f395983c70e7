"""Score fits: many at once where `metrics` has the formula, and else by scikit-learn's scorer."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer
from sklearn.model_selection._validation import _score

from mlia_svm.core.checks import Array
from mlia_svm.estimators.common import checked_weights
from mlia_svm.estimators.search.metrics import (
    OF_BINARY_SCORES,
    OF_LABELS,
    OF_NUMBERS,
    Metric,
)


class Part(NamedTuple):
    """Some rows of the data."""

    rows: Array
    y: Any
    params: dict[str, Any]  # for the scorer, or for `fit`


@dataclass(frozen=True)
class Scoring:
    asked: Any  # the argument `scoring`
    scorer: Any  # what scikit-learn made of it
    error_score: Any

    @cached_property
    def _each(self) -> dict[Any, Any]:
        """By its name in the results. A single one has the name None."""
        if isinstance(self.asked, list | tuple):
            return {name: name for name in self.asked}
        return self.asked if isinstance(self.asked, dict) else {None: self.asked}

    @cached_property
    def is_built_in(self) -> bool:
        return not any(map(callable, self._each.values()))

    @cached_property
    def only_predicts(self) -> bool:
        """As those of `make_scorer` do. Another function may look at anything in a model."""
        functions = filter(callable, self._each.values())
        return all(type(each) is type(get_scorer("r2")) for each in functions)

    @cached_property
    def needs_probabilities(self) -> bool:
        scorers = (get_scorer(s) for s in self._each.values() if s is not None)
        methods = (np.ravel(scorer._response_method)[0] for scorer in scorers)
        return any("proba" in method for method in methods)

    def of(self, model: Any, X: Any, part: Part) -> Any:
        return _score(model, X, part.y, self.scorer, part.params, self.error_score)

    def at_once(self, model: Any, X: Any, part: Part, count: int) -> list[Any]:
        """A score for each of the model's `count` answers for a row. None is left to `of`."""
        y = np.asarray(part.y)
        if not self.is_built_in or y.ndim != 1:
            return [None] * count
        weights = checked_weights(part.params.get("sample_weight"), len(y))
        metrics = [_metric(name, model, y, weights) for name in self._each.values()]
        if None in metrics or not weights.any():
            return [None] * count
        answers, table = {}, np.empty((len(metrics), count))
        for line, (method, metric) in zip(table, filter(None, metrics), strict=True):
            if method not in answers:
                answers[method] = getattr(model, method)(X).reshape(len(y), -1).T
            with np.errstate(divide="ignore", invalid="ignore"):
                line[:] = metric(y, answers[method], weights)
        named = (dict(zip(self._each, own, strict=True)) for own in table.T.tolist())
        return [
            None if any(map(math.isnan, scores.values())) else scores.get(None, scores)
            for scores in named
        ]


def _metric(
    name: Any, model: Any, y: Array, weights: Array
) -> tuple[str, Metric] | None:
    """With the method whose answers it takes."""
    if isinstance(model, RegressorMixin) and name in OF_NUMBERS:
        is_plain = y.dtype.kind in "iuf" and np.isfinite(y).all()
        return ("predict", OF_NUMBERS[name]) if is_plain else None
    if not isinstance(model, ClassifierMixin):
        return None
    labels, classes = set(y.tolist()), set(model.classes_.tolist())
    if name in OF_LABELS and labels <= classes:
        return "predict", OF_LABELS[name]
    is_binary = len(classes) == 2 and labels == classes and weights.all()
    if name in OF_BINARY_SCORES and is_binary:
        return "decision_function", OF_BINARY_SCORES[name]
    return None
