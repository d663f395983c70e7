"""The one way into the solvers for a cluster."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from mlia_svm.core.certificate import Certificate
from mlia_svm.core.checks import Array
from mlia_svm.fast.linear.cluster import tuning
from mlia_svm.fast.linear.cluster.certificate import certificate
from mlia_svm.fast.linear.cluster.cocoa import cocoa
from mlia_svm.fast.linear.cluster.newton import ClusterNewton
from mlia_svm.fast.linear.cluster.shard import Outline, Shard
from mlia_svm.fast.linear.cluster.workers import ShardLost, Shards
from mlia_svm.fast.linear.methods import LinearOptions
from mlia_svm.fast.linear.tuning import PLAIN_STEPS


class ClusterSolution(NamedTuple):
    coef: Array
    intercept: float
    certificate: Certificate
    n_iter: int


class ClusterData:
    """The shards, made ready once for all classes, as `LinearData` is in one process."""

    def __init__(
        self,
        shards: Shards,
        outlines: list[Outline],
        classes: Array,
        fit_intercept: bool,
        intercept_scaling: float | None,
    ) -> None:
        self.shards, self.n = shards, sum(part.n for part in outlines)
        means = np.sum([part.sums for part in outlines], axis=0) / self.n
        self.squares = np.sum([part.squares for part in outlines], axis=0) / self.n
        if not np.isfinite(self.squares.sum()):
            raise ValueError(
                "X holds values so large that their squares overflow; rescale X"
            )
        self.centre = np.zeros(len(means))
        self.constant = fit_intercept * (intercept_scaling or 0.0)
        free_bias = fit_intercept and intercept_scaling is None
        if free_bias:
            # A column this far from 0 is mostly non-zero, so a sparse shard stays sparse.
            is_dense = not any(part.is_sparse for part in outlines)
            self.centre = means * (is_dense | (means**2 > 0.9 * self.squares))
            spreads = (self.squares - self.centre**2).clip(min=0)
            usual = math.sqrt(spreads.sum()) or 1.0
            self.constant = tuning.BIAS_COLUMN * min(usual, math.sqrt(len(means)))
        self.penalised = np.r_[np.ones(len(means)), [not free_bias][:fit_intercept]]
        costs = shards.set_up(Shard.prepare, classes, self.centre, self.constant)
        shards.keep([pass_ns > 0 for _, pass_ns in costs])
        hessian_ns, pass_ns = np.max(costs, axis=0)
        self.is_narrow = tuning.is_narrow(hessian_ns, pass_ns, len(self.penalised))

    def solve(
        self,
        bounds: Array,
        squared: bool,
        options: LinearOptions,
        on_step: Callable[[], object] | None = None,
    ) -> ClusterSolution:
        """The best answer found, whether or not it meets tol. `bounds` is for `Shard.pose`."""
        self.shards.set_up(Shard.pose, bounds, squared)
        w, n_iter, tol = np.zeros(len(self.penalised)), 0, options.tol
        best: ClusterSolution | None = None

        def judged(w: Array) -> ClusterSolution:
            proof = certificate(self.shards, w, self.penalised, self.n)
            if best and not proof.smallest_tol <= best.certificate.smallest_tol:
                return best._replace(n_iter=n_iter)
            return ClusterSolution(*self._model(w), proof, n_iter)

        while True:  # after a loss, go on from w and the multipliers that are left
            with suppress(ShardLost):
                iterates = self._iterates(w, squared, options)
                while n_iter != options.max_iter and (step := next(iterates, None)):
                    (w, is_settled), n_iter = step, n_iter + 1
                    if on_step:
                        on_step()
                    if is_settled:
                        best = judged(w)
                        if not (squared or best.certificate.meets(tol)):
                            # Near a hard margin, this lifts the margins clear of rounding.
                            best = judged((1 + tol / 4) * w)
                        if best.certificate.is_final(tol):
                            return best
                return judged(w)

    def _iterates(
        self, w: Array, squared: bool, options: LinearOptions
    ) -> Iterator[tuple[Array, bool]]:
        if not (self.is_narrow or squared):  # Newton would need far more rounds
            for step in cocoa(self.shards, self.penalised, options.tol, options.seed):
                w = step[0]
                yield step
        newton = ClusterNewton(
            self.shards, w, self.penalised, self.constant, self.is_narrow
        )
        yield from newton.iterates(options.tol, PLAIN_STEPS * squared)

    def _model(self, w: Array) -> tuple[Array, float]:
        coef = w[: len(self.centre)].copy()
        return coef, float(self.constant * w[-1] - self.centre @ coef)
