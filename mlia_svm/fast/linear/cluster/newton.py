"""The method of ../newton.py, with each sum over the rows taken on the workers.

Its steps do not grow in number with the shards, or with the correlation between their rows.
"""

from collections.abc import Iterator
from itertools import chain, islice, repeat
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.cholesky import cholesky, cholesky_solve
from mlia_svm.fast.linear.cluster.shard import Shard
from mlia_svm.fast.linear.cluster.tuning import LINE_POINTS, LINE_ROUNDS, SETTLED_SHARE
from mlia_svm.fast.linear.cluster.workers import Shards
from mlia_svm.fast.linear.hessian import Hessian
from mlia_svm.fast.linear.newton import Newton, _advance, _multiplier

Steps = Iterator[tuple[Array, bool]]


class Sums(NamedTuple):
    v: Array  # sum_i c_i x_i
    hessian: Array  # of the losses; with many features, only its diagonal
    size: float  # as in `Newton.size`
    charged: float  # for moving c in this proximal round
    violation: float  # the largest

    @classmethod
    def of(cls, parts: list["Sums"]) -> "Sums":
        *added, violations = zip(*parts, strict=True)
        return cls._make([*map(sum, added), max(violations)])


class ClusterNewton:
    """The last entry of w is the weight of the `constant` column, if there is one."""

    def __init__(
        self,
        shards: Shards,
        w: Array,
        penalised: Array,
        constant: float,
        is_narrow: bool,
    ) -> None:
        self.shards, self.w, self.penalised = shards, w.copy(), penalised
        self.constant, self.is_narrow = constant, is_narrow

    def iterates(self, tol: float, plain_steps: int) -> Steps:
        """w after each step, and whether it is worth a certificate."""
        self.shards.each(_begin, self.w, self.is_narrow)
        plain = islice(self._rounds(tol, repeat(False)), plain_steps)
        proximal = self._rounds(tol, repeat(True, tuning.PROXIMAL_ROUNDS))
        return islice(chain(plain, proximal), tuning.NEWTON_STEPS)

    def _rounds(self, tol: float, charged: Iterator[bool]) -> Steps:
        tries = tuning.TRIES
        for is_charged in charged:
            at = Sums.of(self.shards.each(_recentre, is_charged))
            while True:
                error, at = self._step(at, tol)
                is_near = not at.violation > tol
                yield self.w, is_near and not error
                if not error > (0 if is_near else tuning.ROUND_ERROR * at.charged):
                    break
            if is_near:  # but its certificate has fallen short
                tol, tries = tol / tuning.TIGHTER_BY, tries - 1
            if not tries:
                return

    def _step(self, at: Sums, tol: float) -> tuple[float, Sums]:
        """It returns about how far the objective was from its least, or 0 if it has got there."""
        gradient = self.penalised * self.w - at.v
        direction = self._direction(gradient, at.hessian)
        decrement = -float(gradient @ direction)
        length = self._line_search(direction, -decrement) if decrement > 0 else 0.0
        self.w += length * direction
        at = Sums.of(self.shards.each(_move, length))
        left, size = (
            self.penalised * self.w - at.v,
            self.penalised @ self.w**2 / 2 + at.size,
        )
        is_there = (
            left @ left / 2 <= SETTLED_SHARE * tol * size and decrement <= tol * size
        )
        is_there |= not decrement > 1e-6 * tol**2 * size
        return 0.0 if is_there else decrement, at

    def _direction(self, gradient: Array, hessian: Array) -> Array:
        penalised = self.penalised
        if not (penalised[-1] or hessian.flat[-1]):
            # No row has curvature. Move b by a margin, or else w, whichever gains more.
            in_w = -penalised * gradient
            in_b = (penalised - 1) * np.sign(gradient) / self.constant
            return min(in_w, in_b, key=lambda direction: float(gradient @ direction))
        if self.is_narrow:
            return -cholesky_solve(cholesky(hessian, penalised), gradient)
        scales = (1 + tuning.DIAGONAL_SHARE * hessian) ** -0.5

        def times(vector: Array) -> Array:
            vector = scales * vector
            return scales * (penalised * vector + sum(self.shards.each(_times, vector)))

        system = LinearOperator((len(scales),) * 2, times, dtype=float)
        steps = tuning.CONJUGATE_GRADIENT_STEPS
        scaled = cg(system, -scales * gradient, rtol=tuning.FORCING, maxiter=steps)[0]
        return np.asarray(scales * scaled)

    def _line_search(self, direction: Array, slope: float) -> float:
        """The slope rises along the line. A round tries many lengths, and brackets its root."""
        of_penalty = self.penalised @ direction**2
        lengths, new = 2.0 ** np.arange(3 - LINE_POINTS, 3), [direction]
        known = {0.0: slope}
        for _ in range(LINE_ROUNDS):
            rises = sum(self.shards.each(_rises, lengths, *new))
            known |= zip(lengths, slope + lengths * of_penalty + rises, strict=True)
            best, new = min(known, key=lambda at: abs(known[at])), []
            short = max(at for at in known if known[at] < 0)
            long = min((at for at in known if at > short), default=None)
            if abs(known[best]) <= -0.01 * slope:
                return float(best)
            if long is None:
                lengths = short * 4.0 ** np.arange(1, LINE_POINTS + 1)
            elif not short:
                lengths = long / 4.0 ** np.arange(1, LINE_POINTS + 1)
            elif known[long] - known[short] <= -slope / 2:
                return float(np.interp(0, [known[short], known[long]], [short, long]))
            else:
                lengths = np.linspace(short, long, LINE_POINTS + 2)[1:-1]
        return float(short)


class _Part(Newton):
    """The residuals, multipliers and proximal charges of one shard's rows. Its own w stays 0."""

    change: Array  # of the scores, along the line

    def __init__(self, shard: Shard, w: Array, is_narrow: bool) -> None:
        shard.design.is_narrow = is_narrow
        super().__init__(shard.design, shard.losses, None)
        self._residuals -= shard.design.scores(w)
        self.c[:], self.change = shard.c, np.zeros(len(shard.c))
        self.hessian = Hessian(shard.data.X, shard.data.rows)

    def recentre(self, charge: Array | None) -> Sums:
        self._recentre(self._charge if charge is None else charge)
        return self.sums()

    def rises(self, lengths: Array) -> Array:
        box, rises = (self.losses.low, self.losses.high), np.zeros(len(lengths))
        _add_rises(self._state, *box, self.change, lengths, rises)
        return rises

    def advance(self, length: float) -> Sums:
        _advance(self._state, self.losses.low, self.losses.high, self.change, length)
        return self.sums()

    def sums(self) -> Sums:
        design, moved = self.design, self.c - self._anchor
        hessian = self.hessian.at if design.is_narrow else design.hessian_diagonal
        violations = self._charge * moved
        return Sums(
            design.weighted_sum(self.c),
            hessian(self.curvature),
            self.size(),
            float(violations @ moved),
            float(np.abs(violations).max()),
        )


def _begin(shard: Shard, w: Array, is_narrow: bool) -> None:
    shard.method = _Part(shard, w, is_narrow)
    # The part must not hold its own generator, or the cycle would keep the rows in memory.
    shard.c, shard.charges = shard.method.c, shard.method._charges()


def _recentre(shard: Shard, is_charged: bool) -> Sums:
    part: _Part = shard.method
    return part.recentre(next(shard.charges) if is_charged else None)


def _move(shard: Shard, length: float) -> Sums:
    part: _Part = shard.method
    return part.advance(length)


def _rises(shard: Shard, lengths: Array, direction: Array | None = None) -> Array:
    part: _Part = shard.method
    if direction is not None:
        part.change = shard.design.scores(direction)
    return part.rises(lengths)


def _times(shard: Shard, vector: Array) -> Array:
    curvature = shard.method.curvature
    return shard.design.hessian_times(curvature, np.flatnonzero(curvature), vector)


@compiled
def _add_rises(
    state: Array, low: Array, high: Array, change: Array, lengths: Array, rises: Array
) -> None:
    """How much the slope of the losses has risen at each length."""
    up, down, gain, c = state[0], state[1], state[2], state[3]
    for start in range(0, len(c), 1024):  # a piece that stays in the cache
        first, end = np.uint64(start), np.uint64(min(start + 1024, len(c)))
        for k in range(len(lengths)):
            length, total = lengths[k], 0.0
            for i in range(first, end):
                by = length * change[i]
                new = _multiplier(up[i] - by, down[i] - by, gain[i], low[i], high[i])[0]
                total += change[i] * (c[i] - new)
            rises[k] += total
