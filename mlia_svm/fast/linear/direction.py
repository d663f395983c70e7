"""Newton's direction: solve (P + Z' diag(curvature) Z) direction = -gradient.

P is 1 on the diagonal for each penalised weight. With few columns the matrix is factored. With
many, conjugate gradients go first, until they have cost as much as an exact solution would.
"""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse

from mlia_svm.core.checks import Array
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.cholesky import cholesky, cholesky_solve, padded_zeros
from mlia_svm.fast.linear.design import Design
from mlia_svm.fast.linear.hessian import Hessian, row_products

Solver = Callable[[Array], Array]


class NewtonSystem:
    """It reads `curvature` afresh at each call."""

    def __init__(self, design: Design, curvature: Array) -> None:
        self.design, self.curvature = design, curvature
        self.hessian = Hessian(
            design.Z, design.rows
        )  # its own, since threads share the design
        self._stalled = self._has_used_rows = False

    def solve(self, gradient: Array) -> tuple[Array, float]:
        """The direction, and how much of the duality gap it leaves if it is not exact."""
        design = self.design
        if design.is_narrow:
            return self._by_columns(gradient), 0.0
        free = np.flatnonzero(self.curvature != 0)
        by_columns = design.hessian.solve_ns(len(free))
        by_rows = design.row_products.solve_ns(len(free), not self._has_used_rows)
        cost = min(by_columns, by_rows)
        if not self._stalled:
            step_ns = tuning.product_ns(design.pass_ns * len(free) / design.n, design.d)
            steps = int(min(cost / step_ns, tuning.STALLED_AFTER_STEPS))
            direction, left, self._stalled = self._conjugate_gradients(
                gradient, free[:0], steps
            )
            if not self._stalled:
                return direction, left
        if cost == math.inf:
            steps = tuning.CONJUGATE_GRADIENT_STEPS
            return self._conjugate_gradients(gradient, self._heavy_rows(), steps)[:2]
        if by_columns < by_rows:
            return self._by_columns(gradient), 0.0
        products, self._has_used_rows = design.row_products.among(free), True
        return self._by_rows(free, products, np.ones(design.d))(-gradient), 0.0

    def solve_stiff(self, gradient: Array) -> Array:
        """With all other weights held."""
        stiff, direction = self.design.stiff, np.zeros(len(gradient))
        R = self._factor(
            self._stiff_hessian(self.curvature), self.design.penalised[stiff]
        )
        direction[stiff] = -cholesky_solve(R, gradient[stiff])
        return direction

    def _by_columns(self, gradient: Array) -> Array:
        H = self.hessian.at(self.curvature)
        R = self._factor(H, self.design.penalised, self._room)
        return cholesky_solve(R, -gradient)

    @cached_property
    def _room(self) -> Array:
        return padded_zeros(self.design.d, self.design.d)

    def _by_rows(self, rows: Array, products: Array, diagonal: Array) -> Solver:
        """Woodbury's identity gives a system with one unknown for each of these rows.

        `diagonal` stands for P and all other rows, and `products` is Z Z' with the columns divided
        by it. The stiff columns would swamp that, so they stay apart, in a Schur complement.
        """
        design, stiff, others = self.design, self.design.stiff, self.curvature.copy()
        others[rows] = 0
        Z, S = design.Z[rows], design.stiff_columns[rows]
        R, transposed = cholesky(products, 1 / self.curvature[rows]), Z.T
        through = cholesky_solve(R, S)
        H = S.T @ through + self._stiff_hessian(others)
        schur = self._factor(H, design.penalised[stiff])

        def solve(right: Array) -> Array:
            x = right / diagonal
            x[stiff] = 0
            change = cholesky_solve(R, Z @ x) if len(rows) else np.zeros(0)
            in_stiff = cholesky_solve(schur, right[stiff] - change @ S)
            if len(rows):
                x -= transposed @ (change + through @ in_stiff) / diagonal
            x[stiff] = in_stiff
            return x

        return solve

    def _conjugate_gradients(
        self, gradient: Array, heavy: Array, steps: int
    ) -> tuple[Array, float, bool]:
        """The last value says whether it ran out of steps."""
        design, precondition = self.design, self._preconditioner(heavy)
        direction, residual = np.zeros(design.d), -gradient
        search, free = precondition(residual), np.flatnonzero(self.curvature != 0)
        size = residual @ search
        aim = tuning.FORCING**2 * size
        while steps and size > aim:
            product = design.hessian_times(self.curvature, free, search)
            product += design.penalised * search
            length = size / max(search @ product, 1e-6 * size)
            direction += length * search
            residual -= length * product
            scaled = precondition(residual)
            size, before = residual @ scaled, size
            search, steps = scaled + size / before * search, steps - 1
        residual[design.stiff] = 0
        return direction, float(residual @ residual) / 2, bool(size > aim)

    def _heavy_rows(self) -> Array:
        """Those that make up most of the Hessian, if a few do."""
        weights = self.curvature * self.design.row_products.squares
        heavy = np.sort(np.argsort(-weights)[: tuning.HEAVY_ROWS])
        heavy = heavy[weights[heavy] > 0]
        return heavy if weights[heavy].sum() > weights.sum() / 2 else heavy[:0]

    def _preconditioner(self, heavy: Array) -> Solver:
        """Exact in the stiff columns and the heavy rows, such as the longest documents.

        For the rest it lies between the Hessian's diagonal and the identity.
        """
        others = self.curvature.copy()
        others[heavy] = 0
        diagonal = 1 + tuning.DIAGONAL_SHARE * self.design.hessian_diagonal(others)
        products = np.zeros((0, 0))
        if len(heavy):
            scales = sparse.diags_array(np.delete(diagonal, self.design.stiff) ** -0.5)
            products = row_products(self.design.row_products.Z[heavy] @ scales)
        return self._by_rows(heavy, products, diagonal)

    def _stiff_hessian(self, curvature: Array) -> Array:
        S = self.design.stiff_columns
        return np.asarray(S.T @ (curvature[:, None] * S))

    def _factor(self, H: Array, penalised: Array, room: Array | None = None) -> Array:
        if self.design.free_bias and not H[-1, -1]:
            # The line search will find b's step.
            penalised = np.ones(len(H))
        return cholesky(H, penalised, room)
