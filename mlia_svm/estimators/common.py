"""What the estimators share: weights, labels, a warning, and fits that leave no half-made state."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
from sklearn import exceptions
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_class_weight

from mlia_svm import core
from mlia_svm.core.checks import Array, finite_array
from mlia_svm.estimators.validation import encoded_labels


class ConvergenceWarning(core.ConvergenceWarning, exceptions.ConvergenceWarning):
    """A filter for either package's warning catches it."""


@contextmanager
def all_or_nothing(estimator: object) -> Iterator[None]:
    """After an error or a Ctrl-C, the estimator is as it was before."""
    before = vars(estimator).copy()
    try:
        yield
    except BaseException:
        estimator.__dict__ = before
        raise


def set_parameters(arguments: dict[str, Any]) -> None:
    """For an estimator's `__init__`, which passes its `locals()`."""
    parameters = {name: value for name, value in arguments.items() if name != "self"}
    vars(arguments["self"]).update(parameters)


def checked_weights(sample_weight: Any, n: int) -> Array:
    if sample_weight is None:
        return np.ones(n)
    weights = finite_array("sample_weight", np.asarray(sample_weight))
    if weights.shape not in ((), (n,)):
        raise ValueError(
            f"sample_weight must have shape ({n},), one weight per row, not {weights.shape}"
        )
    if (weights < 0).any():
        raise ValueError(
            f"sample_weight must not be negative, but holds {weights.min()}"
        )
    return np.broadcast_to(weights, n).copy()


def training_weights(sample_weight: Any, n: int) -> Array:
    """Those of a whole fit, which needs at least one row that counts."""
    if sample_weight is not None:
        given = finite_array("sample_weight", np.asarray(sample_weight))
        if given.size and given.max() <= 0:
            raise ValueError(
                "Invalid input - all samples have zero or negative weights. "
                "sample_weight must not be negative, and needs an entry above zero"
            )
    return checked_weights(sample_weight, n)


def class_weights(class_weight: Any, classes: Array, y: Array, weights: Array) -> Array:
    """One factor for each class. "balanced" is inversely as the number of its rows."""
    if class_weight is None:
        return np.ones(len(classes))
    if isinstance(class_weight, str) and class_weight == "balanced":
        counts = np.bincount(np.searchsorted(classes, y), weights > 0, len(classes))
        return counts[counts > 0].mean() / np.where(counts > 0, counts, np.inf)
    if not isinstance(class_weight, dict):
        raise ValueError(
            f'class_weight must be None, "balanced" or a dict, got {class_weight!r}'
        )
    labels = classes.tolist()
    if class_weight.keys() <= set(labels):
        factors = np.array([class_weight.get(label, 1) for label in labels], float)
    else:
        factors = compute_class_weight(class_weight, classes=classes, y=y)
    if (finite_array("class_weight", factors) < 0).any():
        raise ValueError(f"class_weight must not be negative, got {class_weight!r}")
    return factors


def weighted_classes(
    y: Array, sample_weight: Any, class_weight: Any
) -> tuple[Array, Array, Array]:
    """The classes to tell apart, their factors, and each row's weight. Weight 0 means absent."""
    present, codes = encoded_labels(y)
    weights = training_weights(sample_weight, len(y))
    factors = class_weights(class_weight, present, y, weights)
    weights *= factors[codes]
    counted = np.bincount(codes, weights) > 0
    classes = present[counted]
    if len(classes) < 2:
        which = "" if len(present) < 2 else " with a weight above zero"
        found = "one class" if len(classes) else "no class"
        raise ValueError(
            f"y has {found}{which}, {classes.tolist()}; training needs at least two"
        )
    return classes, factors[counted], weights


def seed_from(random_state: Any) -> int:
    if type(random_state) is int:
        return _first_draw(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


@lru_cache
def _first_draw(seed: int) -> int:
    """Seeding a `RandomState` takes as long as a small fit."""
    return seed_from(check_random_state(seed))
