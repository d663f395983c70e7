"""A linear SVM trained by Pegasos, with scikit-learn's interface."""

import copy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data
from tqdm import tqdm

from mlia_svm.core.checks import Array, positive_integer, positive_number, switch
from mlia_svm.core.convergence import is_unscaled, shortfall_message
from mlia_svm.estimators.common import (
    INPUT,
    all_or_nothing,
    checked_weights,
    class_weights,
    seed_from,
    warn_unconverged,
    weighted_classes,
)
from mlia_svm.fast.linear.batch import Batch, Survey
from mlia_svm.fast.linear.pegasos import Descent
from mlia_svm.fast.linear.stopping import LinearFit, fit_linear
from mlia_svm.pegasos.data import MAX_FEATURES


class PegasosClassifier(ClassifierMixin, BaseEstimator):
    """Minimise lam/2 |w|^2 + the mean hinge loss, with an intercept that bears no penalty.

    This is `SVC(kernel="linear", C=1 / (lam * n))`. With more than two classes, each is trained
    against the rest. `fit` stops when a duality gap shows that the objective is within `tol` of
    its optimum. Where Pegasos is slow, as on unscaled features, a dual method finishes. If
    `max_iter` is set and too small, it warns. With `tol=None` it makes `max_iter` passes of plain
    Pegasos.
    """

    _survey: Survey
    _descents: list[Descent]

    def __init__(
        self,
        lam: float = 1e-4,
        fit_intercept: bool = True,
        *,
        tol: float | None = 0.01,
        max_iter: int | None = None,
        class_weight: Any = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.lam = lam
        self.fit_intercept = fit_intercept
        self.tol = tol
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_parameters()
        with all_or_nothing(self):
            X, y = validate_data(self, X, y, **INPUT)
            classes, _, weights = weighted_classes(y, sample_weight, self.class_weight)
            self._start(classes)
            batch, problems = self._problems(X, y, weights)
            with self._progress_bar() as bar:
                fits = []
                for descent, signs in problems:
                    limits = self.tol, self.max_iter
                    fits.append(fit_linear(descent, batch, signs, *limits, bar.update))
                    bar.set_postfix_str(f"gap {fits[-1].suboptimality:.2%}")
            self._keep(fits)
        if not self.converged_ and self.tol is not None:
            warn_unconverged(self._shortfall(self.tol, X))
        return self

    def partial_fit(
        self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None
    ) -> Self:
        """One more pass of Pegasos, over these rows. The first call needs all the `classes`."""
        self._check_parameters()
        with all_or_nothing(self):
            first = not hasattr(self, "classes_")
            X, y = validate_data(self, X, y, reset=first, **INPUT)
            check_classification_targets(y)
            if first:
                if classes is None or len(unique_labels(classes)) < 2:
                    raise ValueError(
                        "the first call to partial_fit needs `classes`: two or more labels"
                    )
                self._start(unique_labels(classes))
            self._check_continuation(y, classes)
            weights = checked_weights(sample_weight, len(y))
            factors = class_weights(self.class_weight, self.classes_, y, weights)
            weights *= factors[np.searchsorted(self.classes_, y)]
            self._survey, self._descents = copy.deepcopy((self._survey, self._descents))
            if weights.any():
                batch, problems = self._problems(X, y, weights)
                for descent, signs in problems:
                    descent.run(batch, signs, 1, lambda _: None)
            self.coef_ = np.array([descent.mean_w for descent in self._descents])
            self.intercept_ = np.array([descent.mean_b for descent in self._descents])
            self.n_iter_ = 1
            for name in (
                "certificate_",
                "certificates_",
                "gap_",
                "converged_",
                "finished_in_dual_",
            ):
                self.__dict__.pop(name, None)  # they spoke of other weights
        return self

    def decision_function(self, X: Any) -> Array:
        """A score for each row, positive for `classes_[1]`, or with more classes one for each."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **INPUT)
        scores = X @ self.coef_.T + self.intercept_
        return scores.ravel() if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        scores = self.decision_function(X)
        best = (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _check_parameters(self) -> None:
        positive_number("lam", self.lam)
        switch(fit_intercept=self.fit_intercept)
        if self.tol is not None:
            positive_number("tol", self.tol)
        if self.max_iter is not None:
            positive_integer("max_iter", self.max_iter)

    def _start(self, classes: Array) -> None:
        count, d = 1 if len(classes) == 2 else len(classes), self.n_features_in_
        if count * d > MAX_FEATURES:
            raise ValueError(
                f"{len(classes):,} classes and {d:,} features need {count * d:,} "
                f"coefficients; the limit is {MAX_FEATURES:,}"
            )
        settings = float(self.lam), bool(self.fit_intercept)
        seed = seed_from(self.random_state)
        self.classes_, self._survey = classes, Survey(*settings)
        self._descents = [Descent.start(d, *settings, seed) for _ in range(count)]

    def _problems(self, X: Any, y: Array, weights: Array) -> tuple[Batch, Any]:
        """The rows that count, and each descent with its labels as -1 and +1."""
        if not (kept := weights > 0).all():
            X, y, weights = X[kept], y[kept], weights[kept]
        positives = self.classes_[-len(self._descents) :]
        signs = (np.where(y == label, 1.0, -1.0) for label in positives)
        return self._survey.prepare(X, weights), zip(self._descents, signs, strict=True)

    def _check_continuation(self, y: Array, classes: Any) -> None:
        known = self.classes_.tolist()
        if classes is not None and unique_labels(classes).tolist() != known:
            raise ValueError(f"`classes` is not the same as before, which was {known}")
        if unknown := set(y.tolist()) - set(known):
            raise ValueError(
                f"y holds {sorted(unknown)[:5]}, but the classes are {known}"
            )
        if (self.lam, self.fit_intercept) != (self._survey.lam, self._survey.centred):
            raise ValueError(
                "lam or fit_intercept has changed since training began; use fit or a clone"
            )
        if isinstance(self.class_weight, str):
            raise ValueError(
                "partial_fit cannot balance classes that it has not seen whole; "
                "give class_weight as a dict"
            )

    def _progress_bar(self) -> Any:
        total = None
        if self.tol is None and self.max_iter:
            total = self.max_iter * len(self._descents)
        return tqdm(
            desc="Pegasos",
            total=total,
            unit=" passes",
            unit_scale=True,
            disable=not self.verbose,
        )

    def _keep(self, fits: list[LinearFit]) -> None:
        self.coef_ = np.array([fit.w for fit in fits])
        self.intercept_ = np.array([fit.b for fit in fits])
        self.certificates_ = [fit.certificate for fit in fits]
        worst = max(fits, key=lambda fit: fit.suboptimality)
        self.certificate_, self.gap_ = worst.certificate, worst.suboptimality
        self.converged_ = self.tol is not None and self.gap_ <= self.tol
        self.finished_in_dual_ = any(fit.from_dual for fit in fits)
        self.n_iter_ = max(fit.passes for fit in fits)

    def _shortfall(self, tol: float, X: Any) -> str:
        cures = ["a larger lam", "max_iter=None" if self.max_iter else "a larger tol"]
        return shortfall_message(
            "PegasosClassifier",
            tol,
            self.certificate_,
            is_unscaled(X),
            cures,
            f" after {self.n_iter_:,} passes",
        )
