"""Sequential Pegasos in a compiled loop, with a free bias and a running average."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled.jit import compiled, prefetch
from mlia_svm.fast.compiled.rows import Rows, add, dot, look_ahead, shuffle
from mlia_svm.fast.linear.batch import Batch


@dataclass
class Descent:
    """w is theta / (lam t). The average gives step t the weight t^3.

    That forgets the early steps, as an average over the second half does, and it need not know
    how long the run will be.
    """

    lam: float
    fit_bias: bool
    theta: Array
    mean_w: Array
    random: Array  # the state of the shuffle
    t: int = 0
    b: float = 0
    mean_b: float = 0

    @classmethod
    def start(cls, d: int, lam: float, fit_bias: bool, seed: int) -> "Descent":
        random = np.random.SeedSequence(seed).generate_state(1, np.uint64)
        return cls(lam, fit_bias, np.zeros(d), np.zeros(d), random)

    @property
    def w(self) -> Array:
        return self.theta / (self.lam * max(self.t, 1))

    def restart_from(self, w: Array, b: float) -> None:
        self.theta, self.mean_w = self.lam * self.t * w, w.copy()
        self.b = self.mean_b = b

    def run(
        self, batch: Batch, y: Array, passes: int, progress: Callable[[float], object]
    ) -> Array:
        """Make shuffled passes. Return each row's violations, weighted by its strength."""
        size, counts = len(batch.visits), np.zeros(len(y))
        longest = batch.steps_per_call
        while passes:
            some = min(passes, max(1, longest // size))
            draws = np.tile(batch.visits, (some, 1))
            _shuffle_each(draws, self.random)
            for start in range(0, draws.size, longest):
                part = draws.ravel()[start : start + longest]
                self.step_through(batch, y, part, counts)
                progress(len(part) / size)
            passes -= some
        return counts

    def step_through(self, batch: Batch, y: Array, draws: Array, counts: Array) -> None:
        """One step for each draw. Each violation is added to `counts`.

        The bias is the weight of a constant feature, but it shrinks towards where it stood at the
        start of this call and not towards 0. So in the end it bears no penalty.
        """
        rho = self.fit_bias * (batch.mean_square + self.lam)  # that feature, squared
        # No useful bias lies beyond this, and one that did would come back very slowly.
        reach = 1 + batch.radius * np.linalg.norm(self.w)
        anchor = float(np.clip(self.b + batch.centre @ self.w, -reach, reach))
        before, lags = _cubes(self.t), np.zeros_like(self.theta)
        pulls = y * batch.strengths
        votes, lag, squares = _steps(
            batch.rows,
            pulls,
            draws,
            self.lam,
            rho,
            anchor,
            self.t,
            self.theta,
            lags,
            counts,
        )
        self.t += len(draws)
        self.b = anchor + rho * votes / (self.lam * self.t) - batch.centre @ self.w

        added = _cubes(self.t) - before
        sum_w = (squares * self.theta - lags) / self.lam
        sum_b = added * anchor + rho * (squares * votes - lag) / self.lam
        kept, total = before / _cubes(self.t), float(_cubes(self.t))
        self.mean_w = kept * self.mean_w + sum_w / total
        self.mean_b = kept * self.mean_b + (sum_b - batch.centre @ sum_w) / total


def _cubes(t: int) -> int:
    return (t * (t + 1) // 2) ** 2


@compiled
def _shuffle_each(orders: Array, random: Array) -> None:
    for k in range(len(orders)):
        shuffle(orders[k], random)


@compiled
def _steps(
    rows: Rows,
    pulls: Array,
    draws: Array,
    lam: float,
    rho: float,
    anchor: float,
    t: int,
    theta: Array,
    lags: Array,
    counts: Array,
) -> tuple[float, float, float]:
    """The sum of t^3 w is the sum of t^2 theta / lam, which must not cost d for each step.

    So treat every change of theta as if it had been there from the start, and note in `lags`
    what that overstates. `votes` and `lag` are the same two things for the constant feature.
    """
    votes = lag = squares = 0.0
    for k, i in enumerate(draws):
        look_ahead(rows, draws, k)
        soon = np.int64(draws[min(k + 8, len(draws) - 1)])
        prefetch(pulls, soon)
        prefetch(counts, soon)
        pull, unit = pulls[i], lam * t
        score = dot(rows, i, theta) + rho * votes + anchor * unit
        if t == 0 or (score if pull > 0 else -score) < unit:
            add(rows, i, pull, theta)
            add(rows, i, squares * pull, lags)
            votes += pull
            lag += squares * pull
            counts[i] += abs(pull)
        t += 1
        squares += float(t) ** 2
    return votes, lag, squares
