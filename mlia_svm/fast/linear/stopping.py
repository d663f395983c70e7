"""Train a linear SVM by Pegasos, and stop when a duality gap shows that it is near enough.

Each stage makes some passes, averages w, and finds the best b for it: the upper bound. The
share of passes in which a row was a margin error gives its multiplier, and a little dual coordinate
descent tightens that: the lower bound. Where Pegasos is slow, the descent goes on alone, and its
own w is the upper bound. Where that is slow too, as on unscaled features, `solve_linear` finishes.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from mlia_svm.core.certificate import Certificate, can_stretch
from mlia_svm.core.checks import Array
from mlia_svm.core.formulations import c_svc
from mlia_svm.core.qp import DualSolution
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.batch import Batch
from mlia_svm.fast.linear.coordinate_descent import DualCoordinateDescent
from mlia_svm.fast.linear.data import Iterate
from mlia_svm.fast.linear.design import weighted_sum
from mlia_svm.fast.linear.losses import Losses
from mlia_svm.fast.linear.methods import LinearOptions
from mlia_svm.fast.linear.pegasos import Pegasos
from mlia_svm.fast.linear.solver import solve_linear
from mlia_svm.pegasos import best_bias, make_feasible

Progress = Callable[[float], object]


class PegasosFit(NamedTuple):
    w: Array
    b: float
    c: Array
    certificate: Certificate
    passes: int
    from_dual: bool

    @property
    def suboptimality(self) -> float:
        """The most that F can be above its optimum, as a share of the optimum."""
        proof = self.certificate
        gap = proof.gap + proof.rounding * proof.primal
        return gap / proof.dual if proof.dual > 0 else math.inf


class Bounds(NamedTuple):
    """On the optimum of F, from a w and a feasible c. They cost less than a certificate."""

    upper: float
    lower: float
    at: Iterate
    passes: int
    from_dual: bool


class Objective:
    """Pegasos's F, which is lam times the SVM's objective with C = 1 / (lam n), and its dual."""

    def __init__(self, batch: Batch, y: Array, lam: float, tol: float) -> None:
        self.batch, self.data, self.y, self.lam, self.tol = (
            batch,
            batch.data,
            y,
            lam,
            tol,
        )
        self.C = batch.weights / batch.weights.sum() / lam
        self.problem = self.data.posed(c_svc(y, 1.0, self.C))

    def feasible(self, c: Array) -> Array:
        alpha = np.minimum(self.y * c, self.C)
        return self.y * (make_feasible(alpha, self.y) if self.data.free_bias else alpha)

    def multipliers(self, counts: Array, passes: int) -> Array:
        """Those that these passes' margin errors suggest."""
        return self.feasible(
            self.y * counts / (self.lam * passes * len(self.batch.visits))
        )

    def dual(self, c: Array) -> float:
        v = weighted_sum(self.data.rows, c, self.data.d)
        return self.lam * (c @ self.y - v @ v / 2)

    def bounds(self, w: Array, c: Array, passes: int, from_dual: bool) -> Bounds:
        """With the best b for this w."""
        scores, c = self.data.X @ w, self.feasible(c)
        b = best_bias(scores, self.y, self.C) if self.data.free_bias else 0.0
        upper = self.lam * (w @ w / 2 + self.problem.losses(self.y - scores - b).sum())
        return Bounds(upper, self.dual(c), Iterate(w.copy(), b, c), passes, from_dual)

    def may_meet_tol(self, bounds: Bounds) -> bool:
        is_near = bounds.upper <= (1 + self.tol) * bounds.lower
        return is_near or can_stretch(self.problem, bounds.at.c, 1)

    def certified(self, bounds: Bounds) -> PegasosFit:
        found = self.data.certified(self.problem, bounds.at, self.tol)
        return self._as_fit(found, bounds.passes, bounds.from_dual)

    def finished(self, start: PegasosFit) -> PegasosFit:
        options = LinearOptions(min(self.tol / 2, 0.1), by_descent=False)
        at = self.data.start(start.w, start.b, start.c)
        found = solve_linear(self.data, self.problem, options, at)
        return self._as_fit(found, start.passes, from_dual=True)

    def _as_fit(self, found: DualSolution, passes: int, from_dual: bool) -> PegasosFit:
        model, proof = self.data.model(found, self.data.d), found.certificate
        return PegasosFit(*model, found.c, proof.times(self.lam), passes, from_dual)


def fit_pegasos(
    pegasos: Pegasos,
    batch: Batch,
    y: Array,
    tol: float | None,
    max_passes: int | None,
    progress: Progress,
) -> PegasosFit:
    """With `tol` None it is plain Pegasos for a fixed number of passes, certified at the end."""
    objective = Objective(batch, y, pegasos.lam, tol or 1.0)
    if tol is None:
        passes = max_passes or tuning.plain_passes(batch.step_ns * len(batch.visits))
        for _, stage in _stages(0, passes):
            counts = pegasos.run(batch, y, stage, progress)
        c = objective.multipliers(counts, stage)
        return objective.certified(objective.bounds(pegasos.mean_w, c, passes, False))
    lowest = highest = None
    for last in _bounds(pegasos, objective, max_passes, progress):
        is_near = objective.may_meet_tol(last)
        if is_near and (fit := objective.certified(last)).suboptimality <= tol:
            break
        lowest = min(last, lowest or last, key=lambda each: each.upper)
        highest = max(last, highest or last, key=lambda each: each.lower)
    else:  # take the best of each bound, of which w = 0 and c = 0 may be one
        assert lowest and highest
        c = highest.at.c * (highest.lower > 0)
        both = (
            objective.certified(objective.bounds(w, c, last.passes, lowest.from_dual))
            for w in (lowest.at.w, 0 * lowest.at.w)
        )
        fit = min(both, key=lambda each: each.certificate.primal)
        if not max_passes:
            fit = min(fit, objective.finished(fit), key=lambda each: each.suboptimality)
    if fit.from_dual:
        pegasos.restart_from(fit.w, fit.b, batch.mean_square)
    return fit


def _bounds(
    pegasos: Pegasos,
    objective: Objective,
    max_passes: int | None,
    progress: Progress,
) -> Iterator[Bounds]:
    batch, data, y, lower = objective.batch, objective.data, objective.y, -math.inf
    losses = Losses.of(objective.problem, data.n)
    descent = DualCoordinateDescent(data, losses, pegasos.random.copy())
    patience = min(tuning.PEGASOS_PASSES, max_passes or tuning.PEGASOS_PASSES)
    for passes, stage in _stages(0, patience):
        c = objective.multipliers(pegasos.run(batch, y, stage, progress), stage)
        if objective.dual(c) > lower:
            descent.restart_from(
                c, pegasos.mean_b + data.frame.shift_of_weights(pegasos.mean_w)
            )
        descent.run(stage * data.n // 2)
        bounds = objective.bounds(pegasos.mean_w, descent.c, passes, from_dual=False)
        lower = bounds.lower
        yield bounds
        # The gap falls as 1 / passes, which tells early whether patience would run out.
        if (
            passes * (bounds.upper - lower)
            > tuning.PEGASOS_PASSES * objective.tol * lower
        ):
            break
    yield objective.bounds(descent.w, descent.c, passes, from_dual=True)
    limit = max_passes or passes + (0 if data.huge.any() else int(descent.budget()))
    for done, stage in _stages(passes, limit, tuning.shortest_stage(data.pass_ns)):
        descent.run(stage * data.n, progress=progress)
        yield objective.bounds(descent.w, descent.c, done, from_dual=True)


def _stages(
    passes: int, limit: int, shortest: int = tuning.FIRST_STAGE
) -> Iterator[tuple[int, int]]:
    """The passes done by the end of each stage, and its own."""
    while passes < limit:
        stage = max(shortest, round(tuning.STAGE_GROWTH * passes))
        stage = min(stage, limit - passes)
        passes += stage
        yield passes, stage
