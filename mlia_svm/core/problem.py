"""A training problem: points, a kernel and a dual, checked once."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse

from mlia_svm.core.centring import origin_of
from mlia_svm.core.checks import (
    Array,
    Values,
    column_names,
    finite_array,
    finite_matrix,
    positive_number,
)
from mlia_svm.core.dual_checks import checked_dual
from mlia_svm.core.formulations import c_svc
from mlia_svm.core.kernels import RBF, Kernel, Linear, Precomputed
from mlia_svm.core.pieces import row_blocks
from mlia_svm.core.polynomial import Expansion
from mlia_svm.core.qp import DualProblem
from mlia_svm.core.rbf_blocks import rbf_blocks, suits_products

MAX_GRAM_POINTS = 16_384  # 2 GiB of float64
# Of the largest value. Distances in float32, or values saved with three digits, leave this much.
ASYMMETRY = 2e-3


@dataclass(frozen=True, eq=False, init=False)
class GeneralProblem:
    """Any machine of the family: `GeneralProblem(X, epsilon_svr(z, C, epsilon), kernel)`.

    X has one row per point. The kernel is any function of two arrays of points; with
    `Precomputed()`, X is the Gram matrix itself.
    """

    X: Array
    dual: DualProblem
    y: Array  # the sign of each variable
    C: Values  # the upper bound of each multiplier
    kernel: Kernel | Precomputed
    columns: tuple[Any, ...] | None  # the names of the features, if X had any

    def __init__(
        self, X: ArrayLike, dual: DualProblem, kernel: Kernel | Precomputed = Linear()
    ) -> None:
        points = checked_points(X)
        dual = checked_dual(dual, len(points))
        self._fill(points, kernel, column_names(X), dual=dual, y=dual.y, C=dual.C)

    def _fill(self, X: Array, kernel: Any, columns: Any, **others: Any) -> None:
        check_kernel(kernel, X)
        vars(self).update(X=X, kernel=kernel, columns=columns, **others)

    def __repr__(self) -> str:
        return (
            f"GeneralProblem({self.n} points, {len(self.dual)} variables, "
            f"kernel={self.kernel!r})"
        )

    @property
    def n(self) -> int:
        """The number of points. A regression has two variables for each."""
        return len(self.X)

    @property
    def is_regression(self) -> bool:
        return self.dual.is_regression

    @cached_property
    def is_classification(self) -> bool:
        """Whether it is `c_svc`, with any weights: each row should reach its label."""
        dual = self.dual
        return bool(
            np.array_equal(dual.points, np.arange(self.n))
            and np.array_equal(dual.t, dual.y)
            and np.ptp(dual.y)
            and dual.totals.tolist() == [0]
        )

    @cached_property
    def start(self) -> Array:
        """The multipliers from which every run starts: 0, unless a group has a sum to fill."""
        return finite_array("start", np.abs(self.dual.feasible()))

    @property
    def relative_C(self) -> float:
        """The largest bound, over the unit of a residual where that is known beforehand."""
        unit = self.dual.unit
        return float(self.dual.C.max() / (1 if callable(unit) else unit))

    @cached_property
    def origin(self) -> Values:
        return origin_of(self.X, self.kernel, self.dual.is_balanced)

    @cached_property
    def expansion(self) -> Expansion | None:
        """For a polynomial kernel whose values are too large to work with as they are."""
        return Expansion.of(self.kernel, self.X, self.relative_C, self.dual.is_balanced)

    @cached_property
    def expanded(self) -> "GeneralProblem":
        """A problem with the same dual, posed through the expansion if there is one."""
        if not (expansion := self.expansion):
            return self
        return GeneralProblem(expansion.points(self.X), self.dual, expansion.kernel)

    def gram(self) -> Array:
        """The n x n matrix of all kernel values."""
        if isinstance(self.kernel, Precomputed):
            return self.X
        if self.n > MAX_GRAM_POINTS:
            raise ValueError(
                f"the Gram matrix of {self.n:,} points needs {8 * self.n**2 / 2**30:.1f} GiB of "
                f"memory; the limit is {MAX_GRAM_POINTS:,} points. Use method='second_order', "
                "which does not need it"
            )
        K = np.empty((self.n, self.n))
        for rows, block in self.kernel_blocks(self.X, np.arange(self.n)):
            K[rows] = block
        check_gram(K)
        return K

    def points_and_kernel(self) -> tuple[Array, Kernel]:
        """What a solver needs to compute kernel values piecemeal.

        With a precomputed kernel, a "point" is just its row number.
        """
        if isinstance(self.kernel, Precomputed):
            return np.arange(self.n)[:, None], self._look_up
        sample = self.X[:: 1 + self.n // 32]
        check_gram(evaluate(self.kernel, sample, sample))
        return self.X, self.kernel

    def _look_up(self, A: Array, B: Array) -> Array:
        return self.X[A.astype(int), B.astype(int).T]

    def kernel_blocks(self, X: Array, columns: Array) -> Iterator[tuple[slice, Array]]:
        """Kernel values of X with the training points `columns`, some rows of X at a time."""
        training = self.X if isinstance(self.kernel, Precomputed) else self.X[columns]
        for rows in row_blocks(len(X), len(columns)):
            if isinstance(self.kernel, Precomputed):
                yield rows, X[rows, columns]
            else:
                yield rows, evaluate(self.kernel, X[rows], training)

    def score_blocks(self, X: Array, support: Array) -> Iterator[tuple[slice, Array]]:
        """`kernel_blocks`, to be summed into scores. Equal points need not give equal bits."""
        if type(self.kernel) is RBF and suits_products(len(support), X.shape[1]):
            return rbf_blocks(self.kernel, X, self.X[support])
        return self.kernel_blocks(X, support)


class Problem(GeneralProblem):
    """A two-class soft-margin SVM to be trained.

    X has one row per point, y holds -1 and +1, and C > 0 is the regularisation parameter.
    The kernel is any function of two arrays of points; with `Precomputed()`, X is the Gram
    matrix itself.
    """

    C: float

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        C: float = 1.0,
        kernel: Kernel | Precomputed = Linear(),
    ) -> None:
        points = checked_points(X)
        y, C = training_labels(y, len(points)), positive_number("C", C)
        self._fill(points, kernel, column_names(X), dual=c_svc(y, C), y=y, C=C)

    def __repr__(self) -> str:
        return f"Problem({self.n} points, C={self.C:g}, kernel={self.kernel!r})"


def as_classification(problem: GeneralProblem, who: str) -> Problem:
    """The same problem with one C, for a solver that knows no other kind."""
    if isinstance(problem, Problem):
        return problem
    cure = (
        "Choose 'second_order', 'incas' or the default solver, which take any problem"
    )
    if not problem.is_classification:
        raise ValueError(
            f"{who} solves only classification with C, not regression or the nu and "
            f"one-class forms. {cure}"
        )
    if np.ptp(problem.C):
        raise ValueError(
            f"{who} has one C for all points, so it cannot take unequal weights. {cure}"
        )
    return Problem(problem.X, problem.y, problem.C[0], problem.kernel)


def evaluate(kernel: Kernel, A: Array, B: Array) -> Array:
    """kernel(A, B), refusing a wrong shape or an overflow."""
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            values: Any = kernel(A, B)
            block = np.asarray(
                values.toarray() if issparse(values) else values, np.float64
            )
    except (TypeError, ValueError) as error:
        error.add_note(
            "A kernel takes two 2-D arrays of points and returns a value for each pair."
        )
        raise
    if block.shape != (A.shape[0], B.shape[0]):
        raise ValueError(
            f"kernel(A, B) must return one value for each row of A and row of B, shape "
            f"{(A.shape[0], B.shape[0])}, but returned shape {block.shape}"
        )
    if not np.isfinite(block).all():
        raise ValueError(
            f"the kernel {kernel!r} overflows or gives NaN; scale the features, and fill in any "
            "missing values"
        )
    return block


def check_problem(problem: object, kind: type[GeneralProblem] = Problem) -> None:
    if not isinstance(problem, kind):
        other = " or a GeneralProblem(X, dual)" * (kind is GeneralProblem)
        raise ValueError(
            f"expected a Problem(X, y){other}, got {type(problem).__name__}"
        )


def checked_points(X: ArrayLike) -> Array:
    """Points to train on: a finite matrix with rows and columns."""
    points = finite_matrix("X", X)
    if points.size == 0:
        raise ValueError(
            f"X is empty (shape {points.shape}); it needs rows and columns"
        )
    return points


def checked_labels(y: ArrayLike, n: int) -> Array:
    advice = "convert with np.where(y == positive_label, 1, -1)"
    labels = np.asarray(y)
    if labels.shape != (n,):
        raise ValueError(
            f"y must have shape ({n},), one label per row of X, not {labels.shape}"
        )
    found = list(dict.fromkeys(labels.tolist()))
    if any(isinstance(label, str | bytes | bool) for label in found):
        raise ValueError(f"labels must be -1 and +1, but y holds {found[:5]}; {advice}")
    labels = finite_array("y", y)
    if not np.isin(labels, (-1, 1)).all():
        raise ValueError(f"labels must be -1 and +1, but y holds {found[:5]}; {advice}")
    return labels


def training_labels(y: ArrayLike, n: int) -> Array:
    labels = checked_labels(y, n)
    if (labels == labels[0]).all():
        raise ValueError(
            f"y holds only one class ({labels[0]:+.0f}); training needs -1 and +1"
        )
    return labels


def check_kernel(kernel: object, X: Array) -> None:
    if isinstance(kernel, Precomputed):
        check_square(X)
        check_gram(X)
    elif isinstance(kernel, type) or not callable(kernel):
        raise ValueError(
            "kernel must be Linear(), Polynomial(...), RBF(...), Sigmoid(...), Precomputed() "
            f"or a function of two arrays of points, got {kernel!r}"
        )


def check_square(K: Array) -> None:
    if K.shape != (len(K), len(K)):
        raise ValueError(
            f"a precomputed Gram matrix must have shape {(len(K), len(K))}, not {K.shape}"
        )


def check_gram(K: Array) -> None:
    if not K.diagonal().any() and K.min() >= 0 and K.max() > 0:
        raise ValueError(
            "these kernel values look like distances: each point has 0 with itself. A kernel "
            "measures likeness; try exp(-gamma * distance**2)"
        )
    allowed = ASYMMETRY * max(K.max(), -K.min())
    for top, left in combinations_with_replacement(range(0, len(K), 128), 2):
        # Blocks of this size fit the processor's cache.
        rows, columns = slice(top, top + 128), slice(left, left + 128)
        difference = np.abs(K[rows, columns] - K[columns, rows].T)
        if difference.max() > allowed:
            i, j = np.unravel_index(difference.argmax(), difference.shape)
            raise ValueError(
                f"a kernel must be symmetric, but for one pair of points it is "
                f"{K[top + i, left + j]:g} one way and {K[left + j, top + i]:g} the other"
            )
