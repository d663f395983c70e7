"""Hand a stack of dual problems to the solver that the user chose."""

from dataclasses import fields
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlia_svm.core import Certificate, Precomputed
from mlia_svm.core.checks import Array, Values
from mlia_svm.core.problem import MAX_GRAM_POINTS
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.core.running import solve_dual_by
from mlia_svm.estimators.user_rows import UserRows
from mlia_svm.fast import (
    KernelMatrix,
    Multipliers,
    Options,
    Table,
    solve_dual,
    solve_stack,
    start_near,
    to_dense,
)

TUNED = "auto", "fast"


class Trainer(NamedTuple):
    """It serves every problem of one call of `fit`."""

    K: KernelMatrix
    solver: str
    options: Options
    seed: int
    bar: Any  # a progress bar, or None
    # For the problems at hand:
    table: Table | None = None
    earlier: Multipliers | None = None

    def solve(self, stack: DualProblem) -> DualSolution:
        """All at once if there is a table, and one by one whatever that leaves."""
        start = None
        if self.earlier:
            times_K = partial(self.scores, stack.points, wanted=stack.is_present)
            start = start_near(stack, self.earlier, times_K)
        if not self.table or self.solver not in TUNED:
            found = self._blank(stack)
            for p in range(len(found.c)):
                self._finish(stack, found, p, None if start is None else start[p])
            return found
        found, is_left = solve_stack(self.table, stack, self.options, start)
        self._count(found.n_iter)
        if self.K.is_linear:
            found = found._replace(w=self._weights(stack.points, found.c))
        for p in is_left.nonzero()[0].tolist():
            if found.n_iter[p] == self.options.max_steps:
                continue
            # Rounding may have led the steps astray. c = 0 has a dual value of 0.
            dual = np.asarray(found.certificate.dual)[p]
            is_sound = dual > (-np.inf if stack.has_totals else 0)
            self._finish(stack, found, p, found.c[p] if is_sound else None)
        return found

    def scores(self, points: Array, c: Array, wanted: Array) -> Array:
        """K @ c for each problem of a stack. It is 0 where it is not wanted."""
        return (self.table or self.K).scores(points, c, wanted)

    def _count(self, steps: Values) -> None:
        if self.bar is not None:
            self.bar.update(int(np.sum(steps)))

    def _blank(self, stack: DualProblem) -> DualSolution:
        count, K = len(stack.t), self.K
        zeros: Values = (np.zeros(count, each.type) for each in fields(Certificate))
        w = np.zeros((count, K.X.shape[1])) if K.is_linear else None
        c, b = np.zeros(stack.t.shape), np.zeros(stack.totals.shape)
        return DualSolution(c, b, Certificate(*zeros), np.zeros(count, int), w)

    def _weights(self, points: Array, c: Array) -> Array:
        X, starts = self.K.X, np.arange(0, c.size + 1, c.shape[1])
        terms = c.ravel(), points.ravel(), starts
        return to_dense(sparse.csr_array(terms, (len(c), X.shape[0])) @ X)

    def _finish(
        self, stack: DualProblem, found: DualSolution, p: int, start: Array | None
    ) -> None:
        """Solve problem p by itself, and put its answer among the others."""
        own = stack.is_present[p].nonzero()[0]
        if not stack.is_regression:  # rows in order are quicker to look up
            own = own[stack.points[p, own].argsort(kind="stable")]
        dual, spent, most = (
            stack.some(p, own),
            int(found.n_iter[p]),
            self.options.max_steps,
        )
        # A start must never cost the certificate, so a cold one follows it if need be.
        starts = [start[own], None] if start is not None and start.any() else [None]
        one = None
        for each in starts:
            options = self.options._replace(max_steps=most and most - spent)
            latest = self._solve(dual, options, each)
            one, spent = latest.or_better(one), spent + latest.n_iter
            if one.certificate.is_final(options.tol) or most and spent >= most:
                break
        assert one
        c = np.bincount(own, one.c, len(stack))
        found.put(p, one._replace(c=c, n_iter=spent))

    def _solve(
        self, dual: DualProblem, options: Options, start: Array | None
    ) -> DualSolution:
        K, count = self.K, self._count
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
