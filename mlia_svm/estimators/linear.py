"""LinearSVC and LinearSVR: machines that keep w, for many rows or many features."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from mlia_svm.core.checks import (
    Array,
    Values,
    finite_array,
    non_negative_number,
    one_of,
)
from mlia_svm.core.formulations import c_svc, epsilon_svr
from mlia_svm.core.qp import DualProblem
from mlia_svm.estimators.common import (
    all_or_nothing,
    set_parameters,
    training_weights,
    weighted_classes,
)
from mlia_svm.estimators.docstrings import documented
from mlia_svm.estimators.linear_model import (
    LinearClassifier,
    counted_rows,
    is_dask,
)
from mlia_svm.estimators.linear_svm import LinearSVM, Problems
from mlia_svm.estimators.validation import checked_data


@documented
class LinearSVC(LinearClassifier, LinearSVM):
    """A linear support vector classifier, for many rows or many features.

    It minimises penalty(w) + C sum_i s_i loss(1 - y_i (w . x_i + b)), where s holds the sample
    weights. With more than two classes, each is trained against the rest. The features need no
    scaling for it to reach the optimum, though scaling them changes which model is optimal.

    Parameters
    ----------
    penalty : "l2" or "l1", default="l2"
        |w|^2 / 2, or the sum of |w_j|. The second sets some weights to exactly 0, and needs
        the squared hinge.
    loss : "squared_hinge" or "hinge", default="squared_hinge"
        The hinge is max(0, 1 - margin), as in `SVC`. Its square is quicker to minimise.
    C : float, default=1.0
        The weight of the loss. A smaller C gives smaller weights and a wider margin.
    multi_class : "ovr", default="ovr"
        One class against the rest. scikit-learn's "crammer_singer" is refused.
    class_weight : dict, "balanced" or None, default=None
        A factor on C for each class. "balanced" gives every class the same total weight. With more
        than two classes, a factor counts only in its own class's model, as in scikit-learn.
    $linear_parameters

    Attributes
    ----------
    coef_ : ndarray of shape (1, n_features), or (n_classes, n_features) with over two classes
        The weights w of each model.
    intercept_ : ndarray of shape (1,) or (n_classes,)
        The intercept b of each model. It is the number 0.0 if `fit_intercept` is false.
    classes_ : ndarray of shape (n_classes,)
        The labels that have any weight, in order.
    $linear_attributes

    Examples
    --------
    >>> from mlia_svm import LinearSVC
    >>> model = LinearSVC().fit([[10], [12]], ["small", "large"])
    >>> model.coef_.round(3), model.intercept_.round(3), model.converged_
    (array([[-0.8]]), array([8.8]), True)
    >>> model.predict([[10.5], [11.5]]).tolist()
    ['small', 'large']
    """

    _losses = "hinge", "squared_hinge"

    def __init__(
        self,
        penalty: str = "l2",
        loss: str = "squared_hinge",
        *,
        dual: str | bool = "auto",
        tol: float = 1e-4,
        C: float = 1.0,
        multi_class: str = "ovr",
        fit_intercept: bool = True,
        intercept_scaling: float | None = None,
        class_weight: Any = None,
        verbose: int = 0,
        random_state: Any = 0,
        max_iter: int = 1000,
        warm_start: bool = False,
    ) -> None:
        set_parameters(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on the rows of X, dense or sparse. A row's weight multiplies its loss.

        The rows of a Dask array stay on the workers of the current client.
        """
        self._check_parameters()
        with all_or_nothing(self):
            if is_dask(X):
                from mlia_svm.estimators.on_dask import fit_on_dask

                fit_on_dask(self, X, y, sample_weight)
                return self
            X, y = checked_data(self, X, y)
            classes, factors, weights = weighted_classes(
                y, sample_weight, self.class_weight
            )
            warm = self.warm_start and np.array_equal(
                classes, getattr(self, "classes_", [])
            )
            self.classes_ = classes
            X, y, weights = counted_rows(X, y, weights)
            problems = self._problems(np.searchsorted(classes, y), factors, weights)
            self._train(X, problems, len(self._positives), self.penalty, warm)
        return self

    def _problems(self, codes: Array, factors: Array, weights: Array) -> Problems:
        """`weights` include each class's factor."""
        plain = weights / factors[codes]
        if isinstance(self.class_weight, str):
            # Here "balanced" counts weight, and not rows.
            totals = np.bincount(codes, plain)
            weights = plain * (totals.mean() / totals)[codes]
        positives = np.arange(len(factors))[:, None]
        if len(factors) == 2:
            positives, plain = positives[1:], weights

        def problems(chosen: Values) -> DualProblem:
            own = codes == positives[chosen]
            return c_svc(2.0 * own - 1, self.C, np.where(own, weights, plain))

        return problems

    def _check_parameters(self) -> None:
        super()._check_parameters()
        one_of("penalty", self.penalty, ("l2", "l1"))
        if self.multi_class == "crammer_singer":
            raise ValueError(
                'multi_class="crammer_singer" is not supported; leave it at "ovr", which trains '
                'each class against the rest, or use SVC(kernel="linear") for pairs of classes'
            )
        one_of("multi_class", self.multi_class, ("ovr",))
        if (self.penalty, self.loss) == ("l1", "hinge"):
            raise ValueError(
                "Unsupported set of arguments: penalty='l1' needs the squared hinge, so "
                f"loss='hinge' is refused (with dual={self.dual} or any other)"
            )


@documented
class LinearSVR(RegressorMixin, LinearSVM):
    """Linear support vector regression, for many rows or many features.

    It minimises |w|^2 / 2 + C sum_i s_i loss(y_i - w . x_i - b), where s holds the sample weights.
    It reaches the optimum whatever the units and offsets of the features and the targets.

    Parameters
    ----------
    epsilon : float, default=0.0
        An error up to this size costs nothing. It is in the targets' units.
    loss : "epsilon_insensitive" or "squared_epsilon_insensitive", default="epsilon_insensitive"
        max(0, |error| - epsilon), as in `SVR`, or its square. Outliers sway the square more.
    C : float, default=1.0
        The weight of the loss. A smaller C gives smaller weights.
    $linear_parameters

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        The weights w.
    intercept_ : ndarray of shape (1,)
        The intercept b. It is the number 0.0 if `fit_intercept` is false.
    $linear_attributes

    Examples
    --------
    >>> from mlia_svm import LinearSVR
    >>> years, prices = [[2020], [2021], [2022], [2023], [2024]], [100, 102, 150, 106, 108]
    >>> model = LinearSVR(C=10).fit(years, prices)
    >>> model.predict([[2025]]).round(2), model.converged_
    (array([110.]), True)
    """

    _losses = "epsilon_insensitive", "squared_epsilon_insensitive"

    def __init__(
        self,
        *,
        epsilon: float = 0.0,
        tol: float = 1e-4,
        C: float = 1.0,
        loss: str = "epsilon_insensitive",
        fit_intercept: bool = True,
        intercept_scaling: float | None = None,
        dual: str | bool = "auto",
        verbose: int = 0,
        random_state: Any = 0,
        max_iter: int = 1000,
        warm_start: bool = False,
    ) -> None:
        set_parameters(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on the rows of X, dense or sparse. A row's weight multiplies its loss."""
        self._check_parameters()
        non_negative_number("epsilon", self.epsilon)
        with all_or_nothing(self):
            X, y = checked_data(self, X, y, y_numeric=True)
            weights = training_weights(sample_weight, len(y))
            X, z, weights = counted_rows(X, finite_array("y", y), weights)
            problem = epsilon_svr(z, self.C, self.epsilon, weights)
            self._train(X, lambda _: problem, 1, "l2", self.warm_start)
            self.coef_ = self.coef_[0]
        return self

    def predict(self, X: Any) -> Array:
        """X @ coef_ + intercept_"""
        return self._scores(X)
