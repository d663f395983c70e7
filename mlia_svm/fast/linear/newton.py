"""Newton's method on the primal (Keerthi and DeCoste 2005). It does not care about scaling.

A squared loss makes the primal piecewise quadratic, so a step that changes no row's piece lands on
the optimum. The hinge has no curvature, and gets some by the proximal method: each round charges
for moving c from where the last round left it, which rounds off the hinge's corner. Once c stops
moving, the charge is 0 and the answer is that of the problem as posed.
"""

from collections.abc import Callable, Iterator

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.linear.data import Iterate
from mlia_svm.fast.linear.hessian import Design, cholesky, cholesky_solve
from mlia_svm.fast.linear.losses import Losses


class Newton:
    """It minimises |w|^2 / 2 plus the losses. A free bias is the last entry of w.

    The residuals are updated, and never computed afresh. So small ones keep their digits, and each
    further step refines c until sum_i c_i x_i is right even in a huge feature.
    """

    def __init__(self, design: Design, losses: Losses, start: Iterate | None) -> None:
        self.design, self.losses, n = design, losses, design.n
        self.is_direct = tuning.is_direct(design.d, design.pass_ns)
        self.w = np.zeros(design.d)
        # For each row: floor - score, ceiling - score, dc/dr within the box, c, and dc/dr.
        self._state = np.zeros((5, n))
        self._residuals, (self._gain, self.c, self.curvature) = self._state[:2], self._state[2:]
        self._residuals[:] = losses.floor, losses.ceiling
        self._anchor, self._charge = np.zeros((2, n))
        if start:
            self._begin_at(start)

    def iterates(self, tol: float, proximal: bool, steps: int) -> Iterator[Iterate]:
        """One for each step. A squared loss needs `proximal` only if it is nearly a hard margin."""
        widths = self._widths() if proximal else iter([0.0] * tuning.NEWTON_RETRIES)
        usual, aim = self.losses.usual_c, tol * self.losses.unit
        for width in widths:
            self._recentre(width / usual)
            while steps:
                steps -= 1
                error, moved = self.step(tol), self.c - self._anchor
                is_near = not proximal or np.abs(self._charge * moved).max() <= aim
                if not error and is_near:
                    self.refine()
                yield self._iterate(is_near and not error)
                if error <= (not is_near) * tuning.ROUND_ERROR * (self._charge @ moved**2):
                    break
            else:
                return
            tol /= 10 if is_near else 1

    def step(self, tol: float) -> float:
        """It returns about how far the objective was from its least, or 0 if it has got there."""
        gradient = self._gradient()
        if self.is_direct:
            L = self._factor(self.design.hessian.at(self.curvature), slice(None))
            direction, left = -cholesky_solve(L, gradient), 0.0
        else:
            direction, left = self._conjugate_gradients(gradient, tol)
        decrement = -float(gradient @ direction)
        crossed = self.move(direction, -decrement, self.design.penalised @ direction**2)
        is_exact = not crossed or not decrement > 1e-6 * tol**2 * self.size()
        return 0.0 if is_exact and not left else decrement

    def refine(self) -> None:
        """A step in the stiff columns alone."""
        if len(stiff := self.design.stiff) > self.is_direct * self.design.free_bias:
            L = self._factor(self.design.stiff_hessian.at(self.curvature), stiff)
            gradient, direction = self._gradient(), np.zeros(self.design.d)
            direction[stiff] = -cholesky_solve(L, gradient[stiff])
            self.move(direction, gradient @ direction, self.design.penalised @ direction**2)

    def move(self, direction: Array, slope: float, bend: float, most: float = np.inf) -> bool:
        """To the best point on a line. It returns whether a full step changes any row's piece.

        `slope` is the objective's at the start, and `bend` is the penalty's second derivative.
        """
        box, change = (self.losses.low, self.losses.high), self.design.scores(direction)
        length, crossed = _line_search(self._state, *box, change, slope, bend, most)
        self.w += length * direction
        return bool(crossed)

    def penalty(self, w: Array) -> float:
        return float(self.design.penalised @ w**2) / 2

    def size(self) -> float:
        """No more than the objective, and near it unless many c are at their bounds."""
        return self.penalty(self.w) + float(self.c @ (self.c / self._gain)) / 2

    def _gradient(self) -> Array:
        return self.design.penalised * self.w - self.design.weighted_sum(self.c)

    def _factor(self, H: Array, columns: Array | slice) -> Array:
        diagonal = self.design.penalised[columns]
        if self.design.free_bias and not H[-1, -1]:  # no row is free to fix the bias
            diagonal = np.append(diagonal[:-1], self._gain.mean())
        return cholesky(H, diagonal)

    def _conjugate_gradients(self, gradient: Array, tol: float) -> tuple[Array, float]:
        """A rough Newton direction, and the part of the gap that it leaves, if that matters."""
        design, stiff = self.design, self.design.stiff
        precondition = self._preconditioner()
        direction, residual = np.zeros(design.d), -gradient
        search = precondition(residual)
        first = size = residual @ search
        for _ in range(tuning.CONJUGATE_GRADIENT_STEPS):
            if not size > tuning.FORCING**2 * first:
                break
            product = design.hessian_times(self.curvature, search) + design.penalised * search
            length = size / max(search @ product, 1e-6 * size)
            direction += length * search
            residual -= length * product
            scaled = precondition(residual)
            size, before = residual @ scaled, size
            search = scaled + size / before * search
        residual[stiff] = 0
        left = float(residual @ residual) / 2
        return direction, left * (left > 0.01 * tol * self.size())

    def _preconditioner(self) -> Callable[[Array], Array]:
        """Exact in the stiff columns. In the others, between the diagonal and the identity."""
        design, stiff = self.design, self.design.stiff
        diagonal = 1 + tuning.DIAGONAL_SHARE * design.hessian_diagonal(self.curvature)
        L = self._factor(design.stiff_hessian.at(self.curvature), stiff) if len(stiff) else stiff

        def solve(vector: Array) -> Array:
            scaled = vector / diagonal
            scaled[stiff] = cholesky_solve(L, vector[stiff])
            return scaled

        return solve

    def _begin_at(self, start: Iterate) -> None:
        """Unless it is worse than w = 0, when its residuals would start with few digits."""
        losses = self.losses
        w = np.append(start.w, [start.b - losses.level][: self.design.free_bias])
        residuals = self._residuals - self.design.scores(w)

        def loss(residuals: Array) -> float:
            short = residuals[0].clip(min=0) * (losses.high > 0)
            short -= residuals[1].clip(max=0) * (losses.low < 0)
            if losses.is_squared:
                return float(short @ (short / losses.ridge)) / 2
            return float(short @ losses.usual_c)

        if self.penalty(w) + loss(residuals) < tuning.WORST_START * loss(self._residuals):
            self.w, self._residuals[:] = w, residuals
            self.c[:] = start.c.clip(losses.low, losses.high)

    def _widths(self) -> Iterator[float]:
        """For each round, the residual that moves a multiplier by its usual size.

        Near a hard margin, all multipliers are a small share of that size. The corner narrows
        only once that share has stopped growing.
        """
        usual, unit, squares = self.losses.usual_c, self.losses.unit, self.design.mean_squares
        squares = squares[squares * self.design.penalised > 0]
        share = min(1, unit / (squares.min() * usual.max())) if len(squares) else 1
        share = max(share, (np.abs(self.c) / usual).max())
        corner = tuning.FIRST_CORNER
        for _ in range(tuning.PROXIMAL_ROUNDS):
            yield corner * unit / share
            share, before = (np.abs(self.c) / usual).max() or share, share
            if share < 2 * before:
                corner = max(corner * tuning.CORNER_SHRINKS_TO, tuning.NARROWEST_CORNER)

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
def _multiplier(
    up: float, down: float, gain: float, low: float, high: float
) -> tuple[float, float]:
    """The c that goes with a row's residuals, and its derivative."""
    up, down = gain * up, gain * down
    is_free = ((up >= 0) & (up < high)) | ((down <= 0) & (down > low))
    return min(max(up, 0.0), high) + max(min(down, 0.0), low), gain * is_free


@compiled
def _advance(state: Array, low: Array, high: Array, change: Array, length: float) -> None:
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
    bend: float,
    most: float,
) -> tuple[float, bool]:
    """The slope is piecewise linear and rises. Find its root by Newton's method, in a bracket."""
    up, down, gain, c, curvature = state[0], state[1], state[2], state[3], state[4]
    length, short, long, crossed = 1.0, 0.0, np.inf, False
    for _ in range(60):
        first, second, crossings = slope + length * bend, bend, 0
        for i in range(len(c)):
            q = change[i]
            new, rate = _multiplier(
                up[i] - length * q, down[i] - length * q, gain[i], low[i], high[i]
            )
            first += q * (c[i] - new)
            second += rate * q * q
            jumped = (new != c[i]) & (rate == 0)
            crossings += (rate != curvature[i]) | jumped | ((new * c[i] < 0) & (up[i] != down[i]))
        crossed = crossed or crossings > 0
        if not crossed or not abs(first) > -0.01 * slope or (first < 0 and length >= most):
            break
        if not slope < 0:
            length = 0.0
            break
        short, long = (length, long) if first < 0 else (short, length)
        length -= first / second
        if not short < length < long:
            length = 2 * short if long == np.inf else max((short + long) / 2 * (short > 0), long / 8)
    _advance(state, low, high, change, length)
    return length, crossed
