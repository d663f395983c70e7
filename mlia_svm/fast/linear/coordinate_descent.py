"""Dual coordinate descent (Hsieh and others 2008; for regression, Ho and Lin 2012).

With w = sum_i c_i x_i at hand, the best value of one multiplier costs one dot product.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualProblem
from mlia_svm.fast.compiled.jit import compiled, prefetch
from mlia_svm.fast.compiled.rows import Rows, add, dot, look_ahead, shuffle
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.data import Iterate, LinearData
from mlia_svm.fast.linear.design import weighted_sum
from mlia_svm.fast.linear.losses import Losses
from mlia_svm.fast.tuning import CALL_NS


class DualCoordinateDescent:
    """A step on one multiplier breaks sum(c) = 0, which a free bias needs.

    So it descends on the augmented Lagrangian: rho/2 sum(c)^2 is added to the objective, and
    b moves as the constraint's multiplier. Descent zigzags if all rows point one way, so each
    step treats them as if they had been centred.
    """

    def __init__(self, data: LinearData, losses: Losses, random: Array) -> None:
        self.data, self.losses, self.random = data, losses, random
        self._mean, along, squares, usual = data.centred
        self.rho = data.free_bias * tuning.bias_rho(
            usual + losses.ridge.min(), losses.unit / losses.usual_c.sum()
        )
        # A row of zeros goes straight to its bound.
        inverses = 1 / np.maximum(squares + losses.ridge + self.rho, 1e-300)
        # What a step needs of a row lies side by side.
        self._table = np.empty((data.n, 7))
        for k, column in enumerate([*losses[:5], inverses, along]):
            self._table[:, k] = column
        self.c, self.w, self._b = np.zeros(data.n), np.zeros(data.d), 0.0
        self._order = np.arange(data.n, dtype=np.uint32)
        self._sweep = np.zeros(9)  # where `_steps` has got to
        self._passes = self._focus = 0.0

    @property
    def b(self) -> float:
        return self._b + self.rho * self.c.sum() + self.losses.level

    def restart_from(self, c: Array, b: float) -> None:
        self.c = c.clip(self.losses.low, self.losses.high)
        self.w = weighted_sum(self.data.rows, self.c, self.data.d)
        self.w -= self.c.sum() * self._mean
        self._b = b - self.losses.level
        self._sweep[:] = 0

    def run(
        self,
        steps: int,
        aim: float = -math.inf,
        progress: Callable[[float], object] = lambda passes: None,
    ) -> bool:
        """It stops early and returns True if a sweep of all rows finds no violation over aim."""
        data, state = self.data, (self.c, self.w, self._order, self._sweep, self.random)
        while steps > 0:
            some = min(steps, int(CALL_NS / data.pass_ns * data.n) + 1)
            self._b, settled = _steps(
                data.rows,
                self._table,
                self._mean,
                tuning.relaxation(self._passes),
                self._focus,
                self.rho,
                self._b,
                some,
                aim,
                *state,
            )
            self._passes += some / data.n
            progress(some / data.n)
            steps -= some
            if settled:
                return True
        return False

    def budget(self) -> float:
        """The passes after which it has stalled, which depends on how many multipliers are free."""
        if self.losses.is_squared:
            return tuning.SQUARED_DESCENT_PASSES
        return tuning.descent_passes(min(self._free(), self.data.d), self.data.pass_ns)

    def iterates(self, problem: DualProblem, tol: float) -> Iterator[Iterate]:
        """One for each round of some passes. A violation under tol may leave the gap over it."""
        aim, passes, tries = tol * self.losses.unit / 2, 0, tuning.TRIES
        budget = 1.0
        while tries and (passes < budget or passes < (budget := self.budget())):
            settled = self.run(tuning.PASSES_PER_ROUND * self.data.n, aim)
            yield (at := Iterate(self.w, self.b, self.c, settled))
            self._focus = tuning.focus(self._free(), self.data.n)
            if settled:  # so it has not stalled, and earns more passes
                # A regression's unit shrinks with its residuals.
                needed = tol * self.data.unit_at(problem, at) / 2
                aim = needed if needed < aim / 1.5 else aim / tuning.TIGHTER_BY
                passes, tries = passes // 2, tries - 1
            else:
                passes += tuning.PASSES_PER_ROUND

    def _free(self) -> int:
        c, losses = self.c, self.losses
        return int(np.count_nonzero((c != 0) & (c > losses.low) & (c < losses.high)))


@compiled
def _steps(
    rows: Rows,
    table: Array,
    mean: Array,
    relaxation: float,
    focus: float,
    rho: float,
    b: float,
    steps: int,
    aim: float,
    c: Array,
    w: Array,
    order: Array,
    sweep: Array,
    random: Array,
) -> tuple[float, bool]:
    """Shrinking: a sweep visits the rows that moved in the last one, and now and then all rows.

    It drops those too whose step gains under `focus` times the best step of the sweep before.
    """
    size, k, moved = int(sweep[0]), int(sweep[1]), int(sweep[2])
    since_all, worst, n, total = sweep[3], sweep[4], len(c), 0.0
    haste, last_total, least, best = max(sweep[5], 1.0), sweep[6], sweep[7], sweep[8]
    for i in range(n):
        total += c[i]
    # Until the end, w lacks -shift * mean, and b is that of the centred rows.
    shift = along_w = square = 0.0
    for j in range(len(w)):
        along_w, square = along_w + mean[j] * w[j], square + mean[j] ** 2
    b, settled, pull = b + along_w, False, haste * rho / max(size, 1)
    for _ in range(steps):
        if k == size:
            quiet = size > 0 and max(worst, rho * abs(total)) <= aim
            if settled := quiet and size == n:
                size = k = 0
                break
            since_all, size = since_all + size, moved * (size > 0)
            if quiet or size == 0 or since_all > 2 * n:
                size, since_all = n, 0
            shuffle(order[:size], random)
            # With few free rows, b has far to go before the sum responds.
            is_stuck = total * last_total > 0.3 * last_total**2
            haste = max(min(haste * (4.0 if is_stuck else 0.5), size / 16), 1.0)
            least, best = focus * best, 0.0
            k, moved, worst, last_total, pull = 0, 0, 0.0, total, haste * rho / size
        look_ahead(rows, order, k)
        soon = np.int64(order[min(k + 8, n - 1)])
        prefetch(table, 7 * soon)
        prefetch(table, 7 * soon + 6)
        prefetch(c, soon)
        i = order[k]
        floor, ceiling, low, high = table[i, 0], table[i, 1], table[i, 2], table[i, 3]
        ridge, inverse, along = table[i, 4], relaxation * table[i, 5], table[i, 6]
        old, b = c[i], b + pull * total
        score = b + rho * total + ridge * old - along_w - shift * along
        score += dot(rows, i, w)
        up, down = floor - score, ceiling - score
        new = min(max(old + up * inverse, 0.0), high)
        new += max(min(old + down * inverse, 0.0), low)
        if new != old:
            add(rows, i, new - old, w)
            total, shift = total + (new - old), shift + (new - old)
            along_w += (new - old) * (along - square)
            c[i] = new
            is_positive = (old > 0) | ((old == 0) & (new > 0))
            violation = abs(up if is_positive else down)
            worst = max(worst, violation)
            gain = violation**2 * inverse
            best = max(best, gain)
            if gain >= least:
                order[k], order[moved] = order[moved], i
                moved += 1
        k += 1
    for j in range(len(w)):
        w[j] -= shift * mean[j]
    sweep[0], sweep[1], sweep[2], sweep[3], sweep[4] = size, k, moved, since_all, worst
    sweep[5], sweep[6], sweep[7], sweep[8] = haste, last_total, least, best
    return b - along_w, settled
