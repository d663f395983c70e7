"""SMO as LIBSVM does it (chapter 10): second-order selection, a kernel cache and shrinking."""

from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array, Values, step_limit, switch
from mlia_svm.core.kernel_cache import KernelCache
from mlia_svm.core.model import as_bias
from mlia_svm.core.problem import GeneralProblem
from mlia_svm.core.steps import Answer, PairStep, Run
from mlia_svm.core.verification import certify
from mlia_svm.smo.bias import in_low, in_up, signed_gradient
from mlia_svm.smo.pair import curvature
from mlia_svm.smo.selection import (
    TAU,
    argmax_up,
    argmin_low,
    second_order_choice,
    second_order_gain,
    stays_active,
)
from mlia_svm.smo.step import ROUNDING, error_change
from mlia_svm.smo.weighted_step import weighted_step

ADVICE = "method='incas'", "a longer run (raise max_steps)"
REASONS = {
    "most_violating": "the maximal violating pair",
    "second_order": "the largest b_i in I_up, and the partner with the largest second-order gain",
}


class Choice(NamedTuple):
    """A group's best pair, as places among the active variables."""

    merit: float
    one: int
    two: int
    K_i: Array


class SMOState:
    """The state of a run. Only the errors of the `active` variables are kept up to date."""

    def __init__(self, problem: GeneralProblem, cache: KernelCache, rule: str) -> None:
        self.dual, self.cache, self.rule = problem.dual, cache, rule
        self.y, self.C = problem.y, self.dual.C
        self.alpha, self.b = problem.start.copy(), np.zeros(len(self.dual.totals))
        self.E, self.active = np.empty(len(self.dual)), np.arange(0)
        self.unshrink()

    def activate(self, active: Array) -> None:
        """Gather what every step reads of these variables."""
        self.active, self._diagonal = active, self.cache.diagonal[active]
        self._y, self._groups = self.y[active], self.dual.group[active]
        self._C: Values = self.C[active]
        self._members = [self._groups == group for group in range(len(self.b))]

    def index_sets(self) -> list[tuple[Array, Array, Array]]:
        """For each group: the b_i of the active variables, and its I_up and I_low."""
        state, E = (self._y, self.alpha[self.active], self._C), self.E[self.active]
        up, low = in_up(*state), in_low(*state)
        return [
            (signed_gradient(b, E), up & own, low & own)
            for b, own in zip(self.b.tolist(), self._members, strict=True)
        ]

    def choose(
        self, b_i: Array, up: Array, low: Array, tolerance: float
    ) -> Choice | None:
        """The pair of one group, unless the group meets the stopping criterion."""
        one, two = argmax_up(b_i, up), argmin_low(b_i, low)
        if not (up[one] and low[two]) or (b_i[one] - b_i[two]) / 2 <= tolerance:
            return None
        K_i = self.cache.row(self.active[one], self.active)
        if self.rule == "most_violating":
            return Choice(b_i[one] - b_i[two], one, two, K_i)
        eta = curvature(self._diagonal[one], K_i, self._diagonal)
        two = second_order_choice(b_i[one], b_i, low, eta)
        merit = second_order_gain(b_i[one] - b_i[two], np.where(eta > 0, eta, TAU)[two])
        return Choice(float(merit), one, two, K_i)

    def step(self, tolerance: float) -> PairStep | None:
        """Step on the best pair. It lies within one group, since each must keep its sum."""
        choices = [self.choose(*sets, tolerance) for sets in self.index_sets()]
        if not any(choices):
            return None
        _, one, two, K_i = max(filter(None, choices), key=lambda choice: choice.merit)
        places, group = np.array([one, two]), self._groups[one]
        i, j = (pair := self.active[places]).tolist()
        K_j = self.cache.row(j, self.active)

        K = np.array([K_i[places], K_j[places]])
        y, C, alpha, E = self.y[pair], self.C[pair], self.alpha[pair], self.E[pair]
        step = weighted_step(K, y, C, alpha, self.b.item(group), E)
        if not step.moved:  # rounding has the last word
            return None
        change = error_change(step, y, K_i, K_j)
        if len(self.b) > 1:  # the other group keeps its b
            change[~self._members[group]] -= step.new_b - step.b
        self.E[self.active] += change
        self.alpha[pair] = step.new_alpha1, step.new_alpha2
        b, self.b[group] = as_bias(self.b), step.new_b
        return step._replace(i=i, j=j, b=b, new_b=as_bias(self.b))

    def shrink(self) -> None:
        """Set aside the variables that are in no violating pair."""
        keep = np.zeros(len(self.active), bool)
        for b_i, up, low in self.index_sets():
            if up.any() and low.any():
                keep |= stays_active(b_i, up, low)
        if keep.any():
            self.activate(self.active[keep])

    def unshrink(self) -> None:
        """Make every variable active, and reconstruct the gradient of those that were not."""
        everyone = np.arange(len(self.y))
        stale = np.setdiff1d(everyone, self.active)
        self.E[stale] = self.b[self.dual.group[stale]] - self.dual.t[stale]
        for k in np.flatnonzero(self.alpha).tolist():
            self.E[stale] += self.alpha[k] * self.y[k] * self.cache.row(k, stale)
        self.activate(everyone)

    def final_bias(self) -> Array:
        b: Values = self.b[self.dual.group]
        return self.dual.final_bias(self.alpha * self.y, signed_gradient(b, self.E))


def second_order_smo(
    problem: GeneralProblem,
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
    n, unit = len(problem.dual), problem.dual.unit
    limit = step_limit(n, max_steps, per_point=1000)
    cache = KernelCache(problem, cache_mb)
    state, tolerance, steps = SMOState(problem, cache, rule), max(tol, ROUNDING), 0
    if callable(unit):  # it comes with the answer, so begin with the size of the scores
        unit = float(np.abs(state.E).max())

    while True:
        while steps < limit and (step := state.step(tolerance * unit)):
            steps += 1
            yield step._replace(
                reason=REASONS[rule],
                tries=steps,
                kernel_evaluations=cache.evaluations,
                kernel_reads=cache.reads,
                active=len(state.active),
            )
            if shrinking and steps % min(n, 1000) == 0:
                state.shrink()

        if len(state.active) < n:
            state.unshrink()  # a point that was set aside may have become a violator
            continue
        b = as_bias(state.final_bias())
        finished = steps == limit or tolerance < ROUNDING
        if finished or certify(problem, state.alpha, b).meets(tol):
            return Answer(state.alpha, b, cache.evaluations, ADVICE)
        tolerance /= 10  # the violations are small, but the gap is not yet
