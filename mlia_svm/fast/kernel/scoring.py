"""The scores of new points, for all the machines that share some support vectors.

Many points fill tiles, one in each lane. A few would leave the lanes empty, so they meet the
support vectors one dot product at a time.
"""

import math
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled import simd, tiles
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.rows import dot, to_dense
from mlia_svm.fast.compiled.simd import broadcast, fma, load, store
from mlia_svm.fast.compiled.threads import in_parallel, thread_count
from mlia_svm.fast.kernel.gram import Gram, TableGram
from mlia_svm.fast.kernel.named import NamedGram, formula_of, side_of

LANES = simd.lanes(np.float64)


class KernelScorer:
    """A call keeps nothing of its points, so threads may share one."""

    def __init__(self, gram: Gram, table: Array, counts: Array, biases: Array) -> None:
        """The rows of `gram` are the support vectors, with `counts` in each class.

        `table` is laid out as `dual_coef_` is: a row for each class that a vector is set against.
        """
        self.gram, self.table = gram, np.array(table, float, order="C")
        self.biases, self.everyone = np.array(biases), np.arange(table.shape[1])
        # A single machine may have one class. Its second is then empty.
        self.starts = np.full(len(table) + 2, table.shape[1], np.uint64)
        self.starts[: len(counts)] = counts.cumsum() - counts
        # The kernel values held for each point. A single machine sums them as they come.
        self.entries = table.shape[1] if len(table) > 1 else 0
        if isinstance(gram, NamedGram):
            self._vectors = gram.a._replace(chosen=self.everyone)
            self._longest = gram.a.squares.max(initial=0)

    def scores(self, X: Matrix) -> Array:
        """A row for each point, and a column for each machine."""
        n, k, count = X.shape[0], len(self.starts) - 1, len(self.everyone)
        if isinstance(self.gram, TableGram):
            return self._by_points(X.take(self.gram.A, axis=1))
        if tuning.are_few(n, math.prod(X.shape), count, k, self.gram.value_ns):
            return self._by_points(self._values_of_few(X))
        gram, points = self.gram.against(X), np.arange(n)
        if k == 2:
            sums = gram.matvec(self.everyone, self.table[0], points)
            return sums[:, None] + self.biases
        blocks = -(-n // LANES)
        K, scores = (
            simd.vectors(height * blocks, np.float64).reshape(height, blocks * LANES)
            for height in (count, len(self.biases))
        )
        gram.write(self.everyone, points, K, self.everyone)
        most = min(blocks, int(tuning.TERM_NS * n * self.table.size / tuning.THREAD_NS))
        parts = min(most, thread_count()) if most > 1 else 1
        job = partial(
            _sum_tiles, self.table, self.starts, self.biases, K, scores, parts
        )
        in_parallel(job, parts)
        return scores[:, :n].T

    @cached_property
    def _transposed(self) -> Array:
        return self.table.T.copy()

    def _by_points(self, K: Array) -> Array:
        k, scores = len(self.starts) - 1, np.empty((len(K), len(self.biases)))
        sums = np.empty((k, k - 1))
        _sum_points(self._transposed, self.starts, self.biases, K, scores, sums)
        return scores

    def _values_of_few(self, X: Matrix) -> Array:
        """A row of kernel values for each point."""
        gram, points = self.gram, np.arange(X.shape[0])
        if isinstance(gram, NamedGram):
            new = side_of(np.ascontiguousarray(to_dense(X)))._replace(chosen=points)
            longest = max(self._longest, *new.squares.tolist())
            formula = formula_of(gram.kernel, longest)[0]
            # The careful formula subtracts points, which must then have one layout.
            if not (formula.careful and sparse.issparse(gram.A)):
                K = np.empty((len(points), len(self.everyone)))
                values = np.zeros((tiles.GROUP + 1, LANES))
                _kernel_rows(formula, new, self._vectors, values, K)
                return K
        return np.ascontiguousarray(gram.against(X).block(self.everyone, points).T)


@compiled
def _kernel_rows(
    formula: tiles.Formula, A: tiles.Side, B: tiles.Side, values: Array, K: Array
) -> None:
    """K[A, B], where A is dense. B's points take the lanes, and need not be laid out."""
    for start in range(0, len(B.chosen), LANES):
        tile = B.chosen[start : start + LANES]
        for j, point in enumerate(tile):
            values[tiles.GROUP, j] = B.squares[point]
        for first in range(0, len(A.chosen), tiles.GROUP):
            group = A.chosen[first : first + tiles.GROUP]
            for k, i in enumerate(group):
                x = A.rows.values[A.rows.starts[i] :]
                for j, point in enumerate(tile):
                    values[k, j] = dot(B.rows, point, x)
            tiles.apply_formula(formula, A, group, B, tile, values)
            for k, i in enumerate(group):
                row = K[i, start:]
                for j in range(len(tile)):
                    row[j] = values[k, j]


@compiled
def _sum_points(
    transposed: Array,
    starts: Array,
    biases: Array,
    K: Array,
    scores: Array,
    sums: Array,
) -> None:
    """`K` and `scores` have a row for each point. `sums` is room for a row for each class."""
    for point in range(len(K)):
        for i in range(len(sums)):
            own = sums[i]
            for j in range(len(own)):
                own[j] = 0.0
            for vector in range(starts[i], starts[i + 1]):
                value, coefficients = K[point, vector], transposed[vector]
                for j in range(len(own)):
                    own[j] += value * coefficients[j]
        pair = 0
        for i in range(len(sums)):
            for j in range(i + 1, len(sums)):
                scores[point, pair] = sums[i, j - 1] + sums[j, i] + biases[pair]
                pair += 1


@compiled
def _sum_tiles(
    table: Array,
    starts: Array,
    biases: Array,
    K: Array,
    scores: Array,
    parts: int,
    part: int,
) -> None:
    """`K` and `scores` have a column for each point. Do one in every `parts` tiles."""
    for at in range(part * LANES, K.shape[1], parts * LANES):
        pair = 0
        for i in range(len(table)):
            for j in range(i + 1, len(table) + 1):
                sums = broadcast(biases[pair], K)
                for own, row in (i, j - 1), (j, i):
                    coefficients = table[row]
                    for vector in range(starts[own], starts[own + 1]):
                        weight = broadcast(coefficients[vector], K)
                        sums = fma(weight, load(K, vector, at), sums)
                store(scores, pair, at, sums)
                pair += 1
