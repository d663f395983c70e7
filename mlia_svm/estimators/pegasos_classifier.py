"""A linear SVM trained by Pegasos, with scikit-learn's interface."""

import copy
from typing import Any, Self

import numpy as np
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from tqdm import tqdm

from mlia_svm.core.checks import Array, positive_integer, positive_number, switch
from mlia_svm.core.convergence import is_unscaled, warn_unconverged
from mlia_svm.estimators.common import (
    ConvergenceWarning,
    all_or_nothing,
    checked_weights,
    class_weights,
    seed_from,
    weighted_classes,
)
from mlia_svm.estimators.linear_model import LinearClassifier, counted_rows
from mlia_svm.estimators.validation import checked_data
from mlia_svm.fast import Pegasos, Survey, fit_pegasos
from mlia_svm.fast.compiled.threads import threads_from_blas


class PegasosClassifier(LinearClassifier):
    """Minimise lam/2 |w|^2 + the mean hinge loss, with an intercept that bears no penalty.

    This is `SVC(kernel="linear", C=1 / (lam * n))`. With more than two classes, each is trained
    against the rest. `fit` stops when a duality gap shows that the objective is within `tol` of
    its optimum. Where Pegasos is slow, as on unscaled features, the solver of `LinearSVC` finishes.

    Parameters
    ----------
    lam : float, default=1e-4
        The weight of the penalty. A larger one gives smaller weights and a wider margin.
    fit_intercept : bool, default=True
        Whether the model has an intercept. Without one it passes through the origin.
    tol : float or None, default=0.01
        Stop when the duality gap is at most this share of the dual value. With None, make
        `max_iter` passes of plain Pegasos.
    max_iter : int or None, default=None
        The most passes over the data. If that is too few, `fit` warns. With None it goes on until
        `tol` is met; with `tol=None` too, for 100 passes or a tenth of a second's worth.
    class_weight : dict, "balanced" or None, default=None
        A factor on the loss of each class. "balanced" is inversely as the number of its rows,
        whatever their sample weights.
    random_state : int, RandomState or None, default=0
        The seed of the shuffles.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    coef_ : ndarray of shape (1, n_features), or (n_classes, n_features) with over two classes
        The weights w of each model.
    intercept_ : ndarray of shape (1,) or (n_classes,)
        The intercept of each model.
    classes_ : ndarray of shape (n_classes,)
        The labels, in order.
    certificates_ : list of Certificate
        For each model, its objective and a lower bound on the optimum. `partial_fit` drops this
        attribute and the next four.
    certificate_ : Certificate
        The worst of them.
    gap_ : float
        Its duality gap, over its dual value.
    converged_ : bool
        Whether `gap_` meets `tol`.
    finished_in_dual_ : bool
        Whether any of the weights came from the solver of `LinearSVC`, and not from Pegasos.
    n_iter_ : int
        The most passes that one model took.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X was a DataFrame whose names are all strings.

    Examples
    --------
    >>> from mlia_svm import PegasosClassifier
    >>> model = PegasosClassifier(lam=0.025).fit([[10], [11], [13], [14]], [0, 0, 1, 1])
    >>> model.coef_.round(1), model.converged_
    (array([[1.]]), True)
    >>> model.predict([[11.5], [12.5]]).tolist()
    [0, 1]
    """

    # The fields of a `Survey` and of each model's `Pegasos`, from which `partial_fit` goes on.
    _survey: dict[str, Any]
    _states: list[dict[str, Any]]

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
        """Train on the rows of X, dense or sparse. The mean loss is weighted by `sample_weight`."""
        self._check_parameters()
        with all_or_nothing(self), threads_from_blas():
            X, y = checked_data(self, X, y)
            classes, _, weights = weighted_classes(y, sample_weight, self.class_weight)
            self._start(classes)
            batch, problems = self._problems(X, y, weights)
            with self._progress_bar() as bar:
                fits, limits = [], (self.tol, self.max_iter)
                for pegasos, signs in problems:
                    fits.append(fit_pegasos(pegasos, batch, signs, *limits, bar.update))
                    bar.set_postfix_str(f"gap {fits[-1].suboptimality:.2%}")
            self._keep(fits)
            if not self.converged_ and self.tol is not None:
                self._warn(self.tol, X)
        return self

    def partial_fit(
        self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None
    ) -> Self:
        """One more pass of Pegasos, over these rows. The first call needs all the `classes`.

        Pegasos needs scaled features. After a `fit` on unscaled ones, its steps are tiny.
        """
        self._check_parameters()
        with all_or_nothing(self), threads_from_blas():
            first = not hasattr(self, "classes_")
            X, y = checked_data(self, X, y, reset=first)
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
            if weights.any():
                batch, problems = self._problems(X, y, weights)
                for pegasos, signs in problems:
                    pegasos.run(batch, signs, 1, lambda _: None)
            self.coef_ = np.array(
                [state["mean_w"] for state in self._states], order="F"
            )
            self.intercept_ = np.array(
                [state["mean_b"] for state in self._states], order="F"
            )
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

    def _check_parameters(self) -> None:
        positive_number("lam", self.lam)
        switch(fit_intercept=self.fit_intercept)
        if self.tol is not None:
            positive_number("tol", self.tol)
        if self.max_iter is not None:
            positive_integer("max_iter", self.max_iter)

    def _start(self, classes: Array) -> None:
        self.classes_, d = classes, self.n_features_in_
        self._check_size(len(self._positives))
        settings = float(self.lam), bool(self.fit_intercept)
        seed = seed_from(self.random_state)
        self._survey = vars(Survey(*settings))
        self._states = [
            vars(Pegasos.start(d, *settings, seed)) for _ in self._positives
        ]

    def _problems(self, X: Any, y: Array, weights: Array) -> tuple[Any, Any]:
        """The rows that count, and each model's Pegasos with its labels as -1 and +1.

        They work on copies of the stored fields, which then take the place of those.
        """
        X, y, weights = counted_rows(X, y, weights)
        survey = Survey(**self._survey)
        models = [Pegasos(**copy.deepcopy(state)) for state in self._states]
        self._survey, self._states = vars(survey), [vars(each) for each in models]
        signs = (np.where(y == label, 1.0, -1.0) for label in self._positives)
        return survey.prepare(X, weights), zip(models, signs, strict=True)

    def _check_continuation(self, y: Array, classes: Any) -> None:
        known = self.classes_.tolist()
        if classes is not None and unique_labels(classes).tolist() != known:
            raise ValueError(f"`classes` is not the same as before, which was {known}")
        if unknown := set(y.tolist()) - set(known):
            raise ValueError(
                f"y holds {sorted(unknown)[:5]}, but the classes are {known}"
            )
        if (self.lam, self.fit_intercept) != (
            self._survey["lam"],
            self._survey["centred"],
        ):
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
            total = self.max_iter * len(self._states)
        return tqdm(
            desc="Pegasos",
            total=total,
            unit=" passes",
            unit_scale=True,
            disable=not self.verbose,
        )

    def _keep(self, fits: list[Any]) -> None:
        self.coef_ = np.array([fit.w for fit in fits], order="F")
        self.intercept_ = np.array([fit.b for fit in fits])
        self.certificates_ = [fit.certificate for fit in fits]
        worst = max(fits, key=lambda fit: fit.suboptimality)
        self.certificate_, self.gap_ = worst.certificate, worst.suboptimality
        self.converged_ = self.tol is not None and self.gap_ <= self.tol
        self.finished_in_dual_ = any(fit.from_dual for fit in fits)
        self.n_iter_ = max(fit.passes for fit in fits)

    def _warn(self, tol: float, X: Any) -> None:
        cures = ["a larger lam", "max_iter=None" if self.max_iter else "a larger tol"]
        warn_unconverged(
            "PegasosClassifier",
            tol,
            self.certificate_,
            is_unscaled(X),
            cures,
            f" after {self.n_iter_:,} passes",
            ConvergenceWarning,
        )
