"""Raise the dual of a linear SVM one multiplier at a time, to tighten the lower bound on F."""

from collections.abc import Callable

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.rows import Rows, add, dot, look_ahead, shuffle
from mlia_svm.fast.linear.batch import Batch


class Ascent:
    """One step breaks the equality constraint. Its residual is penalised, and b follows it."""

    def __init__(
        self, batch: Batch, y: Array, C: Array, fit_bias: bool, random: Array
    ) -> None:
        self.batch, self.y, self.C, self.random = batch, y, C, random
        self.fine = fit_bias * 0.03 * (batch.mean_square + 1 / C.sum())
        self.alpha, self.w, self.b = np.zeros(len(y)), np.zeros(len(batch.centre)), 0.0
        self._order = np.arange(len(y), dtype=np.uint32)
        self._place = np.array([0, 0, 0, 0])

    def restart_from(self, alpha: Array, b: float) -> None:
        self.alpha, self.w, self.b = alpha.copy(), (alpha * self.y) @ self.batch.X, b
        self._place[:] = 0

    def run(self, tries: int, progress: Callable[[float], object]) -> None:
        while tries > 0:
            some = min(tries, self.batch.steps_per_call)
            self.b = _tries(
                self.batch.rows,
                self.batch.squares,
                self.y,
                self.C,
                self.fine,
                self.alpha,
                self.w,
                self.b,
                some,
                self._order,
                self._place,
                self.random,
            )
            progress(some / len(self.y))
            tries -= some


@compiled
def _tries(
    rows: Rows,
    squares: Array,
    y: Array,
    C: Array,
    fine: float,
    alpha: Array,
    w: Array,
    b: float,
    tries: int,
    order: Array,
    place: Array,
    random: Array,
) -> float:
    """Each sweep visits the rows that moved in the last one, and now and then all rows."""
    size, k, moved, since_all = place[0], place[1], place[2], place[3]
    residual = 0.0
    for i in range(len(y)):
        residual += alpha[i] * y[i]
    for _ in range(tries):
        if k == size:
            b += fine * residual / 2
            since_all += size
            size = moved
            if moved == 0 or since_all > 3 * len(y):
                size, since_all = len(y), 0
            shuffle(order[:size], random)
            k = moved = 0
        look_ahead(rows, order, k)
        i = order[k]
        slope = 1 - y[i] * (dot(rows, i, w) + b + fine * residual)
        eta = squares[i] + fine
        new = min(max(alpha[i] + slope / eta, 0.0), C[i]) if eta > 0 else C[i]
        if new != alpha[i]:
            add(rows, i, (new - alpha[i]) * y[i], w)
            residual += (new - alpha[i]) * y[i]
            alpha[i] = new
            order[k], order[moved] = order[moved], i
            moved += 1
        k += 1
    place[0], place[1], place[2], place[3] = size, k, moved, since_all
    return b
