"""The steps of the active-set method (chapter 11), shared by the solver and the stream."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from mlia_svm.core.checks import Array, Values
from mlia_svm.core.kernels import Kernel
from mlia_svm.core.model import as_bias
from mlia_svm.core.problem import evaluate
from mlia_svm.core.qp import DualProblem, merged, midpoints
from mlia_svm.core.rounding import EPSILON
from mlia_svm.core.steps import SetStep
from mlia_svm.incas.formulas import room
from mlia_svm.incas.free_set import FreeSet, Projection
from mlia_svm.smo.bias import in_low, in_up, signed_gradient
from mlia_svm.smo.selection import argmax_up, argmin_low
from mlia_svm.smo.step import RESIDUE


class ActiveSet:
    """Feasible multipliers, every variable's error, and a free set S whose errors are zero.

    There is a b for each group. It starts at alpha = 0; where that is not feasible, restart it.
    """

    def __init__(self, X: Array, dual: DualProblem, kernel: Kernel) -> None:
        self.X, self.points, self.kernel = X[dual.rows], dual.places, kernel
        self.y, self.t, self.totals = dual.y, dual.t, dual.totals
        self.C: Values = dual.C
        self.alpha, self.b, self.E = np.zeros(len(dual)), 0 * self.totals, -self.t
        self.S = FreeSet(dual.group)
        self.kernel_evaluations = 0
        self.drift = 0.0  # the rounding error that updates have added to the errors
        self.size = np.zeros(len(dual))  # the largest kernel value that each has met

    @property
    def group(self) -> Array:
        return self.S.group

    def restart_from(self, c: Array, scores: Array | None = None) -> None:
        """Take over a feasible c = y alpha, and K @ c if it is known. S starts empty."""
        self.alpha, self.S = (self.y * c).clip(0, self.C), FreeSet(self.group)
        self.b = 0 * self.totals
        if scores is None:
            self.recompute_errors()
        else:
            self.refresh_errors(scores)
        self.centre_bias()

    def settle(self) -> Iterator[SetStep]:
        """The outer loop: bring in the worst violator until there is none."""
        caution, suspects = 1.0, set()
        while (k := self.worst_violator(caution)) is not None:
            # Exact steps cannot cycle, but steps that chase rounding errors can.
            if abs(self.E[k]) < 1000 * caution * self.noise()[k]:
                caution *= 2 if k in suspects else 1
                suspects.add(k)
            for step in self.bring_in(k):
                caution *= 2 if step.gain == 0 else 1
                yield step

    def bring_in(self, k: int) -> Iterator[SetStep]:
        """The inner loop: move alpha_k until its error is 0 or it is at a bound."""
        K_k, sign = self.kernel_row(k), -np.sign(self.E[k])
        if not self.S.has_anchor_for(k) and not self.lend_anchor(k, sign):
            self.shift_bias(-self.E[k], self.group[k])  # only rounding kept b from here
            return
        while True:
            projection = self.S.project(k, K_k)
            unclipped = (
                abs(self.E[k]) / projection.eta if projection.eta > 0 else np.inf
            )
            step = self.move(k, K_k, sign, projection.beta, unclipped)
            if k in step.left:
                reason = "the entering variable reached a bound"
            elif (
                step.left
                and self.S.has_anchor_for(k)
                and sign * self.E[k] < -self.noise()[k]
            ):
                yield step._replace(
                    reason="a variable of the free set reached a bound",
                    eta=projection.eta,
                )
                continue
            else:
                reason = "the entering variable joined the free set"
                self.join(k, K_k, None if step.left else projection)
            S, b = tuple(self.S.indices), as_bias(self.b)
            yield step._replace(reason=reason, eta=projection.eta, S=S, new_b=b)
            return

    def move(
        self, k: int, K_k: Array, sign: float, beta: Array, unclipped: float
    ) -> SetStep:
        """Change y_k alpha_k by sign * t and those of S by -sign * t * beta."""
        rows = np.array([*self.S.indices, k])
        alpha, rate = self.alpha[rows], self.y[rows] * sign * np.append(-beta, 1)
        t = min(unclipped, room(alpha, rate, self.C[rows]).min())
        new = self.tidy(rows, alpha + t * rate, rate)
        return self.commit(rows, new, K_k[None], entering=k)

    def tidy(self, rows: Array, new: Array, rate: Array) -> Array:
        """Put each multiplier that is within rounding of a bound exactly on it."""
        C, group = self.C[rows], self.group[rows]
        size, bound = max(self.alpha[rows].max(), new.max()), np.where(rate > 0, C, 0)
        # Wider than in SMO: under a small C, a step's rounding is large beside the box.
        new = np.where(abs(new - bound) <= 10 * RESIDUE * size, bound, new)
        # The equality constraint cannot leave a lone multiplier just off a bound.
        lone = np.bincount(group, (new > 0) & (new < C))[group] == 1
        nearest = np.where(new > C / 2, C, 0)
        return np.where(
            lone & (abs(new - nearest) <= 1000 * RESIDUE * size), nearest, new
        )

    def commit(
        self, rows: Array, new: Array, K_extra: Array, entering: int | None
    ) -> SetStep:
        """Store new multipliers for S and then other rows. Those at a bound leave S."""
        new = new.clip(0, self.C[rows])
        change, h, before = (
            self.y[rows] * (new - self.alpha[rows]),
            len(self.S),
            self.E[rows],
        )
        self.alpha[rows] = new
        self.drift += EPSILON * float(np.abs(change) @ self.size[rows])
        self.E = self.E + change[:h] @ self.S.rows + change[h:] @ K_extra
        gain = -change @ (before + self.E[rows]) / 2
        for group, places in self.S.places.items():
            self.shift_bias(-self.E[rows[places[0]]], group)
        left = rows[(new == 0) | (new == self.C[rows])].tolist()
        for j in left:
            if j != entering:
                self.S.remove(j)
        return SetStep(
            "",
            entering,
            tuple(rows.tolist()),
            tuple(new.tolist()),
            None,
            tuple(left),
            tuple(self.S.indices),
            as_bias(self.b),
            float(gain),
            self.kernel_evaluations,
        )

    def join(self, k: int, K_k: Array, projection: Projection | None = None) -> None:
        if not self.S.has_anchor_for(k):
            self.S.add(k, K_k)
            self.shift_bias(-self.E[k], self.group[k])
        elif (projection := projection or self.S.project(k, K_k)).eta > 0:
            self.S.add(k, K_k, projection)

    def lend_anchor(self, k: int, sign: float) -> bool:
        """Anchor k's group at the best variable that can move against k, if any."""
        side = in_low if sign > 0 else in_up
        able = side(self.y, self.alpha, self.C) & (self.group == self.group[k])
        able[k] = False
        if able.any():
            best = argmin_low if sign > 0 else argmax_up
            j = best(self.signed_gradients(), able)
            self.join(j, self.kernel_row(j))
        return bool(able.any())

    def worst_violator(self, caution: float = 1) -> int | None:
        """The variable outside S with the largest violation that is not rounding error."""
        anchored = self.S.places
        self.centre_bias([g for g in range(len(self.b)) if g not in anchored])
        violations = self.violations(caution)
        return int(violations.argmax()) if (violations > 0).any() else None

    def violations(self, caution: float = 1) -> Array:
        """By how much each variable outside S violates its condition, beyond rounding error."""
        # The margin minus 1, or its like. Digits finer than the target's must not break ties.
        excess = (np.abs(self.t) + self.y * self.E) - np.abs(self.t)
        violation = np.maximum(
            (self.alpha < self.C) * -excess, (self.alpha > 0) * excess
        )
        violations = violation - caution * self.noise()
        violations[self.S.indices] = 0
        return violations

    def signed_gradients(self) -> Array:
        b: Values = self.b[self.group]
        return signed_gradient(b, self.E)

    def centre_bias(self, groups: Iterable[int] | None = None) -> None:
        """Put each group's b in the middle of its interval, which may have only one end."""
        for group in range(len(self.b)) if groups is None else groups:
            if (own := self.group == group).any():
                b_i, state = self.signed_gradients(), (self.y, self.alpha, self.C)
                m = b_i[own & in_up(*state)].max(initial=-np.inf)
                M = b_i[own & in_low(*state)].min(initial=np.inf)
                self.shift_bias(float(midpoints(m, M)) - self.b[group], group)

    def shift_bias(self, amount: float, group: int) -> None:
        self.b[group] += amount
        self.E = self.E + amount * (self.group == group)

    def noise(self) -> Array:
        """An estimate of how large each error can be through rounding alone."""
        through_b = self.size[self.alpha > 0].max(initial=0)
        terms = 2 * (self.size + through_b) * np.linalg.norm(self.alpha)
        sizes = np.abs(self.t) + np.abs(self.b)[self.group] + terms
        return 8 * EPSILON * sizes + self.drift

    def kernel_row(self, k: int) -> Array:
        """Variable k's row of the Gram matrix. Its point's other variable may hold it in S."""
        twins = self.points[self.S.indices] == self.points[k]
        if twins.any() and k not in self.S.indices:
            return self.S.rows[twins.argmax()].copy()
        return self.row_of_point(self.points[k])

    def row_of_point(self, point: int) -> Array:
        row = self.kernel_values(self.X[point], self.X)[self.points]
        self.size = np.maximum(self.size, np.abs(row))
        return row

    def kernel_values(self, x: Array, points: Array) -> Array:
        self.kernel_evaluations += len(points)
        return evaluate(self.kernel, x[None], points)[0]

    def refresh_errors(self, scores: Values) -> None:
        """Throw away the rounding errors that the updates have gathered. `scores` is K @ c."""
        self.E, self.drift = self.b[self.group] - self.t + scores, 0.0

    def recompute_errors(self) -> None:
        self.refresh_errors(0.0)
        support = np.flatnonzero(self.alpha)
        points, c = merged(self.points[support], (self.alpha * self.y)[support])
        for point, amount in zip(points, c, strict=True):
            self.E += amount * self.row_of_point(point)

    def correct(self) -> Iterator[SetStep]:
        """Recompute the errors, and make those of S zero again."""
        self.recompute_errors()
        if self.S:
            yield self.level()

    def level(self) -> SetStep:
        """Solve the system again for what is left of the groups' sums and the errors of S."""
        S, c = self.S, self.alpha * self.y
        rows, follows = np.array(S.indices), S.followers
        missing = self.totals - [
            math.fsum(c[self.group == g]) for g in range(len(self.b))
        ]
        # First the anchors make up the sums. Then the others match their anchors' errors.
        E = (
            self.E[rows]
            + missing[self.group[rows[~follows]]] @ S.rows[~follows][:, rows]
        )
        for places in S.places.values():
            E[places] = E[places[0]] - E[places]
        change = S.balanced(S.factor.weights(S.factor.coordinates(E[follows])), missing)
        alpha, rate = self.alpha[rows], self.y[rows] * change
        new = alpha + min(1, room(alpha, rate, self.C[rows]).min()) * rate
        step = self.commit(rows, new, self.S.rows[:0], entering=None)
        return step._replace(reason="rounding errors were corrected")
