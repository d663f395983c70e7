"""Platt's SMO of 1998 (chapter 9): two heuristics for the working set, and an error cache."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from mlia_svm.core.checks import Array, step_limit, switch
from mlia_svm.core.dual import kkt_violation
from mlia_svm.core.problem import Problem
from mlia_svm.core.steps import Answer, PairStep, Run
from mlia_svm.core.verification import certify
from mlia_svm.smo.bias import final_bias, signed_gradient
from mlia_svm.smo.error_cache import ErrorCache
from mlia_svm.smo.pair import errors
from mlia_svm.smo.simplified import random_partner
from mlia_svm.smo.step import ROUNDING, take_step

ADVICE = "method='incas'", "a longer run (raise max_steps and leave fallbacks on)"


def farthest_error(E1: float, free: Array, free_errors: Array) -> int:
    """The second-choice heuristic: the free point whose error is farthest from E1."""
    return int(free[np.argmax(np.abs(free_errors - E1))])


class Examiner:
    """Looks at one point at a time, and finds it a partner."""

    def __init__(
        self,
        state: ErrorCache,
        rng: np.random.Generator,
        second_choice: bool,
        fallbacks: bool,
    ) -> None:
        self.state, self.rng, self.tries = state, rng, 0
        self.second_choice, self.fallbacks = second_choice, fallbacks

    def partners(self, i: int, E1: float) -> Iterator[tuple[int, str]]:
        """Candidates for point 2, most promising first, each with the reason."""
        free, n = self.state.free, len(self.state.y)
        if self.second_choice and len(free) > 1:
            yield farthest_error(E1, free, self.state.free_errors()), "second choice"
        elif not self.fallbacks:
            yield random_partner(i, n, self.rng), "random partner"
        if self.fallbacks:
            for j in np.roll(free, self.rng.integers(n)).tolist():
                yield j, "fallback to a free point"
            for j in np.roll(np.arange(n), self.rng.integers(n)).tolist():
                yield j, "fallback to any point"

    def examine(self, i: int, tolerance: float) -> PairStep | None:
        """A step for point i, if it is a violator and some partner makes progress."""
        state = self.state
        K, y, C, alpha = state.K, state.y, state.C, state.alpha
        E1 = state.error(i)
        if kkt_violation(alpha[i], 1 + y[i] * E1, C) <= tolerance:
            return None
        for j, reason in self.partners(i, E1):
            self.tries += 1
            if abs(E1 - state.error(j)) > tolerance:  # or the step would be negligible
                step = take_step(K, y, C, alpha, state.b, state.E, i, j)
                state.reads += 3  # for eta
                if step.moved:
                    return step._replace(reason=reason, tries=self.tries)
        return None


def platt_smo(
    problem: Problem,
    tol: float,
    rng: np.random.Generator,
    free_sweeps: bool = True,
    second_choice: bool = True,
    fallbacks: bool = True,
    error_cache: bool = True,
    max_steps: int | None = None,
) -> Run:
    """Yield steps until a full sweep finds none. Each heuristic has a switch."""
    K, y, C, n = problem.gram(), problem.y, problem.C, problem.n
    switch(free_sweeps=free_sweeps, second_choice=second_choice)
    switch(fallbacks=fallbacks, error_cache=error_cache)
    state = ErrorCache(K, y, C, enabled=error_cache)
    examiner = Examiner(state, rng, second_choice, fallbacks)
    tolerance, full_sweep = max(tol, ROUNDING), True
    steps_left = step_limit(n, max_steps)

    for sweep in count(1):
        unchanged = True
        for i in range(n) if full_sweep else state.free.tolist():
            if steps_left and (step := examiner.examine(i, tolerance)):
                state.apply(step)
                unchanged, steps_left = False, steps_left - 1
                yield step._replace(
                    reason=f"{'full' if full_sweep else 'free'} sweep, {step.reason}",
                    sweep=sweep,
                    kernel_evaluations=K.size,
                    kernel_reads=state.reads,
                )

        if unchanged and full_sweep:
            E = errors(K, y, state.alpha, state.b)
            b = final_bias(signed_gradient(state.b, E), y, state.alpha, C)
            proof = certify(problem, state.alpha, b)
            if (
                proof.meets(tol)
                or proof.kkt_violation > 2 * tolerance
                or tolerance < ROUNDING
            ):
                break  # done, or stuck with violators that found no partner
            tolerance /= 10  # the violations are small, but the gap is not yet
        full_sweep = unchanged or not free_sweeps

    return Answer(state.alpha, b, K.size, ADVICE)
