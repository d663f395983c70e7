"""Sort a grid's candidates by what they can share."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from numbers import Number
from typing import Any, NamedTuple, TypeVar

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from mlia_svm.estimators.classifiers import SVC, NuSVC
from mlia_svm.estimators.kernel_choice import is_precomputed
from mlia_svm.estimators.linear import LinearSVC, LinearSVR
from mlia_svm.estimators.outliers import OneClassSVM
from mlia_svm.estimators.pegasos_classifier import PegasosClassifier
from mlia_svm.estimators.regressors import SVR, NuSVR

# Not their subclasses, which may fit or predict in another way.
OURS = SVC, NuSVC, SVR, NuSVR, OneClassSVM, LinearSVC, LinearSVR, PegasosClassifier
ALONG_A_PATH = "nu", "epsilon", "C"
T = TypeVar("T")


class Candidate(NamedTuple):
    number: int
    model: Any  # the last step, unfitted


Path = list[Candidate]  # they differ only `ALONG_A_PATH`, and are in that order


class Family(NamedTuple):
    """Candidates that have the same earlier steps."""

    estimator: Any
    paths: list[Path]


def families(estimator: Any, grid: list[dict[str, Any]]) -> list[Family]:
    """A candidate is left out if it has nothing to share, or a parameter is wrong."""
    prefix = ""
    if type(estimator) is Pipeline and estimator.steps:
        prefix = f"{estimator.steps[-1][0]}__"

    def earlier(number: int) -> dict[str, Any]:
        return {k: v for k, v in grid[number].items() if not k.startswith(prefix)}

    found = []
    for numbers in grouped(range(len(grid)), lambda k: _key(earlier(k))):
        shared = earlier(numbers[0])
        whole = clone(estimator).set_params(**clone(shared, safe=False))
        last = whole.steps[-1][1] if prefix else whole
        if type(last) not in OURS or "steps" in shared or (prefix and not numbers[1:]):
            continue
        names, candidates = last.get_params(deep=False).keys(), []
        for k in numbers:
            own = {n.removeprefix(prefix): grid[k][n] for n in grid[k].keys() - shared}
            if own.keys() <= names and (model := _checked(last, own)) is not None:
                candidates.append(Candidate(k, model))
        candidates.sort(key=lambda each: _place(each.model))
        if paths := grouped(candidates, lambda each: _path_key(each.model)):
            found.append(Family(whole, paths))
    return found


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: dict[Hashable, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def changed(model: Any, **parameters: Any) -> Any:
    """A shallow copy. `clone` and `set_params` take longer than a small fit."""
    other = object.__new__(type(model))
    vars(other).update(vars(model), **parameters)
    return other


def _checked(model: Any, parameters: dict[str, Any]) -> Any:
    with suppress(ValueError, TypeError):
        other = changed(model, **parameters)
        other._check_parameters()
        _place(other)
        # A fold of a precomputed kernel has other columns.
        kinds = {is_precomputed(vars(each).get("kernel")) for each in (model, other)}
        return other if len(kinds) == 1 else None
    return None


def _place(model: Any) -> list[float]:
    return [float(vars(model).get(name, 0)) for name in ALONG_A_PATH]


def _path_key(model: Any) -> Hashable:
    unused = ["gamma"] * (vars(model).get("kernel") in ("linear", "precomputed"))
    return _key(vars(model), [*ALONG_A_PATH, *unused])


def _key(parameters: dict[str, Any], ignored: Iterable[str] = ()) -> Hashable:
    return frozenset(
        (name, type(value), value if isinstance(value, str | Number) else id(value))
        for name, value in parameters.items()
        if name not in ignored
    )
