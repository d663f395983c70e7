"""Walk a path in one fold by calls of `fit`. A linear machine starts from the answer before."""

import time
from contextlib import suppress
from copy import deepcopy
from typing import Any

from mlia_svm.estimators.linear import LinearSVC, LinearSVR
from mlia_svm.estimators.search.folds import Features, Results, result
from mlia_svm.estimators.search.plan import Path, changed
from mlia_svm.estimators.search.progress import Progress
from mlia_svm.estimators.search.scoring import Scoring


def one_by_one(
    features: Features, path: Path, scoring: Scoring, progress: Progress
) -> Results:
    results: Results = {}
    fold, last = features.fold, None
    for number, candidate in path:
        start, parameters = time.perf_counter(), vars(candidate).copy()
        if "random_state" in parameters:  # every fit draws from the same state
            parameters["random_state"] = deepcopy(candidate.random_state)
        model = changed(candidate if last is None else last, **parameters)
        with suppress(Exception):  # a plain fit will report it
            _fit(model, features)
            # An answer that is cut short depends on its start.
            last = model if _starts_warm(model) and model.converged_ else None
            fitted = time.perf_counter()
            scores = _scores(model, features, scoring)
            times = fitted - start, time.perf_counter() - fitted
            results[number, fold.number] = result(scores, *times)
            progress.update()
        progress.check()
    return results


def _starts_warm(model: Any) -> bool:
    """A kernel machine would spend more on the scores of its start than it saves."""
    return isinstance(model, LinearSVC | LinearSVR)


def _fit(model: Any, features: Features) -> None:
    _, y, params = features.fold.train
    asked = {"warm_start": model.warm_start} if _starts_warm(model) else {}
    vars(model).update(dict.fromkeys(asked, True))
    model.fit(features.train, y, **params)
    vars(model).update(asked)


def _scores(model: Any, features: Features, scoring: Scoring) -> list[Any]:
    if not scoring.only_predicts:
        whole, parts = features.whole(model), features.fold.scored
        return [scoring.of(whole, features.given(whole, part), part) for part in parts]
    scores = []
    for X, part in zip(features.scored, features.fold.scored, strict=True):
        (found,) = scoring.at_once(model, X, part, 1)
        scores.append(scoring.of(model, X, part) if found is None else found)
    return scores
