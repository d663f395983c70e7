"""Train a linear SVM by Pegasos, and stop when a duality gap shows that it is near enough.

Each stage makes some passes, averages w, and finds the best b for it: the upper bound. The
share of passes in which a row violated gives its multiplier, and a little dual ascent tightens
that: the lower bound. Where Pegasos is slow, the ascent goes on alone, and its own w is the
upper bound. Where that is slow too, as on unscaled features, the dual solver finishes.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlia_svm.core import Linear
from mlia_svm.core.certificate import Certificate, Scores, certificate_of
from mlia_svm.core.checks import Array
from mlia_svm.core.formulations import c_svc
from mlia_svm.core.rounding import linear_rounding, offset_rounding, sum_nearest
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled.rows import to_csr
from mlia_svm.fast.finish.huge_columns.split import huge_columns
from mlia_svm.fast.kernel.matrix import KernelMatrix
from mlia_svm.fast.linear.batch import Batch
from mlia_svm.fast.linear.coordinate_descent import Ascent
from mlia_svm.fast.linear.pegasos import Descent
from mlia_svm.fast.options import Options
from mlia_svm.fast.solver import solve_dual
from mlia_svm.pegasos import best_bias, make_feasible

FIRST_STAGE, GROWTH = 4, 0.4  # later stages add this share to the passes so far
PEGASOS_PASSES, PEGASOS_WORK = 100, 1e8  # its budget is the larger of the two
ASCENT_PASSES, ASCENT_WORK = 1000, 5e9

Progress = Callable[[float], object]


class LinearFit(NamedTuple):
    w: Array
    b: float
    alpha: Array
    certificate: Certificate
    passes: int
    from_dual: bool

    @property
    def suboptimality(self) -> float:
        """The most that F can be above its optimum, as a share of the optimum."""
        proof = self.certificate
        gap = proof.gap + proof.rounding * proof.primal
        return gap / proof.dual if proof.dual > 0 else math.inf


@dataclass
class Judge:
    batch: Batch
    y: Array
    lam: float
    fit_bias: bool

    def __post_init__(self) -> None:
        weights = self.batch.weights
        self.C = weights / weights.sum() / self.lam

    def feasible(self, alpha: Array) -> Array:
        alpha = np.minimum(alpha, self.C)
        return make_feasible(alpha, self.y) if self.fit_bias else alpha

    def shares(self, counts: Array, passes: int) -> Array:
        """The multipliers that these passes' violations suggest."""
        return self.feasible(counts / (self.lam * passes * len(self.batch.visits)))

    def dual(self, alpha: Array) -> float:
        w = (alpha * self.y) @ self.batch.X
        return self.lam * (alpha.sum() - w @ w / 2)

    def bias(self, scores: Array) -> float:
        return best_bias(scores, self.y, self.C) if self.fit_bias else 0.0

    def fit(self, w: Array, alpha: Array, passes: int, from_dual: bool) -> LinearFit:
        X, y = self.batch.X, self.y
        scores, alpha = X @ w, self.feasible(alpha)
        b = self.bias(scores)
        margins = Scores.of_weights(scores, w, (alpha * y) @ X)
        return self._judged(w.copy(), b, alpha, margins, passes, from_dual)

    def by_dual_solver(self, tol: float, passes: int) -> LinearFit:
        X, y, C, n = self.batch.X, self.y, self.C, len(self.y)
        if not self.fit_bias:  # beside each row's mirror image, the best bias is 0
            X = to_csr(sparse.vstack([X, -X])) if sparse.issparse(X) else np.r_[X, -X]
            y, C = np.r_[y, -y], np.r_[C, C] / 2
        K, problem = KernelMatrix(Linear(), X), c_svc(y, 1, C)
        found = solve_dual(K, problem, Options(min(tol / 2, 0.1)))
        alpha, w = np.abs(found.c), found.w
        b = K.intercept(problem, found.c, found.intercept, w)
        w = K.frame.widened(sparse.csr_matrix(w[None]), X.shape[1]).toarray()[0]
        X, y, alpha = self.batch.X, self.y, alpha.reshape(-1, n).sum(axis=0)
        b *= self.fit_bias
        v, rounding = sum_nearest(X, alpha * y, w), linear_rounding(X, w)
        margins = Scores.of_weights(X @ w, w, v, rounding)
        return self._judged(w, b, alpha, margins, passes, from_dual=True)

    def _judged(
        self,
        w: Array,
        b: float,
        alpha: Array,
        margins: Scores,
        passes: int,
        from_dual: bool,
    ) -> LinearFit:
        centre = self.batch.centre
        margins = margins._replace(
            rounding=margins.rounding + offset_rounding(centre, w)
        )
        problem = replace(c_svc(self.y, 1, self.C), totals=np.zeros(int(self.fit_bias)))
        biases = np.full(int(self.fit_bias), b)
        proof = certificate_of(problem, alpha * self.y, biases, margins)
        return LinearFit(
            w, b - centre @ w, alpha, proof.times(self.lam), passes, from_dual
        )


def pegasos_passes(batch: Batch, max_passes: int | None) -> int:
    """The passes that Pegasos may make. Small data gets more."""
    cost = batch.cost_of_a_pass
    passes = max(PEGASOS_PASSES, int(PEGASOS_WORK / cost))
    return min(passes, max_passes or passes)


def ascent_passes(batch: Batch) -> int:
    """The ascent gets as much time as an exact method would need, and none where it is hopeless."""
    if huge_columns(batch.X).any():
        return 0
    cost = batch.cost_of_a_pass
    exact = tuning.interior_point_ns(*batch.X.shape, batch.X.size, 200)
    return int(min(exact / cost, max(ASCENT_PASSES, ASCENT_WORK / cost)))


def fit_linear(
    descent: Descent,
    batch: Batch,
    y: Array,
    tol: float | None,
    max_passes: int | None,
    progress: Progress,
) -> LinearFit:
    """With `tol` None it is plain Pegasos for a fixed number of passes, certified at the end."""
    judge = Judge(batch, y, descent.lam, descent.fit_bias)
    patience = pegasos_passes(batch, max_passes)
    if tol is None:
        passes = max_passes or patience
        for _, stage in _stages(0, passes):
            counts = descent.run(batch, y, stage, progress)
        return judge.fit(descent.mean_w, judge.shares(counts, stage), passes, False)
    lowest = highest = None
    for fit in _fits(descent, judge, patience, max_passes, progress):
        if fit.suboptimality <= tol:
            break
        lowest = min(fit, lowest or fit, key=lambda each: each.certificate.primal)
        highest = max(fit, highest or fit, key=lambda each: each.certificate.dual)
    else:  # take the best of each bound, of which w = 0 and alpha = 0 may be one
        assert lowest and highest
        limit = fit.passes
        alpha = highest.alpha * (highest.certificate.dual > 0)
        both = (
            judge.fit(w, alpha, limit, lowest.from_dual)
            for w in (lowest.w, 0 * lowest.w)
        )
        fit = min(both, key=lambda each: each.certificate.primal)
        if not max_passes:
            fit = min(
                fit,
                judge.by_dual_solver(tol, limit),
                key=lambda each: each.suboptimality,
            )
    if fit.from_dual:
        descent.restart_from(fit.w, fit.b)
    return fit


def _fits(
    descent: Descent,
    judge: Judge,
    patience: int,
    max_passes: int | None,
    progress: Progress,
) -> Iterator[LinearFit]:
    batch, y, lower = judge.batch, judge.y, -math.inf
    ascent = Ascent(batch, y, judge.C, descent.fit_bias, descent.random.copy())
    for passes, stage in _stages(0, patience):
        alpha = judge.shares(descent.run(batch, y, stage, progress), stage)
        if judge.dual(alpha) > lower:
            ascent.restart_from(alpha, descent.mean_b + batch.centre @ descent.mean_w)
        ascent.run(stage * len(y) // 2, lambda _: None)
        fit = judge.fit(descent.mean_w, ascent.alpha, passes, from_dual=False)
        lower = fit.certificate.dual
        yield fit
    yield judge.fit(ascent.w, ascent.alpha, patience, from_dual=True)
    for passes, stage in _stages(
        patience, max_passes or patience + ascent_passes(batch)
    ):
        ascent.run(stage * len(y), progress)
        yield judge.fit(ascent.w, ascent.alpha, passes, from_dual=True)


def _stages(passes: int, limit: int) -> Iterator[tuple[int, int]]:
    """The passes done by the end of each stage, and its own."""
    while passes < limit:
        stage = min(max(FIRST_STAGE, round(GROWTH * passes)), limit - passes)
        passes += stage
        yield passes, stage
