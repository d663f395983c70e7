"""Classification, with C or with nu."""

from typing import Any

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.formulations import as_c_svc, c_svc, largest_nu, nu_svc
from mlia_svm.estimators.common import set_parameters
from mlia_svm.estimators.docstrings import documented
from mlia_svm.estimators.machines import Machines
from mlia_svm.estimators.multiclass import pairs_of
from mlia_svm.estimators.one_vs_one import OneVsOneClassifier
from mlia_svm.estimators.training import Trainer


@documented
class SVC(OneVsOneClassifier):
    """The soft-margin SVM. It stands in for `sklearn.svm.SVC`, and certifies its answer.

    Parameters
    ----------
    C : float, default=1.0
        The cost of falling short of the margin, against |w|^2 / 2. A smaller C gives a wider
        margin and a smoother model. `inf` gives the hard margin.
    $kernel
    tol : float, default=1e-3
        The bound on both the relative duality gap and the largest KKT violation.
    $classes
    $solver

    Attributes
    ----------
    $pairs
    $fitted

    Examples
    --------
    >>> from mlia_svm import SVC
    >>> model = SVC(kernel="linear", C=10).fit([[0], [1], [3], [4]], list("aabb"))
    >>> model.predict([[1.5], [2.5]]).tolist()
    ['a', 'b']
    >>> model.support_.tolist(), model.coef_.round(2).tolist(), model.converged_
    ([1, 2], [[1.0]], True)
    """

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
        warm_start: bool = False,
    ) -> None:
        set_parameters(locals())

    def _largest_bound(self, y: Array, weights: Array) -> float:
        return float(self._C * weights.max())

    def _fit_stack(self, trainer: Trainer, rows: Array, y: Array, s: Array) -> Machines:
        stack = c_svc(y, self._C, s).on(rows)
        return Machines.of(trainer.K, stack, trainer.solve(stack), self._C)


@documented
class NuSVC(OneVsOneClassifier):
    """`SVC`, with the share of margin errors in place of C. It stands in for `sklearn.svm.NuSVC`.

    Parameters
    ----------
    nu : float, default=0.5
        In each pair of classes, at most this share of the weight falls short of the margin, and
        at least this share is on support vectors. It can be at most twice the smaller class's
        share. If it is too small for classes that overlap, there is no margin, and `fit` warns.
    $kernel
    tol : float, default=1e-3
        The bound on both the relative duality gap and the largest KKT violation, in the
        equivalent `SVC`. So it means the same however small nu is.
    $classes
    $solver

    Attributes
    ----------
    C_ : ndarray of shape (n_pairs,)
        For each pair, the C at which `SVC` gives the same model. It is `inf` with no margin.
        An indefinite kernel can make it negative, and then no `SVC` is the same.
    $pairs
    $fitted

    Examples
    --------
    >>> from mlia_svm import SVC, NuSVC
    >>> X, y = [[0], [1], [2], [3], [4], [5]], [0, 0, 1, 0, 1, 1]
    >>> model = NuSVC(nu=0.8, kernel="linear").fit(X, y)
    >>> same = SVC(C=model.C_[0], kernel="linear").fit(X, y)
    >>> model.coef_.round(2).tolist(), same.coef_.round(2).tolist()
    ([[0.4]], [[0.4]])
    """

    nu: float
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
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Any = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = 0,
        warm_start: bool = False,
    ) -> None:
        set_parameters(locals())

    def _targets_and_weights(
        self, y: Any, sample_weight: Any, n: int
    ) -> tuple[Array, Array]:
        codes, weights = super()._targets_and_weights(y, sample_weight, n)
        totals = np.bincount(codes[codes >= 0], weights[codes >= 0])
        # No pair is more uneven than the lightest class and the heaviest.
        order = totals.argsort(kind="stable")[[0, -1]]
        try:
            nu_svc(np.array([-1, 1]), self.nu, totals[order])
        except ValueError as error:
            light, heavy = self.classes_[order].tolist()
            raise ValueError(f"{error} (class {light!r}, against {heavy!r})") from None
        return codes, weights

    def _fit_stack(self, trainer: Trainer, rows: Array, y: Array, s: Array) -> Machines:
        # A fold can be more uneven than the whole.
        stack = nu_svc(y, np.minimum(self.nu, largest_nu(y, s)), s).on(rows)
        C, found = as_c_svc(trainer.solve(stack))
        return Machines.of(trainer.K, stack, found, C)

    def _keep_proof(self, machines: Machines) -> None:
        super()._keep_proof(machines)
        self.C_ = machines.C.copy()

    def _hidden_cause(self) -> str:
        if self.max_iter in self.n_iter_:
            return ""
        worst = self._proofs.smallest_tol.argmax()
        pair = self.classes_[np.array(pairs_of(len(self.classes_)))[:, worst]].tolist()
        return f" for the classes {pair}, whose overlap may leave no margin at nu={self.nu:g}"
