"""The penalty |w|_1, by a proximal Newton method (Yuan, Ho and Lin 2012).

Each step takes the weights that are not 0 and those that most want to move, and solves the lasso
problem that the loss's quadratic model gives for them. A full step leaves exact zeros.
"""

import numpy as np
from scipy import sparse

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled.rows import to_dense
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.hessian import row_products
from mlia_svm.fast.linear.lasso import Lasso, violations
from mlia_svm.fast.linear.newton import Newton


class L1Newton(Newton):
    by_qr = False  # slower, but it tells apart columns that nearly repeat each other
    _descent_ns = 0.0  # spent without a Hessian

    def penalty(self, w: Array) -> float:
        return float(self.design.penalised @ np.abs(w))

    def step(self, tol: float) -> float:
        design = self.design
        gradient = -design.weighted_sum(self.c)
        off = violations(self.w, gradient, design.penalised)
        columns = self._working_set(off)
        off[design.stiff] = 0  # theirs may be all rounding error
        aim = tol / 10 / max(1, np.abs(self.c / self._gain).max() / self.losses.unit)
        decrement = self._step_in(
            columns, gradient, max(tuning.FORCING * off.max(), aim / 10)
        )
        is_lost_in_rounding = not decrement > 1e-26 * self.size()
        is_near = off.max() <= aim and decrement < aim * self.size()
        return 0.0 if is_near or is_lost_in_rounding else decrement

    def refine(self) -> None:
        if len(self.design.stiff):
            self._step_in(self.design.stiff, -self.design.weighted_sum(self.c), 0.0)

    def _working_set(self, off: Array) -> Array:
        kept = self.w != 0
        kept[self.design.stiff] = True
        entering = np.flatnonzero((off > 0) & ~kept)
        most = tuning.most_entering(int(kept.sum()))
        if len(entering) > most:
            entering = entering[np.argpartition(-off[entering], most)[:most]]
        kept[entering] = True
        return kept.nonzero()[0]

    def _step_in(self, columns: Array, gradient: Array, aim: float) -> float:
        """It returns the fall in the objective that the step promises, to first order."""
        if not len(columns):
            return 0.0
        w, penalised = self.w[columns], self.design.penalised[columns]
        lasso = Lasso(w, gradient[columns], penalised)
        self._solve(lasso, columns, aim)
        direction = np.zeros(self.design.d)
        direction[columns] = lasso.step
        slope = lasso.first_order_change(lasso.step)
        self.move(direction, slope, 0.0, most=1.0)
        return -slope

    def _solve(self, lasso: Lasso, columns: Array, aim: float) -> None:
        """By descent on the columns, until that has cost as much as their Hessian would."""
        design, k = self.design, len(columns)
        if design.is_narrow and not self.by_qr:
            H = self._system.hessian.at(self.curvature)
            return lasso.solve(H[columns][:, columns], aim)
        free = self.curvature.nonzero()[0]
        A, roots = design.columns[columns], np.sqrt(self.curvature)
        if sparse.issparse(A):
            A.data *= roots[A.indices]
            A.eliminate_zeros()
        else:
            A = A.take(free, axis=1) * roots[free]
        if self.by_qr and tuning.has_room(A.shape, A.size):
            return lasso.solve_by_qr(to_dense(A), aim)
        sweep_ns = tuning.pass_ns(k, A.size, sparse.issparse(A))
        exact_ns = tuning.lasso_ns(k, A.shape[1], A.size, sparse.issparse(A))
        if exact_ns > max(self._descent_ns, tuning.FEW_SWEEPS * sweep_ns) and aim:
            self._descent_ns += sweep_ns * lasso.descend(A, aim, sweep_ns)
            return None
        return lasso.solve(row_products(A), aim)
