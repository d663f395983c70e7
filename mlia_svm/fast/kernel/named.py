"""The Gram matrices of the four kernels that have a formula in the dot product."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from mlia_svm.core import RBF, Linear, Polynomial, Precomputed, Sigmoid
from mlia_svm.core.checks import Array, Matrix
from mlia_svm.core.pieces import pieces
from mlia_svm.core.polynomial import OVERFLOW
from mlia_svm.core.rounding import EPSILON
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled import simd, tiles
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.rows import (
    Rows,
    add,
    as_rows,
    dot,
    squared_lengths,
    to_csr,
    to_dense,
)
from mlia_svm.fast.compiled.threads import in_parallel, thread_count
from mlia_svm.fast.kernel.gram import Gram
from mlia_svm.fast.kernel.held import HeldGram

NAMED = Linear, Polynomial, RBF, Sigmoid  # in the order of their kinds in `tiles`
NOBODY = np.empty(0, int)


class NamedGram(Gram):
    def __init__(
        self, kernel: Any, A: Matrix, B: Matrix, a: tiles.Side | None = None
    ) -> None:
        super().__init__(kernel, A, B)
        self.a = a or side_of(A)
        self.b = self.a if B is A else side_of(B)
        longest = max(side.squares.max(initial=0) for side in (self.a, self.b))
        self.formula, self.largest, self.precision = formula_of(kernel, longest)
        self._scratch: dict[int, tiles.Scratch] = {}
        self._per_row = len(self.a.rows.values) / max(1, A.shape[0])
        self.value_ns = tuning.tile_value_ns(self._per_row, self.formula.careful)

    def against(self, B: Matrix) -> Gram:
        B = to_csr(B) if sparse.issparse(self.A) else to_dense(B)
        return type(self)(self.kernel, self.A, B, self.a)

    def block(self, rows: Array, columns: Array) -> Array:
        K = np.empty((len(rows), len(columns)), self.dtype)
        self.write(rows, columns, K, np.arange(len(rows)))
        return K

    def write(self, rows: Array, columns: Array, table: Array, slots: Array) -> None:
        mirrored = rows is columns and self.value_ns > tuning.MIRROR_FROM_NS
        self._tiles(rows, columns, np.empty(0), table, slots, mirrored)

    def matvec(self, rows: Array, weights: Array, columns: Array) -> Array:
        table = np.empty((0, 0), self.dtype)
        return self._tiles(rows, columns, weights, table, NOBODY, rows is columns)

    def _tiles(
        self,
        rows: Array,
        columns: Array,
        weights: Array,
        table: Array,
        slots: Array,
        mirrored: bool,
    ) -> Array:
        """It fills the table's slots, and returns weights @ K."""
        mirrored = mirrored and self.A is self.B
        count = len(rows) * len(columns) // (1 + mirrored)
        self.count(count)
        lanes, most = (
            simd.lanes(self.dtype),
            int(self.value_ns * count / tuning.THREAD_NS),
        )
        parts = -(-len(columns) // lanes)
        threads = min(most, parts, thread_count()) if min(most, parts) > 1 else 1
        # Mirror images add to other parts' columns, so each part needs sums of its own.
        if overlap := mirrored and len(weights) > 0:
            parts = max(1, min(most, tuning.MIRRORED_PARTS))
        sums = np.zeros((parts if overlap else 1, len(columns) + lanes))
        weights = weights.astype(self.dtype)
        height = tuning.rows_at_once(self._per_row, self.value_ns * len(columns))
        for down in pieces(len(rows), height):
            at, own = (down.start, slice(down.start, None)) if mirrored else (0, down)
            a = self.a._replace(chosen=rows[down])
            b = self.b._replace(chosen=columns[at:])
            target = tiles.Target(weights[own], sums, slots[own], table, at, mirrored)
            job = partial(self._take_tiles, a, b, target, np.zeros(1, int), parts)
            in_parallel(job, threads)
        return np.asarray(sums.sum(axis=0)[: len(columns)])

    def _take_tiles(
        self,
        a: tiles.Side,
        b: tiles.Side,
        target: tiles.Target,
        taken: Array,
        parts: int,
        thread: int,
    ) -> None:
        if thread not in self._scratch:
            self._scratch[thread] = scratch_for(self.B, self.dtype)
        tiles.tiles(self.formula, a, b, target, self._scratch[thread], taken, parts)


class LinearGram(NamedGram):
    cache_from_ns = tuning.LINEAR_CACHE_FROM_NS

    def matvec(self, rows: Array, weights: Array, columns: Array) -> Array:
        """By way of w, which costs one pass over the data however many rows there are."""
        w, scores = np.zeros(self.A.shape[1]), np.empty(len(columns))
        _by_way_of_w(self.a.rows, rows, weights, w, self.b.rows, columns, scores)
        return scores


@compiled
def _by_way_of_w(
    A: Rows,
    rows: Array,
    weights: Array,
    w: Array,
    B: Rows,
    columns: Array,
    scores: Array,
) -> None:
    for k, i in enumerate(rows):
        add(A, i, weights[k], w)
    for k, j in enumerate(columns):
        scores[k] = dot(B, j, w)


def is_named(kernel: Any) -> bool:
    return type(kernel) in NAMED


def gram_of(kernel: Any, X: Matrix) -> Gram:
    """The Gram matrix of X with itself."""
    if isinstance(kernel, Precomputed):
        return HeldGram.precomputed(kernel, X)
    if not is_named(kernel):
        return Gram(kernel, X, X)
    return (LinearGram if isinstance(kernel, Linear) else NamedGram)(kernel, X, X)


def formula_of(kernel: Any, longest: float) -> tuple[tiles.Formula, float, float]:
    """With the largest size of a value, and its relative error."""
    gamma, coef0 = (float(getattr(kernel, name, 0)) for name in ("gamma", "coef0"))
    kind, degree, largest = (
        NAMED.index(type(kernel)),
        int(getattr(kernel, "degree", 1)),
        1.0,
    )
    if kind == tiles.POLYNOMIAL:
        with np.errstate(over="ignore"):
            largest = float(np.float64(gamma * longest + abs(coef0)) ** degree)
    if not (longest < OVERFLOW and largest < OVERFLOW):
        raise ValueError(f"the kernel {kernel!r} overflows; scale the features")
    careful = bool(kind == tiles.RBF and gamma * longest > tuning.CAREFUL_RBF_FROM)
    cancelled = 2 * gamma * longest if kind == tiles.RBF and not careful else 0
    formula = tiles.Formula(kind, gamma, coef0, degree, careful)
    return formula, largest, EPSILON * (degree + cancelled)


def side_of(X: Matrix) -> tiles.Side:
    rows = as_rows(X)
    return tiles.Side(rows, squared_lengths(rows), NOBODY)


def scratch_for(X: Matrix, dtype: Any) -> tiles.Scratch:
    """Room for any tile of X's points."""
    d = lines = X.shape[1]
    if sparse.issparse(X) and d > 1000:
        lines = min(d, np.sort(np.diff(X.indptr))[-simd.lanes(dtype) :].sum())
    values = simd.vectors(tiles.GROUP + 1, dtype)
    return tiles.Scratch(simd.vectors(lines + 1, dtype), np.zeros(d, np.uint32), values)
