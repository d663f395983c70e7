"""Hand a dual problem to the solver that the user chose, and take down its answer."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlia_svm.core import Certificate, Precomputed
from mlia_svm.core.checks import Array
from mlia_svm.core.problem import MAX_GRAM_POINTS
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.core.running import solve_dual_by
from mlia_svm.estimators.user_rows import UserRows
from mlia_svm.fast import (
    KernelMatrix,
    Multipliers,
    Options,
    solve_dual,
    start_near,
    to_dense,
)

TUNED = "auto", "fast"


class Fit(NamedTuple):
    """One trained machine. That of a pair of classes scores above 0 for the second."""

    rows: Array  # the support vectors, as rows of the kernel matrix
    coefficients: Array
    C: float  # the largest size of a coefficient, for a row of weight 1
    b: float  # in the frame
    intercept: float  # for the points as given
    w: tuple[Array, Array] | None  # the places and values of its non-zeros
    certificate: Certificate
    steps: int

    @classmethod
    def of(
        cls, K: KernelMatrix, dual: DualProblem, found: DualSolution, C: float
    ) -> "Fit":
        c, b, w = found.c, found.intercept, found.w
        non_zeros = None if w is None else (np.flatnonzero(w), w[w != 0])
        model = *dual.coefficients(c), C, b, K.intercept(dual, c, b, w), non_zeros
        return cls(*model, found.certificate, found.n_iter)

    def scores(self, K: KernelMatrix, rows: Array) -> Array:
        """Of these rows of the kernel matrix."""
        if self.w is None:
            return K.matvec(self.rows, self.coefficients, rows) + self.b
        return K.X[rows] @ np.bincount(*self.w, K.X.shape[1]) + self.b


class Trainer(NamedTuple):
    """It serves every problem of one call of `fit`."""

    K: KernelMatrix
    solver: str
    options: Options
    seed: int
    bar: Any

    def solve(self, dual: DualProblem, earlier: Multipliers | None) -> DualSolution:
        if earlier is None:
            return self._solve(dual, None)
        warm = self._solve(dual, start_near(self.K, dual, earlier))
        if warm.certificate.is_final(self.options.tol) or self.options.max_steps:
            return warm
        cold = self._solve(dual, None)  # a start must never cost the certificate
        return cold.or_better(warm)._replace(n_iter=warm.n_iter + cold.n_iter)

    def _solve(self, dual: DualProblem, start: Array | None) -> DualSolution:
        K, options, count = self.K, self.options, self.bar.update
        if self.solver in TUNED:
            return solve_dual(K, dual, options, start, lambda move: count(move.steps))
        found = solve_dual_by(
            self.solver,
            *self._in_arrays(dual),
            options.tol,
            self.seed,
            max_steps=options.max_steps,
            cache_mb=K.cache_mb,
            shrinking=options.shrinking,
            start=start,
        )
        count(found.n_iter)
        return found

    def _in_arrays(self, dual: DualProblem) -> tuple[Array, Any, DualProblem]:
        """The readable solvers take a dense array of points."""
        X, kernel = self.K.X, self.K.frame.kernel
        if isinstance(X, UserRows):

            def on_row_numbers(A: Array, B: Array) -> Any:
                return kernel(X[A[:, 0].astype(int)], X[B[:, 0].astype(int)])

            return np.arange(X.shape[0])[:, None], on_row_numbers, dual
        if isinstance(kernel, Precomputed) or not sparse.issparse(X):
            return X, kernel, dual
        if len(dual.rows) * X.shape[1] > MAX_GRAM_POINTS**2:
            raise ValueError(
                f"solver={self.solver!r} needs dense rows, which would take over 2 GiB; "
                "use solver='auto'"
            )
        return to_dense(X[dual.rows]), kernel, dual.on_its_own_rows()
