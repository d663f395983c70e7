"""Sequential Pegasos in a compiled loop, with a free bias and a running average."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled.jit import compiled, prefetch
from mlia_svm.fast.compiled.rows import Rows, add, dot, look_ahead, shuffle
from mlia_svm.fast.linear.batch import Batch


@dataclass
class Pegasos:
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
    def start(cls, d: int, lam: float, fit_bias: bool, seed: int) -> "Pegasos":
        random = np.random.SeedSequence(seed).generate_state(1, np.uint64)
        return cls(lam, fit_bias, np.zeros(d), np.zeros(d), random)

    @property
    def w(self) -> Array:
        return self.theta / (self.lam * max(self.t, 1))

    def restart_from(self, w: Array, b: float, mean_square: float) -> None:
        """From another method's answer, at a step late enough that the next ones will keep it.

        A step moves a row's score by |x|^2 / (lam t), which on unscaled features is vast.
        """
        late = 10 * float(mean_square) / self.lam
        self.t = max(self.t, int(min(late, 1e75)))  # t^4 must not overflow
        self.theta, self.mean_w = self.lam * self.t * w, w.copy()
        self.b = self.mean_b = b

    def run(
        self, batch: Batch, y: Array, passes: int, progress: Callable[[float], object]
    ) -> Array:
        """Make shuffled passes. Return each row's margin errors, weighted as its visits are."""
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
        """One step for each draw. Each margin error is added to `counts`.

        The bias is the weight of a constant feature, but it shrinks towards where it stood at the
        start of this call and not towards 0. So in the end it bears no penalty.
        """
        shift = batch.data.frame.shift_of_weights
        rho = self.fit_bias * (batch.mean_square + self.lam)  # that feature, squared
        # No useful bias lies beyond this, and one that did would come back very slowly.
        reach = 1 + batch.radius * np.linalg.norm(self.w)
        anchor = float(np.clip(self.b + shift(self.w), -reach, reach))
        before, correction = _cubes(self.t), np.zeros_like(self.theta)
        weighted_y = y * batch.visit_weights
        theta_b, correction_b, squares = _steps(
            batch.data.rows,
            weighted_y,
            draws,
            self.lam,
            rho,
            anchor,
            float(self.t),
            self.theta,
            correction,
            counts,
        )
        self.t += len(draws)
        self.b = anchor + rho * theta_b / (self.lam * self.t) - shift(self.w)

        added = _cubes(self.t) - before
        sum_w = (squares * self.theta - correction) / self.lam
        sum_b = added * anchor + rho * (squares * theta_b - correction_b) / self.lam
        kept, total = before / _cubes(self.t), float(_cubes(self.t))
        self.mean_w = kept * self.mean_w + sum_w / total
        self.mean_b = kept * self.mean_b + (sum_b - shift(sum_w)) / total


def _cubes(t: int) -> int:
    return (t * (t + 1) // 2) ** 2


@compiled
def _shuffle_each(orders: Array, random: Array) -> None:
    for k in range(len(orders)):
        shuffle(orders[k], random)


@compiled
def _steps(
    rows: Rows,
    weighted_y: Array,
    draws: Array,
    lam: float,
    rho: float,
    anchor: float,
    t: float,
    theta: Array,
    correction: Array,
    counts: Array,
) -> tuple[float, float, float]:
    """The sum of t^3 w is the sum of t^2 theta / lam, which must not cost d for each step.

    So treat every change of theta as if it had been there from the start, and note in `correction`
    what that overstates. `theta_b` and `correction_b` are the same for the constant feature.
    """
    theta_b = correction_b = squares = 0.0
    for k, i in enumerate(draws):
        look_ahead(rows, draws, k)
        soon = np.int64(draws[min(k + 8, len(draws) - 1)])
        prefetch(weighted_y, soon)
        prefetch(counts, soon)
        step, unit = weighted_y[i], lam * t
        score = dot(rows, i, theta) + rho * theta_b + anchor * unit
        if t == 0 or (score if step > 0 else -score) < unit:
            add(rows, i, step, theta)
            add(rows, i, squares * step, correction)
            theta_b += step
            correction_b += squares * step
            counts[i] += abs(step)
        t += 1
        squares += t**2
    return theta_b, correction_b, squares
