"""A support vector classifier with scikit-learn's interface, and a certificate."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    validate_data,
)
from tqdm import tqdm

from mlia_svm.core import Linear, Precomputed
from mlia_svm.core.checks import (
    Array,
    Matrix,
    positive_integer,
    positive_number,
    switch,
)
from mlia_svm.core.convergence import is_unscaled, warn_unconverged
from mlia_svm.core.running import METHODS
from mlia_svm.estimators.binary import TUNED, Settings
from mlia_svm.estimators.calibration import fit_sigmoids, probabilities
from mlia_svm.estimators.common import (
    INPUT,
    ConvergenceWarning,
    all_or_nothing,
    seed_from,
    weighted_classes,
)
from mlia_svm.estimators.kernel_choice import chosen_kernel, is_function, is_precomputed
from mlia_svm.estimators.pairs import votes
from mlia_svm.estimators.training import Trained, Training
from mlia_svm.estimators.user_rows import UserKernel, UserRows
from mlia_svm.fast import KernelMatrix, Options
from mlia_svm.fast.compiled.rows import to_csr

HARD = 1e100  # stands in for an infinite C
MAX_CLASSES = 1000  # half a million pairs


class SVC(ClassifierMixin, BaseEstimator):
    """The soft-margin SVM, with the parameters and attributes of `sklearn.svm.SVC`.

    `tol` bounds both the largest KKT violation and the relative duality gap, and `certificate_`
    shows them. `solver` is "auto", which is the tuned path, or any method of `solve`.
    """

    dual_coef_: Matrix
    _scorer: Any

    def __init__(
        self,
        C: float = 1.0,
        kernel: Any = "rbf",
        *,
        degree: int = 3,
        gamma: Any = "scale",
        coef0: float = 0.0,
        solver: str = "auto",
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Any = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.solver = solver
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_parameters()
        with all_or_nothing(self), self._progress_bar() as bar:
            _forget_fit(self)
            X, y = self._training_data(X, y)
            found = weighted_classes(y, sample_weight, self.class_weight)
            self.classes_, self.class_weight_, weights = found
            if (k := len(self.classes_)) > MAX_CLASSES:
                raise ValueError(f"y has {k:,} classes; the limit is {MAX_CLASSES:,}")
            codes = np.where(weights > 0, np.searchsorted(self.classes_, y), -1)
            # A precomputed kernel keeps a column for every row, whatever its weight.
            rows = np.flatnonzero((weights > 0) | is_precomputed(self.kernel))
            counted = X if len(rows) == len(y) else X[rows]
            codes, weights = codes[rows], weights[rows]
            options = self.kernel, self.degree, self.gamma, self.coef0
            self._kernel = chosen_kernel(*options, counted)
            C, settings = min(self.C, HARD) * weights, self._settings()
            K = KernelMatrix(self._kernel, counted, self.cache_size, C.max())
            training = Training(K, codes, k, C, settings, bar)
            self._keep(training.run(), X, rows)
            if self._wants_probabilities():
                sample_weights = weights / self.class_weight_[codes]
                sigmoids = fit_sigmoids(training, sample_weights, settings.seed)
                self.probA_, self.probB_ = sigmoids
        if not self.converged_:
            self._warn(counted)
        return self

    def decision_function(self, X: Any) -> Array:
        """With two classes, a score that is positive for `classes_[1]`."""
        parts = self._pair_scores(X)
        if len(self.classes_) == 2:
            return np.concatenate(list(parts))[:, 0]
        if self.decision_function_shape == "ovr":
            parts = (votes(part, len(self.classes_), True) for part in parts)
        return np.concatenate(list(parts))

    def predict(self, X: Any) -> Array:
        parts, k = self._pair_scores(X), len(self.classes_)
        winners = (
            part[:, 0] >= 0
            if k == 2
            else votes(part, k, self.break_ties).argmax(axis=1)
            for part in parts
        )
        return self.classes_[np.concatenate(list(winners)).astype(int)]

    @available_if(lambda self: self._wants_probabilities())
    def predict_proba(self, X: Any) -> Array:
        """Sigmoids of the scores, fitted by cross-validation. It may disagree with `predict`."""
        check_is_fitted(self, "probA_")
        sigmoids, k = (self.probA_, self.probB_), len(self.classes_)
        parts = self._pair_scores(X)
        return np.concatenate([probabilities(part, *sigmoids, k) for part in parts])

    @available_if(lambda self: self._wants_probabilities())
    def predict_log_proba(self, X: Any) -> Array:
        return np.log(self.predict_proba(X))

    @property
    def coef_(self) -> Matrix:
        check_is_fitted(self)
        if not isinstance(self._kernel, Linear):
            raise AttributeError("coef_ exists only for the linear kernel")
        W = self._scorer.frame.widened(self._scorer.model.W, self.n_features_in_)
        W = W.copy() if sparse.issparse(self.dual_coef_) else W.toarray()
        # It is a copy, so a change to it would silently do nothing.
        (W.data if sparse.issparse(W) else W).flags.writeable = False
        return W

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = is_precomputed(self.kernel)
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags

    def _wants_probabilities(self) -> bool:
        return self.probability not in (False, "deprecated")

    def _check_parameters(self) -> None:
        positive_number("C", HARD if np.inf == self.C else self.C)
        positive_number("tol", self.tol)
        positive_number("cache_size", self.cache_size)
        switch(shrinking=self.shrinking, break_ties=self.break_ties)
        if self.probability not in (
            True,
            False,
            "deprecated",
        ):  # scikit-learn's default
            switch(probability=self.probability)
        if self.max_iter != -1:
            positive_integer("max_iter", self.max_iter)
        for name, allowed in (
            ("solver", ["auto", *METHODS]),
            ("decision_function_shape", ["ovr", "ovo"]),
        ):
            if getattr(self, name) not in allowed:
                raise ValueError(
                    f"unknown {name} {getattr(self, name)!r}; choose from {allowed}"
                )

    def _settings(self) -> Settings:
        max_steps = None if self.max_iter == -1 else self.max_iter
        options = Options(self.tol, bool(self.shrinking), max_steps)
        return Settings(self.solver, options, seed_from(self.random_state))

    def _progress_bar(self) -> Any:
        return tqdm(
            desc="SVC", unit=" steps", unit_scale=True, disable=not self.verbose
        )

    def _training_data(self, X: Any, y: Any) -> tuple[Matrix, Array]:
        if not is_function(self.kernel):
            X, y = validate_data(self, X, y, **_input_rules(self.kernel))
            return _canonical(X), y
        y = validate_data(self, y=y)
        rows = self._user_rows(X, reset=True)
        check_consistent_length(range(rows.shape[0]), y)
        return rows, y

    def _user_rows(self, X: Any, reset: bool) -> UserRows:
        rows = UserRows.of(X)
        if not rows.shape[0]:
            raise ValueError("X has 0 samples; it needs at least one")
        if hasattr(X, "shape") and len(X.shape) == 2:
            validate_data(self, X, reset=reset, skip_check_array=True)
        return rows

    def _keep(self, trained: Trained, X: Matrix, rows: Array) -> None:
        support, given = rows[trained.support], _as_given(X)
        self.gamma_ = getattr(self._kernel, "gamma", None)
        self.shape_fit_ = getattr(given, "shape", X.shape)
        self.support_, self.n_support_ = support.astype(np.int32), trained.n_support
        self.support_vectors_ = (
            np.empty((0, 0)) if is_precomputed(self.kernel) else _as_given(X[support])
        )
        table = trained.dual_coef
        self.dual_coef_ = type(given)(table) if sparse.issparse(given) else table
        self.intercept_, self._scorer = trained.intercept, trained.scorer
        self.n_iter_ = np.array([fit.steps for fit in trained.fits])
        self.certificates_ = [fit.certificate for fit in trained.fits]
        self.certificate_ = max(
            self.certificates_, key=lambda proof: proof.smallest_tol
        )
        self.converged_ = all(proof.meets(self.tol) for proof in self.certificates_)
        self.fit_status_ = int(not self.converged_)

    def _pair_scores(self, X: Any) -> Iterator[Array]:
        check_is_fitted(self)
        return self._scorer.scores(self._checked(X))

    def _checked(self, X: Any) -> Matrix:
        if isinstance(self._kernel, UserKernel):
            return self._user_rows(X, reset=False)
        if isinstance(self._kernel, Precomputed):
            shape, n = check_array(X, input_name="X").shape, self.shape_fit_[0]
            if shape[1] != n:
                raise ValueError(
                    f"X has {shape[1]} features, but SVC is expecting {n} features as input: a "
                    f"precomputed kernel must have shape {(shape[0], n)}, one column for each "
                    "training point"
                )
        return _canonical(
            validate_data(self, X, reset=False, **_input_rules(self._kernel))
        )

    def _warn(self, X: Matrix) -> None:
        cures = ["solver='auto'"] * (self.solver not in TUNED)
        cures += ["a larger max_iter"] * (self.max_iter != -1)
        scalable = is_unscaled(_as_given(X), self._kernel)
        warn_unconverged(
            "SVC",
            self.tol,
            self.certificate_,
            scalable,
            [*cures, "a smaller C"],
            "",
            ConvergenceWarning,
        )


def _forget_fit(model: SVC) -> None:
    """Not every fit sets every attribute, and none may be left from an earlier one."""
    for name in "probA_", "probB_", "n_features_in_", "feature_names_in_":
        model.__dict__.pop(name, None)


def _input_rules(kernel: Any) -> dict[str, Any]:
    return INPUT | {"accept_sparse": False} if is_precomputed(kernel) else INPUT


def _canonical(X: Matrix) -> Matrix:
    return type(X)(to_csr(X)) if sparse.issparse(X) else X


def _as_given(X: Matrix) -> Any:
    return X.items if isinstance(X, UserRows) else X
