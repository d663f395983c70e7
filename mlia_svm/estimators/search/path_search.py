"""`PathSearchCV`."""

import time
from itertools import product
from typing import Any, Self

from sklearn import get_config
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, ParameterGrid, check_cv
from sklearn.model_selection._validation import (
    _fit_and_score,
    _insert_error_scores,
    _warn_or_raise_about_fit_failures,
)
from sklearn.utils import indexable
from sklearn.utils.parallel import delayed
from sklearn.utils.validation import _check_method_params
from tqdm import tqdm

from mlia_svm.estimators.linear_model import is_dask
from mlia_svm.estimators.search import tuning
from mlia_svm.estimators.search.folds import Results, Search
from mlia_svm.estimators.search.plan import families
from mlia_svm.estimators.search.progress import Progress
from mlia_svm.estimators.search.running import each_result, run
from mlia_svm.estimators.search.scoring import Scoring

Grid = list[dict[str, Any]]


class PathSearchCV(GridSearchCV):
    """scikit-learn's `GridSearchCV`, with fits that share their work.

    It takes the same arguments and sets the same attributes. With one of this package's
    estimators, alone or as the last step of a `Pipeline`:

    - the earlier steps are fitted once for each fold, to its training rows alone;
    - a Gram matrix that fits in `cache_size` is computed once, for every C, nu and epsilon;
    - the fits on one Gram matrix are solved together, in compiled loops;
    - a linear machine starts from the answer at the C before.

    Every fit is certified to `tol`, or warns. Its answer can differ from a plain fit's
    within `tol`, so a held-out row on the boundary may change sides. Any other estimator is
    searched as `GridSearchCV` would.

    `n_jobs` counts threads, which share `cache_size`. None means as many as BLAS uses. Inside
    `joblib.parallel_config(backend=...)`, or with your own scorer or kernel function, it counts
    joblib's workers. A search that takes over five seconds shows a progress bar.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from mlia_svm import SVC, PathSearchCV
    >>> grid = {"C": [0.1, 1, 10], "gamma": [0.01, 0.1]}
    >>> search = PathSearchCV(SVC(), grid).fit(*load_iris(return_X_y=True))
    >>> round(float(search.best_score_), 2)
    0.98
    """

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Score every candidate in every fold. `params` are as in `GridSearchCV.fit`."""
        self._validate_params()
        is_routed = params and get_config()["enable_metadata_routing"]
        if is_routed or is_dask(X) or getattr(self, "_skl_callbacks", None):
            super().fit(X, y, **params)
            return self
        scorer, refit_metric = self._get_scorers()
        X, y = indexable(X, y)
        routed = self._get_routed_params_for_fit(_check_method_params(X, params))
        splits = self._splits(X, y, routed.splitter.split)
        scoring = Scoring(self.scoring, scorer, self.error_score)
        given = routed.estimator.fit, routed.scorer.score
        search = Search(X, y, splits, *given, scoring, bool(self.return_train_score))
        grid = list(ParameterGrid(self.param_grid))
        fits = self._fits(search, grid)
        self.multimetric_ = isinstance(fits[0]["test_scores"], dict)
        if callable(self.scoring) and self.multimetric_:
            self._check_refit_for_multimetric(fits[0]["test_scores"])
            refit_metric = self.refit
        results = self._format_results(grid, len(splits), fits)
        if self.refit or not self.multimetric_:
            self._choose(results, refit_metric)
        if self.refit:
            self._refit(search)
        self.scorer_ = getattr(scorer, "_scorers", scorer)
        self.cv_results_, self.n_splits_ = results, len(splits)
        return self

    def _splits(self, X: Any, y: Any, params: dict[str, Any]) -> list[Any]:
        cv = check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        count, splits = cv.get_n_splits(X, y, **params), list(cv.split(X, y, **params))
        if len(splits) != count:
            raise ValueError(
                "cv.split and cv.get_n_splits return inconsistent results. "
                f"Expected {count} splits, got {len(splits)}"
            )
        return splits

    def _fits(self, search: Search, grid: Grid) -> Grid:
        """The scores and times of each candidate, fold by fold."""
        cells = list(product(range(len(grid)), range(len(search.splits))))
        if not cells:
            raise ValueError("No fits were performed. Is `cv` or `param_grid` empty?")
        if self.verbose:
            print(
                f"Fitting {len(search.splits)} folds for each of {len(grid)} candidates, "
                f"totalling {len(cells)} fits"
            )
        look = {"desc": type(self).__name__, "unit": " fits", "leave": False}
        with tqdm(total=len(cells), delay=tuning.BAR_DELAY_SECONDS, **look) as bar:
            shared, workers = (
                families(self.estimator, grid),
                (self.n_jobs, self.pre_dispatch),
            )
            found = run(search, shared, *workers, Progress(bar.update))
            if self.verbose > 1:
                _print_fits(found, grid, len(search.splits))
            if left := [cell for cell in cells if cell not in found]:
                for cell, fit in zip(
                    left, self._plain_fits(search, grid, left), strict=True
                ):
                    found[cell] = fit
                    bar.update()
        fits = [found[cell] for cell in cells]
        _warn_or_raise_about_fit_failures(fits, self.error_score)
        if callable(self.scoring):
            _insert_error_scores(fits, self.error_score)
        return fits

    def _plain_fits(
        self, search: Search, grid: Grid, cells: list[tuple[int, int]]
    ) -> Any:
        """Of other estimators, and of fits that failed, so that errors are scikit-learn's."""
        calls = (
            delayed(_fit_and_score)(
                clone(self.estimator),
                search.X,
                search.y,
                train=search.splits[fold][0],
                test=search.splits[fold][1],
                parameters=grid[candidate],
                split_progress=(fold, len(search.splits)),
                scorer=search.scoring.scorer,
                fit_params=search.fit_params,
                score_params=search.score_params,
                return_train_score=search.scores_train,
                return_times=True,
                error_score=self.error_score,
                verbose=self.verbose,
            )
            for candidate, fold in cells
        )
        return each_result(calls, self.n_jobs, self.pre_dispatch)

    def _choose(self, results: dict[str, Any], metric: Any) -> None:
        self.best_index_ = self._select_best_index(self.refit, metric, results)
        self.best_params_ = results["params"][self.best_index_]
        if not callable(self.refit):
            self.best_score_ = results[f"mean_test_{metric}"][self.best_index_]

    def _refit(self, search: Search) -> None:
        best = clone(self.estimator).set_params(**clone(self.best_params_, safe=False))
        start = time.perf_counter()
        self.best_estimator_ = best
        data = [search.X] if search.y is None else [search.X, search.y]
        best.fit(*data, **search.fit_params)
        self.refit_time_ = time.perf_counter() - start
        if hasattr(best, "feature_names_in_"):
            self.feature_names_in_ = best.feature_names_in_


def _print_fits(found: Results, grid: Grid, folds: int) -> None:
    for (candidate, fold), fit in sorted(found.items()):
        words = ", ".join(f"{k}={v}" for k, v in sorted(grid[candidate].items()))
        print(f"[CV {fold + 1}/{folds}] END {words}; score={fit['test_scores']}")
