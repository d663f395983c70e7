"""The usual metrics, for many models at once. Each line of `found` is one model's answers.

scikit-learn's own check their input for longer than a small fit takes. A metric here returns
None where scikit-learn would warn, fail or use a special rule, and so leaves that to it.
"""

from collections.abc import Callable

import numpy as np

from mlia_svm.core.checks import Array

Metric = Callable[[Array, Array, Array], Array | None]  # of y, found and weights


def _mean(values: Array, weights: Array) -> Array:
    return np.asarray((values * weights).sum(axis=-1) / weights.sum())


def _accuracy(y: Array, found: Array, weights: Array) -> Array:
    return _mean(found == y, weights)


def _r2(y: Array, found: Array, weights: Array) -> Array | None:
    if not np.ptp(y[weights > 0]) > 0:
        return None
    variance = _mean((y - _mean(y, weights)) ** 2, weights)
    return 1 - _mean((found - y) ** 2, weights) / variance


def _by_class(combine: Callable[[Array, Array, Array], Array]) -> Metric:
    """`combine` takes each class's recall, F1 and weight."""

    def metric(y: Array, found: Array, weights: Array) -> Array | None:
        classes = np.unique(y[weights > 0])
        if len(classes) < 2 or not np.isin(found, classes).all() or not weights.all():
            return None
        right, predicted, true = (
            np.transpose([((labels == label) * w).sum(axis=-1) for label in classes])
            for labels, w in [
                (y, (found == y) * weights),
                (found, weights),
                (y, weights),
            ]
        )
        return combine(right / true, 2 * right / (predicted + true), true)

    return metric


def _f1(y: Array, found: Array, weights: Array) -> Array | None:
    if (classes := np.unique(y).tolist()) not in ([0, 1], [-1, 1], [1, 2]):
        return None
    return _by_class(lambda _, f1, __: f1[:, classes.index(1)])(y, found, weights)


def _roc_auc(y: Array, found: Array, weights: Array) -> Array:
    """The share of pairs of a positive and a negative row that are in order. A tie is half."""
    is_positive, areas = y == np.unique(y)[1], []
    for scores in found:
        places = np.unique(scores, return_inverse=True)[1]
        plus, minus = (
            np.bincount(places, weights * s) for s in (is_positive, ~is_positive)
        )
        areas.append(plus @ (minus.cumsum() - minus / 2) / (plus.sum() * minus.sum()))
    return np.array(areas)


# By scikit-learn's names. None is the estimator's own `score`.
OF_LABELS: dict[str | None, Metric] = {
    None: _accuracy,
    "accuracy": _accuracy,
    "balanced_accuracy": _by_class(lambda recall, *_: recall.mean(axis=1)),
    "f1": _f1,
    "f1_macro": _by_class(lambda _, f1, __: f1.mean(axis=1)),
    "f1_weighted": _by_class(lambda _, f1, true: _mean(f1, true)),
}
OF_BINARY_SCORES: dict[str | None, Metric] = {"roc_auc": _roc_auc}
OF_NUMBERS: dict[str | None, Metric] = {
    None: _r2,
    "r2": _r2,
    "neg_mean_absolute_error": lambda y, f, w: -_mean(abs(f - y), w),
    "neg_mean_squared_error": lambda y, f, w: -_mean((f - y) ** 2, w),
    "neg_root_mean_squared_error": lambda y, f, w: -np.sqrt(_mean((f - y) ** 2, w)),
}
