"""Cut a family's fits into jobs. The cuts fix an answer's last bits, so `n_jobs` moves none."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import _num_samples

from mlia_svm.estimators.base import KernelMachine
from mlia_svm.estimators.kernel_choice import (
    chosen_kernel,
    is_function,
    is_precomputed,
    may_be_indefinite,
)
from mlia_svm.estimators.search import tuning
from mlia_svm.estimators.search.folds import Features, Fold, Results, Search
from mlia_svm.estimators.search.one_by_one import one_by_one
from mlia_svm.estimators.search.plan import Path, changed
from mlia_svm.estimators.search.progress import Progress
from mlia_svm.estimators.search.scoring import Scoring
from mlia_svm.estimators.search.stacked import stacked

Job = Callable[[Progress], Results]


class Task(NamedTuple):
    """Some paths of a family, in some folds. It is what one worker is sent."""

    estimator: Any
    paths: list[Path]
    folds: list[int]

    def rows(self, search: Search) -> int:
        """The most that one kernel matrix has."""
        n = int(_num_samples(search.X))
        return n * (1 + (search.scores_train and isinstance(self.estimator, Pipeline)))

    def joins_folds(self, search: Search, path: Path) -> bool:
        """Whether one Gram matrix is held for all folds, which are then one job."""
        model = path[0].model
        if isinstance(self.estimator, Pipeline) or not _can_stack(path, search.scoring):
            return False
        is_measured = model.kernel in ("rbf", "poly") and str(model.gamma) == "scale"
        return not is_measured and tuning.can_hold(self.rows(search), model.cache_size)

    def jobs(self, search: Search, threads: int) -> Iterator[Job]:
        """They can run side by side. A fold's earlier steps are fitted when its turn comes."""
        folds, scoring = list(map(search.fold, self.folds)), search.scoring
        is_bare = not isinstance(self.estimator, Pipeline)
        as_they_are = is_bare and not any(map(_repeats, folds))
        paths = []
        for path in self.paths:
            own = _with_share_of_cache(path, self.rows(search), threads)
            if as_they_are and _can_stack(path, scoring):
                joins = self.joins_folds(search, path)
                for some in [folds] if joins else ([fold] for fold in folds):
                    yield partial(stacked, search.X, some, own, scoring)
            else:
                paths.append(own)
        for fold in folds if paths else []:
            with suppress(Exception):  # a plain fit will report it
                features, joined = Features.of(self.estimator, search.X, fold), None
                for path in paths:
                    model = path[0].model
                    if _can_stack(path, scoring) and _takes_features(model):
                        X, moved = joined = joined or features.joined(model)
                        yield partial(stacked, X, [moved], path, scoring)
                    else:
                        yield partial(one_by_one, features, path, scoring)


def _with_share_of_cache(path: Path, rows: int, threads: int) -> Path:
    """A Gram matrix that fits is held whole, and fewer threads run instead."""
    cache_mb = vars(path[0].model).get("cache_size")
    if cache_mb is None or tuning.can_hold(rows, cache_mb):
        return path
    share = {"cache_size": cache_mb / threads}
    return [each._replace(model=changed(each.model, **share)) for each in path]


def _repeats(fold: Fold) -> bool:
    """Whether it has a training row twice, as a bootstrap does."""
    return bool(np.bincount(fold.train.rows).max(initial=0) > 1)


def _can_stack(path: Path, scoring: Scoring) -> bool:
    model = path[0].model
    if not isinstance(model, KernelMachine) or not scoring.only_predicts:
        return False
    if _has_local_optima(model):  # a stack may reach another than `fit` does
        return False
    return not (hasattr(model, "predict_proba") and scoring.needs_probabilities)


def _has_local_optima(model: Any) -> bool:
    with suppress(ValueError, TypeError):  # a plain fit will report it
        if _takes_features(model):  # gamma and the data make no difference
            options = model.kernel, model.degree, 1.0, model.coef0
            return may_be_indefinite(chosen_kernel(*options, np.ones((1, 1))))
    return False


def _takes_features(model: Any) -> bool:
    return not is_precomputed(model.kernel) and not is_function(model.kernel)
