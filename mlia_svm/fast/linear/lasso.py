"""Minimise gradient . step + step' H step / 2 + |w + step|_1, over the step.

Coordinate descent soon finds most of the signs, but crawls where columns are correlated. Given the
signs, the rest is one linear system (the feature-sign search of Lee and others 2007).
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.rows import (
    Rows,
    add,
    as_rows,
    dot,
    shuffle,
    squared_lengths,
    to_dense,
)
from mlia_svm.fast.compiled.threads import interruptible
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.cholesky import cholesky, substitute
from mlia_svm.fast.tuning import CALL_NS, INTERRUPTIBLE_FROM_ENTRIES


def violations(w: Array, gradient: Array, penalised: Array) -> Array:
    """How far each entry of the gradient is from what the penalty can cancel."""
    at_zero = np.maximum(np.abs(gradient) - penalised, 0)
    return np.where(w, np.abs(gradient + penalised * np.sign(w)), at_zero)


class Lasso:
    """The step is kept apart from w, since it may be smaller than w's last digit."""

    def __init__(self, w: Array, gradient: Array, penalised: Array) -> None:
        self.w, self.gradient, self.penalised = w, gradient, penalised
        self.step, self._means = np.zeros((2, len(w)))
        self._order = np.arange(len(w), dtype=np.uint32)
        self._random = np.ones(1, np.uint64)

    def first_order_change(self, step: Array) -> float:
        signs, new = np.sign(self.w), self.w + step
        turned = np.abs(new) - signs * new
        return float(
            (self.gradient + self.penalised * signs) @ step + self.penalised @ turned
        )

    def descend(self, A: Matrix, aim: float, sweep_ns: float) -> int:
        """Roughly, for H = A A'. It returns the number of sweeps.

        A free bias would make it zigzag. So the bias follows each move, as if A were centred.
        """
        rows = as_rows(A)
        diagonal, product = squared_lengths(rows), np.zeros(A.shape[1])
        most = int(min(tuning.LASSO_SWEEPS, 1 + 3 * CALL_NS / sweep_ns))
        if self.penalised[-1] or not (length := math.sqrt(diagonal[-1])):
            return self._sweeps(rows, True, diagonal, product, aim, most)
        ones = to_dense(A[-1:])[0] / length
        means, bias_slope = A @ ones, self.gradient[-1] / length
        diagonal = np.maximum(diagonal - means**2, 1e-12 * diagonal) * self.penalised
        centred = Lasso(self.w, self.gradient - bias_slope * means, self.penalised)
        centred._means = means
        sweeps = centred._sweeps(rows, True, diagonal, product, aim, most)
        self.step = centred.step
        self.step[-1] = -(bias_slope + ones @ product) / length
        return sweeps

    def solve(self, upper: Array, aim: float) -> None:
        """Given the upper triangle of H."""
        H = np.ascontiguousarray(upper)
        _mirror(H)
        diagonal = H.diagonal().copy()

        def factor(free: Array) -> Array:
            return cholesky(H[free][:, free], 1e-14 * diagonal[free])

        self._alternate(H, False, diagonal, factor, aim)

    def solve_by_qr(self, A: Array, aim: float) -> None:
        """For H = A A', which is never formed, since that would lose half of the digits."""
        A = _triangle(A.T, np.zeros(len(A))).T.copy()
        diagonal = (A**2).sum(axis=1)

        def factor(free: Array) -> Array:
            damping = np.diag(1e-13 * np.sqrt(diagonal[free]))
            return _triangle(A[free].T, damping)

        self._alternate(A, True, diagonal, factor, aim)

    def _alternate(
        self,
        A: Array,
        factored: bool,
        diagonal: Array,
        factor: Callable[[Array], Array],
        aim: float,
    ) -> None:
        """Descent chooses the signs, and an exact step makes the most of them."""
        rows, product = as_rows(A), np.zeros(A.shape[1])
        most = tuning.sweeps_per_factor(len(A))
        for done in range(tuning.LASSO_ROUNDS):
            if self._sweeps(rows, factored, diagonal, product, aim, most) == 1 and done:
                break
            signs = np.sign(self.w + self.step) * self.penalised
            is_free = (signs != 0) | (self.penalised == 0)
            free = np.flatnonzero(is_free & (diagonal > 0))
            if len(free):
                slopes = self.gradient + signs + (A @ product if factored else product)
                R, room = factor(free), np.empty(len(free))
                limit = int(2 * CALL_NS / R.size) + 1
                _feature_sign(
                    R, free, -slopes[free], room, limit, self.w, signs, self.step
                )
            product = self.step @ A

    def _sweeps(
        self,
        rows: Rows,
        factored: bool,
        diagonal: Array,
        product: Array,
        aim: float,
        most: int,
    ) -> int:
        problem = self.w, self.gradient, self.penalised, diagonal, self._means
        state = self.step, product, self._order, self._random
        return int(_sweeps(rows, factored, *problem, aim, most, *state))


def _triangle(*blocks: Array) -> Array:
    """R in the QR factors of the blocks, one above the other."""
    stack = np.vstack(blocks)
    large = stack.size > INTERRUPTIBLE_FROM_ENTRIES
    call: Any = interruptible if large else operator.call
    return np.ascontiguousarray(call(np.linalg.qr, stack, "r"))


@compiled
def _mirror(H: Array) -> None:
    for i in range(len(H)):
        for j in range(i):
            H[i, j] = H[j, i]


@compiled
def _sweeps(
    rows: Rows,
    factored: bool,
    w: Array,
    gradient: Array,
    penalised: Array,
    diagonal: Array,
    means: Array,
    aim: float,
    most: int,
    step: Array,
    product: Array,
    order: Array,
    random: Array,
) -> int:
    """`rows` is H and `product` is H @ step, or if `factored`, they are A and step @ A."""
    mean = 0.0  # step . means
    for sweep in range(most):
        worst = 0.0
        shuffle(order, random)
        for j in order:
            slope = gradient[j] + (dot(rows, j, product) if factored else product[j])
            slope -= mean * means[j]
            now, new = w[j] + step[j], -w[j]
            if slope + penalised[j] < diagonal[j] * now:
                new = step[j] - (slope + penalised[j]) / diagonal[j]
            elif slope - penalised[j] > diagonal[j] * now:
                new = step[j] - (slope - penalised[j]) / diagonal[j]
            if new != step[j] and (diagonal[j] > 0 or penalised[j]):
                add(rows, j, new - step[j], product)
                mean += (new - step[j]) * means[j]
                worst = max(worst, abs(new - step[j]) * diagonal[j] * penalised[j])
                step[j] = new
        if worst <= aim:
            return sweep + 1
    return most


@compiled
def _feature_sign(
    R: Array,
    free: Array,
    downhill: Array,
    move: Array,
    most_leaving: int,
    w: Array,
    signs: Array,
    step: Array,
) -> None:
    """Go towards the least with these signs. A weight that reaches 0 stays there, and leaves R."""
    for k in range(len(free), max(len(free) - most_leaving, 0), -1):
        for i in range(k):
            move[i] = downhill[i]
        substitute(R, k, move)
        length, leaving = 1.0, -1
        for i in range(k):
            now = w[free[i]] + step[free[i]]
            if signs[free[i]] * (now + length * move[i]) < 0:
                length, leaving = max(-now / move[i], 0.0), i
        for i in range(k):
            step[free[i]] += length * move[i]
            downhill[i] *= 1 - length
        if leaving < 0:
            return
        step[free[leaving]] = -w[free[leaving]]
        for i in range(leaving, k - 1):
            free[i], downhill[i] = free[i + 1], downhill[i + 1]
        _delete_column(R, k, leaving)


@compiled
def _delete_column(R: Array, k: int, column: int) -> None:
    """Givens rotations make R triangular again."""
    for i in range(k):
        line = R[i, max(column, i - 1) : k]
        for j in range(len(line) - 1):
            line[j] = line[j + 1]
    for i in range(column, k - 1):
        upper, lower = R[i, i : k - 1], R[i + 1, i : k - 1]
        radius = math.hypot(upper[0], lower[0])
        cos, sin = upper[0] / radius, lower[0] / radius
        for j in range(len(upper)):
            upper[j], lower[j] = (
                cos * upper[j] + sin * lower[j],
                cos * lower[j] - sin * upper[j],
            )
