"""The usual metrics, for many models at once. Each line of `found` is one model's answers.

scikit-learn's own check their input for longer than a small fit takes. A metric here returns
NaN where scikit-learn would warn, fail or use a special rule, and so leaves that to it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array

Metric = Callable[[Array, Array, Array], Array | float]  # of y, found and weights


def _mean(values: Array, weights: Array) -> Array:
    return np.asarray((values * weights).sum(axis=-1) / weights.sum())


def _accuracy(y: Array, found: Array, weights: Array) -> Array:
    return _mean(found == y, weights)


def _r2(y: Array, found: Array, weights: Array) -> Array | float:
    if not np.ptp(y[weights > 0]) > 0:
        return np.nan
    variance = _mean((y - _mean(y, weights)) ** 2, weights)
    return 1 - _mean((found - y) ** 2, weights) / variance


class Counts(NamedTuple):
    """Weights of rows, with a column for each class."""

    right: Array
    predicted: Array
    true: Array


def _by_class(combine: Callable[[Counts], Array]) -> Metric:
    def metric(y: Array, found: Array, weights: Array) -> Array | float:
        classes = np.unique(y)
        if len(classes) < 2 or not weights.all():
            return np.nan
        terms = (y, (found == y) * weights), (found, weights), (y, weights)
        counts = (
            np.transpose([((labels == label) * w).sum(axis=-1) for label in classes])
            for labels, w in terms
        )
        is_known = np.isin(found, classes).all(axis=1)
        return np.where(is_known, combine(Counts(*counts)), np.nan)

    return metric


def _averages(name: str, ratio: Callable[[Counts], Array]) -> dict[str | None, Metric]:
    def of_class_1(y: Array, found: Array, weights: Array) -> Array | float:
        if (classes := np.unique(y).tolist()) not in ([0, 1], [-1, 1], [1, 2]):
            return np.nan
        return _by_class(lambda c: ratio(c)[:, classes.index(1)])(y, found, weights)

    return {
        name: of_class_1,
        f"{name}_macro": _by_class(lambda c: ratio(c).mean(axis=1)),
        f"{name}_weighted": _by_class(lambda c: _mean(ratio(c), c.true)),
        f"{name}_micro": _accuracy,
    }


def _matthews(counts: Counts) -> Array:
    right, predicted, true = counts

    def covariance(same: Array, one: Array, other: Array) -> Array:
        return np.asarray(same.sum(-1) * one.sum(-1) - (one * other).sum(-1))

    variances = covariance(true, true, true) * covariance(
        predicted, predicted, predicted
    )
    found = covariance(right, predicted, true) / np.sqrt(variances)
    return np.where(variances > 0, found, 0.0)


def _by_score(area: Callable[[Array, Array], float]) -> Metric:
    """`area` takes the weights of the positive and the negative rows at each score, rising."""

    def metric(y: Array, found: Array, weights: Array) -> Array:
        is_positive = y == np.unique(y)[1]
        sides = weights * is_positive, weights * ~is_positive
        lines = (np.unique(scores, return_inverse=True)[1] for scores in found)
        return np.array([area(*(np.bincount(at, w) for w in sides)) for at in lines])

    return metric


def _roc_auc(plus: Array, minus: Array) -> float:
    """The share of pairs of a positive and a negative row that are in order. A tie is half."""
    return float(plus @ (minus.cumsum() - minus / 2) / (plus.sum() * minus.sum()))


def _precision_area(plus: Array, minus: Array) -> float:
    plus, minus = plus[::-1], minus[::-1]
    return float(_mean(plus.cumsum() / (plus + minus).cumsum(), plus))


def _average_precision(y: Array, found: Array, weights: Array) -> Array | float:
    is_of_class_1 = np.unique(y).tolist()[1] == 1
    return _by_score(_precision_area)(y, found, weights) if is_of_class_1 else np.nan


# By scikit-learn's names. None is the estimator's own `score`.
OF_LABELS: dict[str | None, Metric] = {
    None: _accuracy,
    "accuracy": _accuracy,
    "balanced_accuracy": _by_class(lambda c: (c.right / c.true).mean(axis=1)),
    "matthews_corrcoef": _by_class(_matthews),
    **_averages("precision", lambda c: c.right / c.predicted),
    **_averages("recall", lambda c: c.right / c.true),
    **_averages("f1", lambda c: 2 * c.right / (c.predicted + c.true)),
}
OF_BINARY_SCORES: dict[str | None, Metric] = {
    "roc_auc": _by_score(_roc_auc),
    "average_precision": _average_precision,
}
OF_NUMBERS: dict[str | None, Metric] = {
    None: _r2,
    "r2": _r2,
    "neg_mean_absolute_error": lambda y, f, w: -_mean(abs(f - y), w),
    "neg_mean_squared_error": lambda y, f, w: -_mean((f - y) ** 2, w),
    "neg_root_mean_squared_error": lambda y, f, w: -np.sqrt(_mean((f - y) ** 2, w)),
}
