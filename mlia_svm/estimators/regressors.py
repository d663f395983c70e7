"""Regression, with the tube's width given or chosen by nu."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin

from mlia_svm.core.checks import Array, finite_array, non_negative_number
from mlia_svm.core.formulations import epsilon_svr, nu_svr, tube_width
from mlia_svm.core.units import spread
from mlia_svm.estimators.base import KernelMachine
from mlia_svm.estimators.common import set_parameters, training_weights
from mlia_svm.estimators.docstrings import documented
from mlia_svm.estimators.machines import Machines
from mlia_svm.estimators.training import Trainer

LARGEST = 1e60  # target. The objective has its square, and `HARD` must be far above it.


class KernelRegressor(RegressorMixin, KernelMachine):
    C: float
    _variables_per_row = 2

    def predict(self, X: Any) -> Array:
        """The model's value at each row."""
        return self._single_score(X)

    def _targets_and_weights(
        self, y: Any, sample_weight: Any, n: int
    ) -> tuple[Array, Array]:
        y = finite_array("y", y)
        if (size := np.abs(y).max()) and not 1 / LARGEST <= size <= LARGEST:
            raise ValueError(
                f"the largest target has size {size:g}, but must lie between {1 / LARGEST:g} "
                f"and {LARGEST:g}; rescale y"
            )
        return y, training_weights(sample_weight, n)

    def _largest_bound(self, y: Array, weights: Array) -> float:
        return float(self._C * weights.max() / spread(y, weights))


@documented
class SVR(KernelRegressor):
    """Regression that ignores errors up to epsilon. It stands in for `sklearn.svm.SVR`.

    Parameters
    ----------
    C : float, default=1.0
        The cost of each unit of error beyond epsilon, against |w|^2 / 2. It has y's units: to
        get the same model for 10 y, multiply both C and epsilon by 10. With `inf`, it
        keeps every row in the tube if the kernel can.
    epsilon : float, default=0.1
        The half-width of the tube, in y's units. Rows strictly inside it are not support vectors.
    $kernel
    tol : float, default=1e-3
        The bound on both the relative duality gap and the largest KKT violation. The violation
        is a share of the usual residual, so `tol` means the same in any unit of y.
    $solver

    Attributes
    ----------
    $single
    $fitted

    Examples
    --------
    The flattest line that comes within 0.5 of each point:

    >>> from mlia_svm import SVR
    >>> model = SVR(kernel="linear", C=10, epsilon=0.5).fit([[0], [1], [2]], [0, 2, 4])
    >>> model.predict([[0], [2]]).round(2).tolist(), model.support_.tolist()
    ([0.5, 3.5], [0, 2])
    """

    epsilon: float

    def __init__(
        self,
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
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

    def _check_parameters(self) -> None:
        super()._check_parameters()
        non_negative_number("epsilon", self.epsilon)

    def _fit_stack(self, trainer: Trainer, rows: Array, y: Array, s: Array) -> Machines:
        stack = epsilon_svr(y, self._C, self.epsilon, s).on(rows)
        return Machines.of(trainer.K, stack, trainer.solve(stack), self._C)


@documented
class NuSVR(KernelRegressor):
    """`SVR` that chooses its own epsilon. It stands in for `sklearn.svm.NuSVR`.

    Parameters
    ----------
    nu : float, default=0.5
        At most this share of the weight lies outside the tube. Unless the tube has no width, at
        least this share is on support vectors.
    C : float, default=1.0
        The cost of each unit of error beyond the tube, against |w|^2 / 2. It has y's units.
    $kernel
    tol : float, default=1e-3
        The bound on both the relative duality gap and the largest KKT violation. The violation
        is a share of the usual residual, so `tol` means the same in any unit of y.
    $solver

    Attributes
    ----------
    epsilon_ : float
        The half-width of the tube. `SVR` with this epsilon and the same C gives the same model.
    $single
    $fitted

    Examples
    --------
    >>> from mlia_svm import NuSVR
    >>> X, y = [[0], [0], [1], [1]], [0, 1, 2, 3]
    >>> model = NuSVR(nu=0.5, C=100, kernel="linear").fit(X, y)
    >>> model.predict([[0], [1]]).round(2).tolist(), round(model.epsilon_, 2)
    ([0.5, 2.5], 0.5)
    """

    nu: float

    def __init__(
        self,
        *,
        nu: float = 0.5,
        C: float = 1.0,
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

    def _fit_stack(self, trainer: Trainer, rows: Array, y: Array, s: Array) -> Machines:
        stack = nu_svr(y, self._C, self.nu, s).on(rows)
        found = trainer.solve(stack)
        widths, totals = tube_width(found), np.abs(stack.totals).sum(axis=1)
        # In a tube of no width, a point's two variables use up the sum by cancelling, and
        # under a huge C that loses their difference. SVR has the same optimum without it.
        net = found.c.reshape(len(y), 2, -1).sum(axis=1)
        is_lost = (np.abs(net).sum(axis=1) < 1e-6 * totals) | ~found.meets(self.tol)
        lacks_steps = (found.n_iter == self.max_iter) & (
            found.certificate.rounding < self.tol
        )
        for p in (is_lost & ~lacks_steps).nonzero()[0][:, None]:
            flat = epsilon_svr(y[p], self._C, 0.0, s[p]).on(rows[p])
            earlier = trainer.earlier and trainer.earlier.some(p)
            other = trainer._replace(earlier=earlier).solve(flat)
            if other.meets(self.tol) and abs(other.c).sum() <= totals[p]:
                found.put(p, other._replace(n_iter=found.n_iter[p] + other.n_iter))
                widths[p] = 0.0
        self.epsilon_ = float(widths[0])
        return Machines.of(trainer.K, stack, found, self._C)
