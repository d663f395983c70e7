"""Novelty detection: which points are unlike the training data."""

from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin

from mlia_svm.core.checks import Array
from mlia_svm.core.formulations import one_class
from mlia_svm.estimators.base import KernelMachine
from mlia_svm.estimators.common import set_parameters
from mlia_svm.estimators.docstrings import documented
from mlia_svm.estimators.machines import Machines
from mlia_svm.estimators.training import Trainer
from mlia_svm.fast import KernelMatrix


@documented
class OneClassSVM(OutlierMixin, KernelMachine):
    """A boundary around most of the data. It stands in for `sklearn.svm.OneClassSVM`.

    Parameters
    ----------
    nu : float, default=0.5
        At most this share of the training weight lies outside the boundary, and at least this
        share is on support vectors.
    $kernel
    tol : float, default=1e-3
        The bound on both the relative duality gap and the largest KKT violation. The violation
        is a share of a typical row's distance in score from the boundary, so `tol` means the
        same however small nu is.
    $solver

    Attributes
    ----------
    offset_ : ndarray of shape (1,)
        The value of `score_samples` on the boundary. It is `-intercept_`.
    $single
    $fitted

    Examples
    --------
    >>> from mlia_svm import OneClassSVM
    >>> model = OneClassSVM(nu=0.1, gamma=0.1).fit([[0], [1], [2]])
    >>> model.predict([[1], [2], [5]]).tolist()
    [1, 1, -1]
    """

    nu: float
    _is_balanced = False
    _cure = "a larger nu"

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: Any = "scale",
        coef0: float = 0.0,
        solver: str = "auto",
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        warm_start: bool = False,
    ) -> None:
        set_parameters(locals())

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train on the rows of X, and ignore y. A row's weight multiplies its loss."""
        return super().fit(X, None, sample_weight)

    def decision_function(self, X: Any) -> Array:
        """A score for each row, which is below 0 for an outlier."""
        return self._single_score(X)

    def score_samples(self, X: Any) -> Array:
        """`decision_function` without its constant. It is larger for a more usual row."""
        return self.decision_function(X) + self.offset_

    def predict(self, X: Any) -> Array:
        """-1 for an outlier, and 1 for a row inside the boundary or on it."""
        return np.where(self.decision_function(X) >= 0, 1, -1).astype(np.intp)

    def _fit_stack(self, trainer: Trainer, rows: Array, y: Array, s: Array) -> Machines:
        stack = one_class(s, self.nu, trainer.K.typical_diagonal).on(rows)
        return Machines.of(trainer.K, stack, trainer.solve(stack), 1.0)

    def _keep_model(
        self, kernel: Any, K: KernelMatrix, machines: Machines, sign: int
    ) -> None:
        super()._keep_model(kernel, K, machines, sign)
        self.offset_ = -self.intercept_
