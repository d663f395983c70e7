"""Newton's direction: solve (P + Z' diag(curvature) Z) direction = -gradient.

P is 1 on the diagonal for each penalised weight. With few columns the matrix is factored. With
many, conjugate gradients go first, until they have cost as much as an exact solution would.
"""

import math
from collections.abc import Callable

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast import tuning
from mlia_svm.fast.linear.design import Design
from mlia_svm.fast.linear.hessian import cholesky, cholesky_solve


class NewtonSystem:
    """It reads `curvature` afresh at each call."""

    def __init__(self, design: Design, curvature: Array) -> None:
        self.design, self.curvature = design, curvature
        self._stalled = False

    def solve(self, gradient: Array) -> tuple[Array, float]:
        """The direction, and how much of the duality gap it leaves if it is not exact."""
        design = self.design
        if design.is_narrow:
            return self._by_columns(gradient), 0.0
        free = np.count_nonzero(self.curvature)
        by_columns, by_rows = (
            design.hessian.solve_ns(free),
            design.row_products.solve_ns(free),
        )
        cost = min(by_columns, by_rows)
        if not self._stalled or cost == math.inf:
            steps = min(
                cost / tuning.product_ns(design.pass_ns * free / design.n, design.d),
                tuning.CONJUGATE_GRADIENT_STEPS,
            )
            direction, left, self._stalled = self._conjugate_gradients(
                gradient, int(steps)
            )
            if not self._stalled or cost == math.inf:
                return direction, left
        exact = self._by_columns if by_columns < by_rows else self._by_rows
        return exact(gradient), 0.0

    def solve_stiff(self, gradient: Array) -> Array:
        """With all other weights held."""
        stiff, direction = self.design.stiff, np.zeros(len(gradient))
        direction[stiff] = -cholesky_solve(self._stiff_factor(), gradient[stiff])
        return direction

    def _by_columns(self, gradient: Array) -> Array:
        H = self.design.hessian.at(self.curvature)
        return -cholesky_solve(self._factor(H, self.design.penalised), gradient)

    def _by_rows(self, gradient: Array) -> Array:
        """Woodbury's identity gives a system with one unknown for each row that has curvature.

        The stiff columns would swamp it, so they stay apart, as in a Schur complement.
        """
        design, stiff, free = (
            self.design,
            self.design.stiff,
            self.curvature.nonzero()[0],
        )
        L = cholesky(design.row_products.among(free), 1 / self.curvature[free])
        direction, change = -gradient, np.zeros(design.n)
        direction[stiff] = 0
        change[free] = cholesky_solve(L, design.scores(direction)[free])
        S = design.stiff_columns[free]
        through = cholesky_solve(L, S)
        schur = self._factor(S.T @ through, design.penalised[stiff])
        in_stiff = -cholesky_solve(schur, gradient[stiff] + change[free] @ S)
        change[free] += through @ in_stiff
        direction -= design.weighted_sum(change)
        direction[stiff] = in_stiff
        return direction

    def _conjugate_gradients(
        self, gradient: Array, steps: int
    ) -> tuple[Array, float, bool]:
        """The last value says whether it ran out of steps."""
        design, precondition = self.design, self._preconditioner()
        direction, residual = np.zeros(design.d), -gradient
        search = precondition(residual)
        size = residual @ search
        aim = tuning.FORCING**2 * size
        while steps and size > aim:
            product = design.hessian_times(self.curvature, search)
            product += design.penalised * search
            length = size / max(search @ product, 1e-6 * size)
            direction += length * search
            residual -= length * product
            scaled = precondition(residual)
            size, before = residual @ scaled, size
            search, steps = scaled + size / before * search, steps - 1
        residual[design.stiff] = 0
        return direction, float(residual @ residual) / 2, bool(size > aim)

    def _preconditioner(self) -> Callable[[Array], Array]:
        """Exact in the stiff columns. In the others, between the diagonal and the identity."""
        stiff, L = self.design.stiff, self._stiff_factor()
        diagonal = self.design.hessian_diagonal(self.curvature)
        diagonal = 1 + tuning.DIAGONAL_SHARE * diagonal

        def solve(vector: Array) -> Array:
            scaled = vector / diagonal
            scaled[stiff] = cholesky_solve(L, vector[stiff])
            return scaled

        return solve

    def _stiff_factor(self) -> Array:
        S = self.design.stiff_columns
        H = S.T @ (self.curvature[:, None] * S)
        return self._factor(H, self.design.penalised[self.design.stiff])

    def _factor(self, H: Array, penalised: Array) -> Array:
        if (
            self.design.free_bias and not H[-1, -1]
        ):  # the line search will find b's step
            penalised = np.ones(len(H))
        return cholesky(H, penalised)
