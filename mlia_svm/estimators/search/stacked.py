"""Train a kernel machine's path in many folds, as stacks of problems on one kernel matrix.

A fold is a line of row weights, 0 where a row is held out. C multiplies the weights, so each C
is a line too. The matrix has the held-out rows, but only to score them.

Every problem starts from 0. A start from the C before saves few pair steps, and costs a pass
over the matrix.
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
    usable,
)
from mlia_svm.estimators.machines import Machines
from mlia_svm.estimators.search import tuning
from mlia_svm.estimators.search.folds import Fold, Results, result
from mlia_svm.estimators.search.plan import Path, changed, grouped
from mlia_svm.estimators.search.progress import Progress, StepBar
from mlia_svm.estimators.search.scoring import Part, Scoring
from mlia_svm.fast import KernelMatrix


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
    progress: Progress,
) -> Results:
    results: Results = {}
    model, posed = path[0].model, []
    with suppress(Exception):  # a plain fit will report it
        X = training_rows(changed(model), X)
        for fold in folds:
            with suppress(Exception):
                posed.append(Posed.of(model, X, fold))
    for alike in grouped(posed, lambda each: (_identity(each.kernel), each.classes)):
        with suppress(Exception):
            for found in Walk(X, alike, path, progress).results(scoring):
                results |= found
                progress.update(len(found))
    return results


class Walk:
    """Along a path, in folds that have the same kernel and the same classes."""

    def __init__(
        self,
        X: Matrix,
        folds: list[Posed],
        path: Path,
        progress: Progress,
    ) -> None:
        self.folds, self.path, self.bar = folds, path, StepBar(progress)
        self.clock = time.perf_counter()
        _, self.model, self.kernel, *_ = folds[0]
        is_used = np.full(X.shape[0], is_precomputed(self.kernel))
        for each in folds:
            for part in each.fold.train, *each.fold.scored:
                is_used[part.rows] = True
        self.X = X if is_used.all() else X[is_used.nonzero()[0]]
        self.places, n = is_used.cumsum() - 1, self.X.shape[0]
        largest = max((each.model for each in path), key=lambda model: model._C)
        bound = max(largest._largest_bound(each.y, each.weights) for each in folds)
        cache_mb, frame = self.model.cache_size, (bound, self.model._is_balanced)
        self.K = KernelMatrix(usable(self.kernel), self.X, cache_mb, *frame)
        if tuning.can_hold(n, cache_mb) and not self.K.is_linear:
            self.K.hold()
        weights = self.K.X.shape[1] if self.K.is_linear else 0
        self.room = tuning.lines_per_call(n, folds[0].variables_per_row, weights)

    def results(self, scoring: Scoring) -> Iterator[Results]:
        for model, folds, by_C in self._calls():
            (y, weights), C = self._lines(folds), [same[0].model._C for same in by_C]
            lines = (weights[:, None] * np.c_[C]).reshape(-1, len(y))
            machines = model._machines(model._trainer(self.K, self.bar), y, lines, None)
            self._warn_if_short(model, machines, len(lines))
            fit_time = self._lap() / len(lines)
            for (fold, *_), own in zip(folds, _cut(machines, len(folds)), strict=True):
                scores = [self._scores(own, len(C), p, scoring) for p in fold.scored]
                times = fit_time, self._lap() / len(C)
                yield {
                    (candidate.number, fold.number): result(line, *times)
                    for same, *line in zip(by_C, *scores, strict=True)
                    for candidate in same
                }

    def _calls(self) -> Iterator[tuple[Any, list[Posed], list[Path]]]:
        """A model with C = 1, some folds, and the candidates at each of some C."""
        for run in grouped(self.path, lambda each: _all_but_C(each.model)):
            first, by_C = run[0].model, grouped(run, lambda each: each.model._C)
            model, folds = changed(self.model, **vars(first) | {"C": 1.0}), self.folds
            if first is not self.path[0].model:
                folds = [each for each in folds if _suits(first, each.fold)]
            for some in pieces(len(folds), max(1, self.room // len(by_C))):
                for own in pieces(len(by_C), self.room):
                    yield model, folds[some], by_C[own]

    def _lines(self, folds: list[Posed]) -> tuple[Array, Array]:
        n = self.X.shape[0]
        y, weights = np.zeros(n, folds[0].y.dtype), np.zeros((len(folds), n))
        for line, each in zip(weights, folds, strict=True):
            rows, counts = self.places[each.fold.train.rows], each.weights > 0
            y[rows[counts]], line[rows] = each.y[counts], each.weights
        return y, weights

    def _scores(
        self, machines: Machines, lines: int, part: Part, scoring: Scoring
    ) -> list[Any]:
        rows, count = self.places[part.rows], len(machines.b) // lines
        found = scoring.at_once(self._stand_in(machines, count), rows, part, lines)
        for k in range(lines):
            if found[k] is None:
                own = machines.between(k * count, (k + 1) * count)
                found[k] = scoring.of(self._stand_in(own, count), rows, part)
        return found

    def _stand_in(self, machines: Machines, count: int) -> Any:
        """A model that takes row numbers for X. It answers once for every `count` machines."""
        sign = getattr(self.model, "_sign", 1)

        def scores(rows: Array) -> Iterator[Array]:
            for some in row_blocks(len(rows), 2 * len(machines.b)):
                yield sign * machines.scores(self.K, rows[some]).reshape(-1, count)

        return changed(self.model, _scores=scores)

    def _warn_if_short(self, model: Any, machines: Machines, lines: int) -> None:
        if machines.certificate.meets(model.tol).all():
            return
        scalable = is_unscaled(as_given(self.X), self.kernel)
        for own in _cut(machines, lines):
            if not (proof := own.certificate.worst()).meets(model.tol):
                model._warn(proof, scalable, " in a fold of the search")

    def _lap(self) -> float:
        before, self.clock = self.clock, time.perf_counter()
        return self.clock - before


def _cut(machines: Machines, parts: int) -> Iterator[Machines]:
    count = len(machines.b) // parts
    for k in range(parts):
        yield machines.between(k * count, (k + 1) * count) if parts > 1 else machines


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


def _all_but_C(model: Any) -> Any:
    return vars(model).get("nu"), vars(model).get("epsilon")


def _identity(kernel: Any) -> Any:
    return id(kernel) if is_function(kernel) else kernel
