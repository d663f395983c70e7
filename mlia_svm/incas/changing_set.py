"""An active set whose points come and go (chapter 11)."""

from collections.abc import Iterator

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.formulations import c_svc
from mlia_svm.core.kernels import Kernel
from mlia_svm.core.steps import SetStep
from mlia_svm.incas.active_set import ActiveSet


class ChangingSet(ActiveSet):
    """For classification with one C, so each point is a variable and there is one group."""

    def __init__(self, X: Array, y: Array, C: float, kernel: Kernel) -> None:
        super().__init__(X, c_svc(y, C), kernel)
        self._C = C

    def drive_out(self, k: int) -> Iterator[SetStep]:
        """Bring alpha_k to zero even if D falls. S keeps the equality constraint."""
        if k in self.S.indices:
            self.S.remove(k)
        if self.alpha[k] > 0:
            K_k, sign = self.kernel_row(k), -self.y[k]
        while self.alpha[k] > 0:
            if not self.S and not self.lend_anchor(k, sign):
                self.alpha[k] = 0  # nothing offsets it, so it is rounding error
                return
            yield self.move(k, K_k, sign, self.S.project(k, K_k).beta, np.inf)

    def append(self, X: Array, y: Array) -> None:
        """Take in new points, with alpha = 0."""
        known = np.union1d(np.flatnonzero(self.alpha), self.S.indices).astype(int)
        points, weights = self.X[known], (self.alpha * self.y)[known]
        in_S = np.searchsorted(known, self.S.indices)
        E, size, columns = self.b - y, np.zeros(len(y)), np.empty((len(self.S), len(y)))
        for new, x in enumerate(X if len(known) else []):
            K = self.kernel_values(x, points)
            E[new] += K @ weights
            size[new], columns[:, new] = np.abs(K).max(), K[in_S]
        self.S.add_columns(columns)
        self._pose(np.vstack([self.X, X]), np.append(self.y, y))
        self.alpha = np.append(self.alpha, np.zeros(len(y)))
        self.E, self.size = np.append(self.E, E), np.append(self.size, size)

    def delete(self, k: int) -> None:
        """Forget a point that has been driven out."""
        self.S.delete_column(k)
        X, y, self.alpha, self.E, self.size = (
            np.delete(values, k, axis=0)
            for values in (self.X, self.y, self.alpha, self.E, self.size)
        )
        self._pose(X, y)

    def _pose(self, X: Array, y: Array) -> None:
        self.X, self.y, self.t = X, y, y
        self.points, self.C = np.arange(len(y)), np.full(len(y), self._C)
