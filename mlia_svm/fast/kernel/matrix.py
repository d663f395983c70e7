"""The kernel matrix of a data set, as a solver sees it."""

from functools import cached_property
from typing import Any

import numpy as np

from mlia_svm.core.certificate import Scores, certified
from mlia_svm.core.checks import Array, Matrix
from mlia_svm.core.qp import DualProblem, DualSolution, merged
from mlia_svm.core.rounding import linear_rounding, sum_nearest
from mlia_svm.core.stacks import median
from mlia_svm.fast.compiled.rows import column_sums
from mlia_svm.fast.compiled.threads import threads_from_blas
from mlia_svm.fast.kernel.cache import RowCache
from mlia_svm.fast.kernel.frame import Frame
from mlia_svm.fast.kernel.gram import Gram
from mlia_svm.fast.kernel.held import HeldGram
from mlia_svm.fast.kernel.named import LinearGram, gram_of
from mlia_svm.fast.kernel.rank import rank_of_a_sample
from mlia_svm.fast.kernel.single import SingleGram


class KernelMatrix:
    """K of all rows of X, computed as needed. One serves any number of problems on those rows.

    `C` is the largest bound, over the problem's unit; it decides when a polynomial kernel's values
    are too large to use as they are. `balanced` promises that every problem has sum(c) = 0, so
    that the origin may be moved.
    """

    def __init__(
        self,
        kernel: Any,
        X: Matrix,
        cache_mb: float = 200,
        C: float = 1.0,
        balanced: bool = True,
    ) -> None:
        self.frame, self.X = Frame.fitted(kernel, X, C, balanced)
        self.cache_mb = min(float(cache_mb), 1e9)  # so no count of bytes overflows
        self._computed = gram_of(self.frame.kernel, self.X)
        self._use(self._computed)
        self.is_linear = isinstance(self.gram, LinearGram)
        self._last_subset = np.arange(self.X.shape[0]), self.X

    def hold(self) -> Array:
        """Compute all of K, once, and read from that `table` from now on."""
        if self.table is None:
            self._use(HeldGram.of(self.gram))
        assert self.table is not None
        return self.table

    def _use(self, gram: Gram) -> None:
        self.gram, self.value_ns, self.table = gram, gram.value_ns, gram.table
        self.block, self.matvec = gram.block, gram.matvec
        self._cache: RowCache | None = None

    @cached_property
    def single(self) -> SingleGram | None:
        """K in float32, where that can hold it."""
        return SingleGram.of(self._computed)

    def cache(self, gram: Gram) -> RowCache:
        """For `gram` or `single`. One gives way to the other, so they share `cache_mb`."""
        if self._cache is None or self._cache.gram is not gram:
            self._cache = RowCache(gram, self.X.shape[0], self.cache_mb)
        return self._cache

    def scores(self, points: Array, c: Array, wanted: Array) -> Array:
        """K @ c for each problem of a stack. It is 0 where it is not wanted."""
        found = np.zeros(c.shape)
        for p in np.flatnonzero(c.any(axis=1) & wanted.any(axis=1)):
            terms = merged(points[p, c[p] != 0], c[p, c[p] != 0])
            found[p, wanted[p]] = self.matvec(*terms, points[p, wanted[p]])
        return found

    def features(self, rows: Array) -> Matrix:
        """These rows of X, in the frame."""
        if not np.array_equal(rows, self._last_subset[0]):
            self._last_subset = rows, self.X[rows]
        return self._last_subset[1]

    @cached_property
    def typical_diagonal(self) -> float:
        """A usual K_ii. With the linear kernel, the part of it that the smallest feature gives."""
        n = self.X.shape[0]
        if self.is_linear:
            squares = column_sums(self.X)[1] / n
            return float(squares[squares > 0].min()) if squares.any() else 1.0
        sample = np.arange(0, n, 1 + n // 32)
        sizes = np.abs(self.block(sample, sample).diagonal())
        return float(median(sizes, sizes > 0)) if sizes.any() else 1.0

    @cached_property
    def low_rank(self) -> int | None:
        """The rank of a sample, if that is well below its size."""
        with threads_from_blas():  # they would go on spinning after so small a job
            return rank_of_a_sample(self.gram, self.X.shape[0])

    def intercept(
        self, problem: DualProblem, c: Array, b: Any, w: Array | None = None
    ) -> Any:
        """From a b in the frame to the one for the points as they were given."""
        if not self.frame.is_moved:
            return b
        if w is not None:
            return b - self.frame.shift_of_weights(w)
        rows, coefficients = problem.coefficients(c)
        return b - self.frame.bias_shift(self.X[rows], coefficients)

    def certified(
        self,
        problem: DualProblem,
        c: Array,
        b: Array,
        tol: float,
        values: Array | None = None,
        w: Array | None = None,
    ) -> DualSolution:
        """Judge an answer by the scores that prediction will compute.

        `values` is K @ c, if that is freshly at hand. `w` is for a linear model whose weights were
        found by themselves, since the sum that gives them from c may be all noise.
        """
        if self.is_linear:
            X, net = self.features(problem.rows), np.bincount(problem.places, c)
            w = net @ X if w is None else w
            if problem.is_homogeneous and not sum_nearest(X, net, 0 * w).any():
                w = 0 * w  # the optimum, since t is 0
            found = (X @ w)[problem.places], w, sum_nearest(X, net, w)
            scores = Scores.of_weights(*found, linear_rounding(X, w)[problem.places])
            return certified(problem, c, b, scores, tol, w)
        terms = *problem.coefficients(c), problem.rows
        values = self.matvec(*terms)[problem.places] if values is None else values
        unit = problem.unit_at(c, problem.t - values - problem.biases(b), b)
        rounding = self.gram.rounding(*terms, negligible=unit * tol / 1000)
        rounding = rounding[problem.places] if np.ndim(rounding) else rounding
        return certified(problem, c, b, Scores.of_kernel(c, values, rounding), tol)
