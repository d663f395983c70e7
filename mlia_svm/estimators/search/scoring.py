"""Score a fit. scikit-learn's metrics check their input for longer than a small fit takes,
so the usual ones are also here, for the predictions of many models at once."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.metrics import get_scorer
from sklearn.model_selection._validation import _score

from mlia_svm.core.checks import Array
from mlia_svm.estimators.common import checked_weights

Metric = Callable[[Array, Array, Array], Array]  # of y, predictions and weights


def _accuracy(y: Array, predicted: Array, weights: Array) -> Array:
    return np.asarray((predicted == y) @ weights / weights.sum())


def _squared_error(y: Array, predicted: Array, weights: Array) -> Array:
    return np.asarray((predicted - y) ** 2 @ weights / weights.sum())


def _r2(y: Array, predicted: Array, weights: Array) -> Array:
    variance = _squared_error(y, y @ weights / weights.sum(), weights)
    return 1 - _squared_error(y, predicted, weights) / variance


OF_CLASSIFIERS: dict[str | None, Metric] = {None: _accuracy, "accuracy": _accuracy}
OF_REGRESSORS: dict[str | None, Metric] = {
    None: _r2,
    "r2": _r2,
    "neg_mean_squared_error": lambda *each: -_squared_error(*each),
    "neg_root_mean_squared_error": lambda *each: -np.sqrt(_squared_error(*each)),
    "neg_mean_absolute_error": lambda y, p, w: -abs(p - y) @ w / w.sum(),
}


class Part(NamedTuple):
    """Rows to be scored."""

    rows: Array
    y: Any
    params: dict[str, Any]  # for the scorer


class Scoring(NamedTuple):
    asked: Any  # the argument `scoring`
    scorer: Any  # what scikit-learn made of it
    error_score: Any

    @property
    def _each(self) -> dict[Any, Any]:
        """By its name in the results. A single one has the name None."""
        if isinstance(self.asked, list | tuple | set):
            return {name: name for name in self.asked}
        return self.asked if isinstance(self.asked, dict) else {None: self.asked}

    @property
    def is_built_in(self) -> bool:
        return not any(map(callable, self._each.values()))

    @property
    def only_predicts(self) -> bool:
        """The user's own function may look at anything in a model."""
        made = type(get_scorer("accuracy"))
        return all(not callable(s) or type(s) is made for s in self._each.values())

    @property
    def needs_probabilities(self) -> bool:
        scorers = (get_scorer(s) for s in self._each.values() if s is not None)
        methods = (np.ravel(scorer._response_method)[0] for scorer in scorers)
        return any("proba" in method for method in methods)

    def of(self, model: Any, X: Any, part: Part) -> Any:
        return _score(model, X, part.y, self.scorer, part.params, self.error_score)

    def at_once(self, model: Any, X: Any, part: Part) -> list[Any] | None:
        """For each of the predictions that the model makes of a row, if the metrics are here."""
        known = OF_CLASSIFIERS if is_classifier(model) else {}
        known = OF_REGRESSORS if is_regressor(model) else known
        if not self.is_built_in or not known.keys() >= set(self._each.values()):
            return None
        y = np.asarray(part.y, float if known is OF_REGRESSORS else None)
        weights = checked_weights(part.params.get("sample_weight"), len(y))
        if y.ndim != 1 or not weights.any():
            return None
        if known is OF_REGRESSORS and not np.ptp(y[weights > 0]) > 0:
            return None  # scikit-learn has its own rules for these
        predicted = model.predict(X).reshape(len(y), -1).T
        found = [known[s](y, predicted, weights).tolist() for s in self._each.values()]
        if None in self._each:
            return list(found[0])
        lines = zip(*found, strict=True)
        return [dict(zip(self._each, line, strict=True)) for line in lines]
