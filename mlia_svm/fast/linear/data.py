"""The rows of a linear problem, made ready once for all classes, and answers judged on them."""

import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlia_svm.core import Linear
from mlia_svm.core.certificate import Scores, certificate_of, certified
from mlia_svm.core.checks import Array, Matrix, Values
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.core.rounding import offset_rounding, sum_rounding
from mlia_svm.core.stacks import across
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.rows import (
    Rows,
    as_rows,
    best_layout,
    column_sums,
    minus,
    squared_lengths,
)
from mlia_svm.fast.finish.huge_columns.split import huge_columns
from mlia_svm.fast.kernel.frame import Frame, far_centre
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.design import Design, scores, with_constant
from mlia_svm.fast.linear.hessian import Hessian

# Of a feature or a target, times the root of C. Beyond it, squares overflow.
LARGEST = 1e140


class Iterate(NamedTuple):
    """A model in the frame, with one multiplier for each row."""

    w: Array
    b: Values
    c: Array
    is_settled: bool = False  # whether its method thinks it worth a certificate


class LinearData:
    """X is in the frame. A penalised intercept is the weight of a last column of `constant`."""

    def __init__(
        self,
        frame: Frame,
        X: Matrix,
        free_bias: bool,
        constant: float = 0.0,
        totals: tuple[Array, Array] | None = None,
    ) -> None:
        """`totals` is `column_sums(X)`, if that is known."""
        self.frame, self.free_bias, self.constant = frame, free_bias, constant
        self.X = with_constant(X, constant) if constant else X
        self.rows = as_rows(self.X)
        self.squares = squared_lengths(self.rows)
        self.n, self.d = self.X.shape
        self._totals = totals or column_sums(self.X)
        self.pass_ns = tuning.pass_ns(self.n, self.X.size, sparse.issparse(X))

    @classmethod
    def of(
        cls, X: Matrix, fit_intercept: bool, intercept_scaling: float | None = None
    ) -> "LinearData":
        """With no `intercept_scaling` the intercept is free, and so the origin may move."""
        free_bias = fit_intercept and intercept_scaling is None
        columns = centre = totals = None
        if sparse.issparse(X) and X.shape[1] > X.nnz:  # it loses its empty columns
            narrow, X = Frame.fitted(Linear(), X, 1.0, balanced=False)
            columns = narrow.arguments[1]
        X = best_layout(X, tuning.LINEAR_DENSE_ABOVE)
        if free_bias and tuning.is_off_centre(*(totals := column_sums(X)), X.shape[0]):
            centre = far_centre(X, totals)
            X, totals = minus(X, centre), None
        constant = fit_intercept * (intercept_scaling or 0.0)
        return cls(
            Frame(Linear(), columns, centre=centre), X, free_bias, constant, totals
        )

    @cached_property
    def huge(self) -> Array:
        return huge_columns(self.X, self._totals)

    @cached_property
    def centred(self) -> tuple[Array, Array, Array, float]:
        """The mean m, each x . m, each |x - m|^2, and a usual one. m is 0 with no free bias."""
        if not self.free_bias:
            return np.zeros(self.d), np.zeros(self.n), self.squares, 0.0
        mean = self._totals[0] / self.n
        along = scores(self.rows, mean)
        squares = np.maximum(self.squares - 2 * along + mean @ mean, 0)
        return mean, along, squares, tuning.usual_square(squares)

    @cached_property
    def solve_ns(self) -> float:
        """To form the Hessian of all rows, and factor it."""
        return Hessian(self.X, self.rows).solve_ns(self.n)

    @cached_property
    def design(self) -> Design:
        return Design(self.X, self.free_bias, self.huge)

    def posed(self, problem: DualProblem, squared: bool = False) -> DualProblem:
        """`c_svc` or `epsilon_svr` on all rows, with this kind of bias and this loss."""
        totals = np.zeros((*problem.t.shape[:-1], int(self.free_bias)))
        if not squared:
            return replace(problem, totals=totals)
        low, high = (np.where(problem.y == y, y * np.inf, 0) for y in (-1, 1))
        return replace(
            problem, totals=totals, low=low, high=high, ridge=0.5 / problem.C
        )

    def model(self, found: DualSolution, d: int) -> tuple[Array, float]:
        """The weights of the user's d features, and the intercept."""
        assert found.w is not None
        if self.constant:
            return widened(self.frame, found.w[:-1], d), self.constant * found.w[-1]
        b = found.intercept - self.frame.shift_of_weights(found.w)
        return widened(self.frame, found.w, d), b

    def start(self, coef: Array, intercept: float, c: Array | None = None) -> Iterate:
        """The reverse of `model`. c has an entry for each row."""
        columns = self.frame.arguments[1]
        w = coef.copy() if columns is None else np.append(coef[columns], 0.0)
        w = np.append(w, intercept / self.constant) if self.constant else w
        b = self.free_bias * (intercept + self.frame.shift_of_weights(w))
        return Iterate(w, b, np.zeros(self.n) if c is None else c)

    def certified(
        self, problem: DualProblem, at: Iterate, tol: float, penalty: str = "l2"
    ) -> DualSolution:
        """Judge an answer, or a stack of them, by the scores that prediction will compute."""
        copies, stack = len(problem) // self.n, at.c.shape[:-1]  # a row's variables
        w, c = at.w.copy(), _repeated(at.c, copies).clip(problem.low, problem.high)
        c = _balanced(problem, c) if self.free_bias else c
        net = c if copies == 1 else c[..., : self.n] + c[..., self.n :]
        values, sizes = np.zeros((2, *stack, self.n))
        v, v_sizes = np.zeros((2, *stack, self.d))
        arrays = w, net, values, sizes, v, v_sizes
        for each in zip(*arrays, strict=True) if stack else [arrays]:
            _products(self.rows, *each)
        rounding = sum_rounding(sizes, self.X.size // self.n + 1)
        if self.frame.centre is not None:
            rounding += across(offset_rounding(self.frame.centre, w))
        values, rounding = _repeated(values, copies), _repeated(rounding, copies)
        # For a huge feature, v = sum_i c_i x_i is nothing but rounding error.
        ideal = w if penalty == "l2" else np.where(w, np.sign(w), v.clip(-1, 1))
        np.copyto(
            v, ideal, where=np.abs(v - ideal) <= sum_rounding(4 * v_sizes, self.n)
        )
        b = np.zeros(problem.totals.shape) + across(at.b)
        if penalty == "l2":
            seen = Scores.of_weights(values, w, v, rounding)
        else:  # the conjugate of |w|_1 is 0 where |v|_inf <= 1, and infinite elsewhere
            excess = np.abs(v).max(axis=-1, keepdims=True, initial=1.0)
            mismatch = (np.abs(w) - w * v / excess).sum(axis=-1)
            c = c / excess
            seen = Scores(values, rounding, np.abs(w).sum(axis=-1), 0.0, mismatch)
        if problem.ridge is not None:
            return DualSolution(c, b, certificate_of(problem, c, b, seen), w=w)
        return certified(problem, c, b, seen, tol, w)  # stretching may help the hinge

    def unit_at(self, problem: DualProblem, at: Iterate) -> float:
        """What tol is a share of, in this answer's certificate."""
        copies, b = len(problem) // self.n, np.full(problem.totals.shape, at.b)
        r = problem.t - _repeated(scores(self.rows, at.w) + at.b, copies)
        return float(problem.unit_at(_repeated(at.c, copies), r, b))

    def check_range(self, problem: DualProblem) -> None:
        if not 1 / LARGEST < (most := float(problem.C.max())) < LARGEST:
            raise ValueError(
                f"C times the largest weight is {most:g}, but "
                f"it must lie between {1 / LARGEST:g} and {LARGEST:g}"
            )
        if 0 < (targets := float(np.abs(problem.t).max())) < 1 / LARGEST:
            raise ValueError(
                "the targets are so small that their squares are 0; rescale y"
            )
        sizes = {"X": math.sqrt(self.squares.max()), "y": targets}
        for name, size in sizes.items():
            if not size * math.sqrt(max(most, 1)) < LARGEST:
                raise ValueError(
                    f"{name} holds values so large that their squares overflow; rescale {name}"
                )


def widened(frame: Frame, w: Array, d: int) -> Array:
    """With a weight of 0 for each empty column that the frame has dropped."""
    if frame.arguments[1] is None:
        return w
    return np.asarray(frame.widened(sparse.csr_matrix(w[None]), d).toarray()[0])


def _repeated(x: Array, copies: int) -> Array:
    return x if copies == 1 else np.concatenate([x] * copies, axis=-1)


def _balanced(problem: DualProblem, c: Array) -> Array:
    """The free variables share what the sum is off by, so that none of them reaches a bound."""
    excess = c.sum(axis=-1, keepdims=True)
    excess *= np.abs(excess) > 1e-13 * np.abs(c).sum(axis=-1, keepdims=True)
    if not excess.any():
        return c
    room = np.minimum(c - problem.low, problem.high - c)
    total = room.sum(axis=-1, keepdims=True)
    fits = np.abs(excess) < total
    c = c - room * (fits * excess / np.where(fits, total, 1))
    return c if fits.all() else problem.feasible(c)


@compiled
def _products(
    rows: Rows,
    w: Array,
    c: Array,
    values: Array,
    score_sizes: Array,
    v: Array,
    v_sizes: Array,
) -> None:
    """X @ w and c @ X, and the same sums of absolute values, in one pass."""
    for i in range(len(c)):
        start, score, size, c_i = rows.starts[i], 0.0, 0.0, c[i]
        for k in range(start, rows.starts[i + 1]):
            j = np.uint64(rows.columns[k]) if len(rows.columns) else k - start
            x = rows.values[k]
            score += x * w[j]
            size += abs(x * w[j])
            if c_i:
                v[j] += c_i * x
                v_sizes[j] += abs(c_i * x)
        values[i], score_sizes[i] = score, size
