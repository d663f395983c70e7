"""Newton's method on the primal (Keerthi and DeCoste 2005). It does not care about scaling.

A squared loss makes the primal piecewise quadratic, so a step that changes no row's piece lands on
the optimum. The hinge has no curvature, and gets some by the proximal method: each round charges
for moving c from where the last round left it, which rounds off the hinge's corner. Once c stops
moving, the charge is 0 and the answer is that of the problem as posed.
"""

from collections.abc import Iterator
from itertools import chain, islice, repeat

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.data import Iterate
from mlia_svm.fast.linear.design import Design
from mlia_svm.fast.linear.direction import NewtonSystem
from mlia_svm.fast.linear.losses import Losses


class Newton:
    """It minimises |w|^2 / 2 plus the losses. A free bias is the last entry of w.

    The residuals are updated, and never computed afresh. So small ones keep their digits, and each
    further step refines c until sum_i c_i x_i is right even in a huge feature.
    """

    def __init__(self, design: Design, losses: Losses, start: Iterate | None) -> None:
        self.design, self.losses, n = design, losses, design.n
        self.w = np.zeros(design.d)
        self.held = np.zeros(
            design.d
        )  # sum_i c_i z_i over rows that the design leaves out
        # For each row: floor - score, ceiling - score, dc/dr within the box, c, and dc/dr.
        self._state = np.zeros((5, n))
        self._residuals = self._state[:2]
        self._gain, self.c, self.curvature = self._state[2:]
        self._residuals[:] = losses.floor, losses.ceiling
        self._anchor, self._charge = np.zeros((2, n))
        self._system = NewtonSystem(design, self.curvature)
        if start:
            self._begin_at(start)

    def iterates(self, tol: float, plain_steps: int) -> Iterator[Iterate]:
        """One for each step. The proximal method takes over after `plain_steps`.

        A squared loss needs it near a hard margin, where plain steps bring in one row at a time.
        """
        plain = islice(self._rounds(tol, repeat(self._charge)), plain_steps)
        proximal = self._rounds(tol, self._charges())
        return islice(chain(plain, proximal), tuning.NEWTON_STEPS)

    def _rounds(self, tol: float, charges: Iterator[Array]) -> Iterator[Iterate]:
        tries = tuning.TRIES
        for charge in charges:
            self._recentre(charge)
            while True:
                error = self.step(tol)
                worst, charged = _violations(self.c, self._anchor, self._charge)
                is_near = not worst > tol * self.losses.unit
                if is_near and not error:
                    self.refine()
                yield self._iterate(is_near and not error)
                allowed = 0 if is_near else tuning.ROUND_ERROR * charged
                if not error > allowed:
                    break
            if is_near:  # but its certificate has fallen short
                tol, tries = tol / tuning.TIGHTER_BY, tries - 1
            if not tries:
                return

    def step(self, tol: float) -> float:
        """It returns about how far the objective was from its least, or 0 if it has got there."""
        gradient = self._gradient()
        direction, left = self._system.solve(gradient)
        decrement = -float(gradient @ direction)
        crossed = self.move(direction, -decrement, 2 * self.penalty(direction))
        if crossed and decrement > 1e-6 * tol**2 * self.size():
            return decrement
        return decrement if left and left > 0.01 * tol * self.size() else 0.0

    def refine(self) -> None:
        """A step in the stiff columns alone."""
        already_exact = self.design.is_narrow and self.design.free_bias  # the bias
        if len(self.design.stiff) > already_exact:
            gradient = self._gradient()
            direction = self._system.solve_stiff(gradient)
            self.move(
                direction, float(gradient @ direction), 2 * self.penalty(direction)
            )

    def move(
        self, direction: Array, slope: float, curvature: float, most: float = np.inf
    ) -> bool:
        """To the best point on a line. It returns whether a full step changes any row's piece.

        `slope` is the objective's at the start, and `curvature` is the penalty's second derivative.
        """
        box, change = (self.losses.low, self.losses.high), self.design.scores(direction)
        length, crossed = _line_search(
            self._state, *box, change, slope, curvature, most
        )
        self.w += length * direction
        return bool(crossed)

    def penalty(self, w: Array) -> float:
        w = w[:-1] if self.design.free_bias else w
        return float(w.dot(w)) / 2

    def size(self) -> float:
        """No more than the objective, and near it unless many c are at their bounds."""
        return self.penalty(self.w) + float(self.c @ (self.c / self._gain)) / 2

    def _gradient(self) -> Array:
        return (
            self.design.penalised * self.w
            - self.held
            - self.design.weighted_sum(self.c)
        )

    def _begin_at(self, start: Iterate) -> None:
        """Unless it is worse than w = 0, when its residuals would start with few digits."""
        losses = self.losses
        w = np.append(start.w, [start.b - losses.level][: self.design.free_bias])
        residuals = self._residuals - self.design.scores(w)
        rises, falls = np.sign(losses.high), np.sign(losses.low)

        def loss(residuals: Array) -> float:
            short = np.maximum(residuals[0] * rises, residuals[1] * falls)
            np.maximum(short, 0, out=short)
            if losses.is_squared:
                return float(short @ (short / losses.ridge)) / 2
            return float(short @ losses.usual_c)

        limit = tuning.WORST_START * loss(self._residuals)
        if self.penalty(w) + loss(residuals) < limit:
            self.w, self._residuals[:] = w, residuals
            self.c[:] = start.c.clip(losses.low, losses.high)

    def _charges(self) -> Iterator[Array]:
        """For each round. A row's corner is the residual that moves its multiplier by a usual size.

        Near a hard margin, most multipliers are a small share of `usual_c`, and corners narrow only
        once that share has stopped growing. An outlier's multiplier sets the size for itself alone.
        """
        usual, unit = self.losses.usual_c, self.losses.unit
        share = unit / max(unit, self.design.usual_square * usual.max())
        share = max(share, self._median_share())
        corners = np.full(len(usual), tuning.FIRST_CORNER)
        for _ in range(tuning.PROXIMAL_ROUNDS):
            charges = corners * unit / np.maximum(share * usual, np.abs(self.c))
            yield charges * (charges > self.losses.ridge)
            share, before = self._median_share() or share, share
            off = np.abs(self._charge * (self.c - self._anchor))
            if share < 2 * before:
                by = tuning.narrowing(off, self.design.is_narrow)
                corners = np.maximum(corners / by, tuning.NARROWEST_CORNER)

    def _median_share(self) -> float:
        shares = (np.abs(self.c) / self.losses.usual_c)[self.c != 0]
        middle = len(shares) // 2
        return float(np.partition(shares, middle)[middle]) if len(shares) else 0.0

    def _recentre(self, charge: Array) -> None:
        """From now on, moving c_i from where it is costs charge_i / 2 times the square."""
        self._residuals += charge * self.c - self._charge * self._anchor
        self._anchor, self._charge = self.c.copy(), charge
        self._gain[:] = 1 / (self.losses.ridge + charge)
        _advance(self._state, self.losses.low, self.losses.high, self._anchor, 0.0)

    def _iterate(self, is_settled: bool) -> Iterate:
        if not self.design.free_bias:
            return Iterate(self.w, 0.0, self.c, is_settled)
        return Iterate(self.w[:-1], self.w[-1] + self.losses.level, self.c, is_settled)


@compiled
def _violations(c: Array, anchor: Array, charge: Array) -> tuple[float, float]:
    """Those of the problem as posed: the largest, and the charge that they come from."""
    worst = charged = 0.0
    for i in range(len(c)):
        violation = charge[i] * (c[i] - anchor[i])
        worst, charged = (
            max(worst, abs(violation)),
            charged + violation * (c[i] - anchor[i]),
        )
    return worst, charged


@compiled
def _multiplier(
    up: float, down: float, gain: float, low: float, high: float
) -> tuple[float, float]:
    """The c that goes with a row's residuals, and its derivative."""
    up, down = gain * up, gain * down
    is_free = ((up >= 0) & (up < high)) | ((down <= 0) & (down > low))
    return min(max(up, 0.0), high) + max(min(down, 0.0), low), gain * is_free


@compiled
def _advance(
    state: Array, low: Array, high: Array, change: Array, length: float
) -> None:
    up, down, gain, c, curvature = state[0], state[1], state[2], state[3], state[4]
    for i in range(len(c)):
        up[i] -= length * change[i]
        down[i] -= length * change[i]
        c[i], curvature[i] = _multiplier(up[i], down[i], gain[i], low[i], high[i])


@compiled
def _line_search(
    state: Array,
    low: Array,
    high: Array,
    change: Array,
    slope: float,
    of_penalty: float,
    most: float,
) -> tuple[float, bool]:
    """The slope is piecewise linear and rises. Find its root by Newton's method, in a bracket."""
    up, down, gain, c, curvature = state[0], state[1], state[2], state[3], state[4]
    length, short, long, crossed = 1.0, 0.0, np.inf, False
    for _ in range(60):
        first, second, crossings = slope + length * of_penalty, of_penalty, 0
        for i in range(len(c)):
            q = change[i]
            new, rate = _multiplier(
                up[i] - length * q, down[i] - length * q, gain[i], low[i], high[i]
            )
            first += q * (c[i] - new)
            second += rate * q * q
            jumped = (new != c[i]) & (rate == 0)
            turned = (new * c[i] < 0) & (up[i] != down[i])
            crossings += (rate != curvature[i]) | jumped | turned
        crossed = crossed or crossings > 0
        is_level = not abs(first) > -0.01 * slope
        if not crossed or is_level or (first < 0 and length >= most):
            break
        if not slope < 0:
            length = 0.0
            break
        short, long = (length, long) if first < 0 else (short, length)
        length -= first / second
        if not short < length < long:
            between = (short + long) / 2 if short else long / 8
            length = 2 * short if long == np.inf else between
    _advance(state, low, high, change, length)
    return length, crossed
