"""SMO as LIBSVM does it (chapter 10): the second-order choice, a row cache and shrinking."""

import numpy as np

from mlia_svm.core.certificate import certify
from mlia_svm.core.checks import Array, step_limit, switch
from mlia_svm.core.kernel_cache import KernelCache
from mlia_svm.core.problem import Problem
from mlia_svm.core.steps import Answer, PairStep, Run
from mlia_svm.smo.bias import edge_bias, final_bias, sets_ceiling, sets_floor
from mlia_svm.smo.pair import curvature
from mlia_svm.smo.selection import best_ceiling, highest_floor, in_play, lowest_ceiling
from mlia_svm.smo.step import ROUNDING, error_change, take_step

ADVICE = "method='incas'", "a longer run (raise max_steps)"
REASONS = {
    "most_violating": "the highest floor and the lowest ceiling",
    "second_order": "the highest floor and the ceiling with the highest peak",
}


class Climb:
    """The state of a run. Only the errors of the `active` rows are kept up to date."""

    def __init__(self, problem: Problem, cache: KernelCache, rule: str) -> None:
        self.y, self.C, self.cache, self.rule = problem.y, problem.C, cache, rule
        self.alpha, self.b, self.E = np.zeros(problem.n), 0.0, -problem.y
        self.active = np.arange(problem.n)

    def demands(self) -> tuple[Array, Array, Array]:
        """The edge biases of the active points, and which are floors and ceilings."""
        y, alpha = self.y[self.active], self.alpha[self.active]
        b_i = edge_bias(self.b, self.E[self.active])
        return b_i, sets_floor(y, alpha, self.C), sets_ceiling(y, alpha, self.C)

    def step(self, cutoff: float) -> PairStep | None:
        """Take the best step among the active points, unless they are all settled."""
        active, diagonal = self.active, self.cache.diagonal
        b_i, floors, ceilings = self.demands()
        one, two = highest_floor(b_i, floors), lowest_ceiling(b_i, ceilings)
        if (b_i[one] - b_i[two]) / 2 <= cutoff:
            return None

        i = int(active[one])
        K_i = self.cache.row(i, active)
        if self.rule == "second_order":
            eta = curvature(diagonal[i], K_i, diagonal[active])
            two = best_ceiling(b_i[one], b_i, ceilings, eta)
        j = int(active[two])
        K_j = self.cache.row(j, active)

        K, pair = np.array([K_i[[one, two]], K_j[[one, two]]]), [i, j]
        y, alpha, E = self.y[pair], self.alpha[pair], self.E[pair]
        step = take_step(K, y, self.C, alpha, self.b, E, 0, 1)._replace(i=i, j=j)
        if not step.moved:  # rounding has the last word
            return None
        step.apply(self.alpha)
        self.E[active] += error_change(step, self.y, K_i, K_j)
        self.b = step.new_b
        return step

    def shrink(self) -> None:
        """Set aside the points that are in no violating pair."""
        keep = in_play(*self.demands())
        if keep.any():
            self.active = self.active[keep]

    def restore(self) -> None:
        """Make every point active again. The stale errors must be computed afresh."""
        everyone = np.arange(len(self.y))
        stale = np.setdiff1d(everyone, self.active)
        self.E[stale] = self.b - self.y[stale]
        for k in np.flatnonzero(self.alpha).tolist():
            self.E[stale] += self.alpha[k] * self.y[k] * self.cache.row(k, stale)
        self.active = everyone


def second_order_smo(
    problem: Problem,
    tol: float,
    rng: np.random.Generator,
    rule: str = "second_order",
    cache_mb: float = 200,
    shrinking: bool = True,
    max_steps: int | None = None,
) -> Run:
    """Yield steps until the certificate meets `tol`. Nothing here is random."""
    if rule not in REASONS:
        raise ValueError(f"unknown rule {rule!r}; choose from {list(REASONS)}")
    switch(shrinking=shrinking)
    n, limit = problem.n, step_limit(problem.n, max_steps, per_point=1000)
    cache = KernelCache(problem, cache_mb)
    climb, cutoff, steps = Climb(problem, cache, rule), max(tol, ROUNDING), 0

    while True:
        while steps < limit and (step := climb.step(cutoff)):
            steps += 1
            yield step._replace(
                reason=REASONS[rule],
                tries=steps,
                kernel_evaluations=cache.evaluations,
                kernel_reads=cache.reads,
                active=len(climb.active),
            )
            if shrinking and steps % min(n, 1000) == 0:
                climb.shrink()

        if len(climb.active) < n:
            climb.restore()  # a point that was set aside may have become a violator
            continue
        b = final_bias(edge_bias(climb.b, climb.E), problem.y, climb.alpha, problem.C)
        finished = steps == limit or cutoff < ROUNDING
        if finished or certify(problem, climb.alpha, b).meets(tol):
            return Answer(climb.alpha, b, cache.evaluations, ADVICE)
        cutoff /= 10  # the violations are small, but the gap is not yet
