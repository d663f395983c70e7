"""The Gram matrix in float32, which is twice as fast and half the size. It guides the search.

No certificate rests on a float32 score, except for the proof that a point is beyond its margin.
"""

import math

import numpy as np

from mlia_svm.core.checks import Array, Values
from mlia_svm.core.qp import DualProblem
from mlia_svm.fast.compiled import tiles
from mlia_svm.fast.kernel.cache import RowCache
from mlia_svm.fast.kernel.gram import Gram
from mlia_svm.fast.kernel.named import NamedGram

ROUNDOFF = 2.0**-24  # the largest relative error of one operation in float32


class SingleGram(NamedGram):
    dtype = np.float32

    def __init__(self, exact: NamedGram) -> None:
        vars(self).update(vars(exact), _scratch={}, count=exact.count)
        formula, (rows, squares, nobody) = exact.formula, exact.a
        # With gamma taken into the points, their sizes are far from float32's limits.
        values = np.empty(len(rows.values), np.float32)
        np.multiply(rows.values, math.sqrt(formula.gamma), out=values)
        rows, squares = rows._replace(values=values), formula.gamma * squares
        self.a = self.b = tiles.Side(rows, squares, nobody)
        self.formula = formula._replace(gamma=1.0)
        self.value_ns = exact.value_ns / 2
        self.cache_from_ns = exact.cache_from_ns / 2  # it is read twice as fast, too
        # The usual error of a value. The errors of many add up like a random walk.
        self.noise = float(self._error(squares.mean(), roundings=2, more=4))

    @classmethod
    def of(cls, gram: Gram) -> "SingleGram | None":
        """None where float32 would gain nothing, or cannot hold the values."""
        if type(gram) is not NamedGram or gram.formula.careful:
            return None
        reach = gram.formula.gamma * gram.a.squares.max()
        is_in_range = 1e-10 < gram.largest < 1e10 and 0 < reach < 1e10
        return cls(gram) if is_in_range else None

    def matvec(self, rows: Array, weights: Array, columns: Array) -> Array:
        size = np.abs(weights).max(initial=1e-300)
        return np.asarray(size * super().matvec(rows, weights / size, columns))

    def worst_errors(self, rows: Array, weights: Array, columns: Array) -> Array:
        """A bound on the error of `matvec`, were every rounding to go the same way."""
        (_, is_sparse, starts), squares = self.a.rows, self.a.squares
        terms = np.diff(starts.view(np.int64))[columns]
        if not len(is_sparse):
            terms = np.minimum(terms, tiles.STRETCH + 1 + terms // tiles.STRETCH)
        square = (squares[rows].max(initial=0) + squares[columns]) / 2
        errors = self._error(square, terms + 6, more=20 + tiles.GROUP)
        return np.asarray(np.abs(weights).sum() * errors)

    def _error(self, square: Values, roundings: Values, more: int) -> Values:
        """Of a value, for points of this mean squared length.

        So many `roundings` come before the kernel's function, and `more` in it and after it.
        """
        kind, _, coef0, degree, _ = self.formula
        reach = square + abs(coef0)
        if kind == tiles.POLYNOMIAL:
            return ROUNDOFF * reach**degree * (degree * roundings + more)
        return ROUNDOFF * (2 * reach * roundings + more)


def screened_scores(
    exact: Gram, cache: RowCache, problem: DualProblem, c: Array, b_i: Array
) -> Array:
    """K @ c at `problem.rows`, in float64 wherever that could matter. The cache is in float32.

    A point with c = 0 that is beyond its margin by more than float32's worst error adds exactly
    nothing to the gap, to the KKT violation and to the choice of b. It keeps its float32 score.
    `b_i` is only a guess at which points those are.
    """
    (support, weights), rows = problem.coefficients(c), problem.rows
    assert isinstance(cache.gram, SingleGram)
    errors = cache.gram.worst_errors(support, weights, rows)[problem.places]

    def near(b_i: Array) -> Array:
        m, M = problem.bias_intervals(c, b_i)
        least, most = problem.biases(np.minimum(m, M)), problem.biases(np.maximum(m, M))
        beyond = np.where(problem.high > 0, least - b_i, b_i - most)
        is_near = np.zeros(len(rows), bool)
        is_near[problem.places[(beyond <= 2 * errors) | (c != 0)]] = True
        return is_near

    is_wanted, is_exact = near(b_i), np.zeros(len(rows), bool)
    scores = cache.matvec(support, weights, np.flatnonzero(~is_wanted))
    places = rows.searchsorted(support)
    scores[places], is_exact[places] = exact.matvec(support, weights, support), True
    places = np.flatnonzero(is_wanted & ~is_exact)
    while True:
        scores[places], is_exact[places] = (
            exact.matvec(support, weights, rows[places]),
            True,
        )
        places = np.flatnonzero(near(problem.t - scores[problem.places]) & ~is_exact)
        if not len(places):
            return scores
