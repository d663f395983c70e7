"""Train a kernel machine's path in many folds, as stacks of problems on one kernel matrix.

A fold is a line of row weights, 0 where a row is held out. C multiplies the weights, so each C
is a line too. The matrix has the held-out rows, but only to score them.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.core.convergence import is_unscaled
from mlia_svm.core.pieces import pieces, row_blocks
from mlia_svm.estimators.inputs import as_given, training_rows, training_targets
from mlia_svm.estimators.kernel_choice import (
    chosen_kernel,
    is_function,
    is_precomputed,
    may_be_indefinite,
    usable,
)
from mlia_svm.estimators.machines import Machines
from mlia_svm.estimators.search import tuning
from mlia_svm.estimators.search.folds import Fold, Results, result
from mlia_svm.estimators.search.plan import Path, changed, grouped
from mlia_svm.estimators.search.progress import Progress, StepBar
from mlia_svm.estimators.search.scoring import Part, Scoring
from mlia_svm.fast import KernelMatrix, Multipliers


class Posed(NamedTuple):
    """What a plain fit would make of a fold's training rows."""

    fold: Fold
    model: Any  # with the fold's classes
    kernel: Any
    y: Array
    weights: Array

    @classmethod
    def of(cls, model: Any, X: Matrix, fold: Fold) -> "Posed":
        model, (rows, y, params) = changed(model), fold.train
        y, weights = _targets_and_weights(model, y, len(rows), **params)
        is_measured = isinstance(model.gamma, str) and not is_precomputed(model.kernel)
        seen = X[rows[weights > 0]] if is_measured else X
        options = model.kernel, model.degree, model.gamma, model.coef0
        return cls(fold, model, chosen_kernel(*options, seen), y, weights)

    @property
    def classes(self) -> tuple[Any, ...]:
        return tuple(getattr(self.model, "classes_", ()))

    @property
    def variables_per_row(self) -> int:
        return max(len(self.classes) - 1, self.model._variables_per_row)


def stacked(
    X: Any,
    folds: list[Fold],
    path: Path,
    scoring: Scoring,
    threads: int,
    progress: Progress,
) -> Results:
    """The threads share `cache_size`."""
    results: Results = {}
    model, posed = path[0].model, []
    with suppress(Exception):  # a plain fit will report it
        X = training_rows(changed(model), X)
        for fold in folds:
            with suppress(Exception):
                posed.append(Posed.of(model, X, fold))
    for alike in grouped(posed, lambda each: (_identity(each.kernel), each.classes)):
        with suppress(Exception):
            walk = Walk(X, alike, path, model.cache_size / threads, progress)
            most = tuning.MOST_VARIABLES // walk.variables_per_fold
            for some in pieces(len(alike), max(1, most)):
                for found in walk.results(alike[some], scoring):
                    results.update(found)
                    progress.update(len(found))
    return results


class Walk:
    """Along a path, in folds that have the same kernel and the same classes."""

    def __init__(
        self,
        X: Matrix,
        folds: list[Posed],
        path: Path,
        cache_mb: float,
        progress: Progress,
    ) -> None:
        self.clock, self.path, self.bar = time.perf_counter(), path, StepBar(progress)
        _, self.model, self.kernel, *_ = folds[0]
        is_used = np.full(X.shape[0], is_precomputed(self.kernel))
        for each in folds:
            for part in each.fold.train, *each.fold.scored:
                is_used[part.rows] = True
        self.X = X if is_used.all() else X[is_used.nonzero()[0]]
        self.places, n = is_used.cumsum() - 1, self.X.shape[0]
        self.variables_per_fold = n * folds[0].variables_per_row
        largest = max((each.model for each in path), key=lambda model: model._C)
        bound = max(largest._largest_bound(each.y, each.weights) for each in folds)
        frame = bound, self.model._is_balanced
        self.K = KernelMatrix(usable(self.kernel), self.X, cache_mb, *frame)
        if 8 * n**2 <= tuning.HELD_SHARE * cache_mb * 2**20 and not self.K.is_linear:
            self.K.hold()

    def results(self, folds: list[Posed], scoring: Scoring) -> Iterator[Results]:
        y, weights = self._lines(folds)
        is_warm = self.model.max_iter == -1 and not may_be_indefinite(self.kernel)
        earlier: tuple[Machines, Array] | None = None
        for model, valid, C, candidates in self._calls(folds):
            lines = (weights[:, None] * C[:, None]).reshape(-1, weights.shape[1])
            start = _start(*earlier, C, len(folds)) if earlier else None
            trainer = model._trainer(self.K, self.bar)
            machines = model._machines(trainer, y, lines, start)
            earlier = (machines, C) if is_warm else None
            count, found = len(machines.b) // len(folds), {}
            fit_time = self._lap() / len(lines)
            for k, (fold, *_) in enumerate(folds):
                if not valid[k]:
                    continue
                own = machines.between(k * count, (k + 1) * count)
                self._warn_if_short(model, own, len(C))
                scores = [self._scores(own, len(C), p, scoring) for p in fold.scored]
                times = fit_time, self._lap() / len(C)
                for line, numbers in enumerate(candidates):
                    one = result([part[line] for part in scores], *times)
                    found |= {(number, fold.number): one for number in numbers}
            yield found

    def _lines(self, folds: list[Posed]) -> tuple[Array, Array]:
        n = self.X.shape[0]
        y, weights = np.zeros(n, folds[0].y.dtype), np.zeros((len(folds), n))
        for line, each in zip(weights, folds, strict=True):
            rows, counts = self.places[each.fold.train.rows], each.weights > 0
            y[rows[counts]], line[rows] = each.y[counts], each.weights
        return y, weights

    def _calls(
        self, folds: list[Posed]
    ) -> Iterator[tuple[Any, list[bool], Array, list[list[int]]]]:
        """A model at C = 1, the folds that it suits, some C, and the candidates for each C.

        Each C is one step above the C that had its place in the call before.
        """
        runs = grouped(self.path, lambda each: _width(each.model))
        runs_of_C = [grouped(run, lambda each: each.model._C) for run in runs]
        room = tuning.VARIABLES_PER_CALL // (self.variables_per_fold * len(folds))
        for run in runs_of_C:
            first, calls = run[0][0].model, -(-len(run) // max(1, room))
            model = changed(self.model, **vars(first) | {"C": 1.0})
            valid = [
                first is self.path[0].model or _suits(first, f.fold) for f in folds
            ]
            for call in range(calls):
                C = np.array([same[0].model._C for same in run[call::calls]])
                numbers = [[each.number for each in same] for same in run[call::calls]]
                yield model, valid, C, numbers

    def _scores(
        self, machines: Machines, lines: int, part: Part, scoring: Scoring
    ) -> list[Any]:
        rows, count = self.places[part.rows], len(machines.b) // lines
        if found := scoring.at_once(self._stand_in(machines, count), rows, part):
            return found
        each = (machines.between(k * count, (k + 1) * count) for k in range(lines))
        return [scoring.of(self._stand_in(own, count), rows, part) for own in each]

    def _stand_in(self, machines: Machines, count: int) -> Any:
        """A model that takes row numbers for X. It answers once for every `count` machines."""
        sign = getattr(self.model, "_sign", 1)

        def scores(rows: Array) -> Iterator[Array]:
            for some in row_blocks(len(rows), 2 * len(machines.b)):
                yield sign * machines.scores(self.K, rows[some]).reshape(-1, count)

        return changed(self.model, _scores=scores)

    def _warn_if_short(self, model: Any, machines: Machines, lines: int) -> None:
        met, count = machines.certificate.meets(model.tol), len(machines.b) // lines
        for k in np.flatnonzero(~np.reshape(met, (lines, -1)).all(axis=1)):
            proof = machines.between(k * count, (k + 1) * count).certificate.worst()
            scalable = is_unscaled(as_given(self.X), self.kernel)
            model._warn(proof, scalable, " in a fold of the search")

    def _lap(self) -> float:
        before, self.clock = self.clock, time.perf_counter()
        return self.clock - before


def _start(machines: Machines, before: Array, C: Array, folds: int) -> Multipliers:
    """Each line starts from the one that had its place, or from its fold's last."""
    numbers = np.arange(len(machines.b)).reshape(folds, len(before), -1)
    places = np.minimum(np.arange(len(C)), len(before) - 1)
    growth = np.ones(numbers.shape)
    growth[:, places[::-1]] = (C / before[places])[::-1, None]
    start = machines.as_start(1.0)
    start = start._replace(growth=start.growth * growth.ravel())
    return start.some(numbers[:, places].ravel())


def _targets_and_weights(
    model: Any, y: Any, n: int, sample_weight: Any = None
) -> tuple[Array, Array]:
    y, weights = model._targets_and_weights(
        training_targets(model, y), sample_weight, n
    )
    return y, weights


def _suits(model: Any, fold: Fold) -> bool:
    """A fold may be too uneven for a nu."""
    rows, y, params = fold.train
    with suppress(ValueError):
        _targets_and_weights(changed(model), y, len(rows), **params)
        return True
    return False


def _width(model: Any) -> Any:
    return vars(model).get("nu"), vars(model).get("epsilon")


def _identity(kernel: Any) -> Any:
    return id(kernel) if is_function(kernel) else kernel
