"""The Gram matrix between two sets of points, computed in pieces and never held whole."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from mlia_svm.core import RBF, Linear, Polynomial, Precomputed, Sigmoid
from mlia_svm.core.checks import Array, Matrix, Values
from mlia_svm.core.pieces import BLOCK_ENTRIES, pieces, row_blocks
from mlia_svm.core.polynomial import OVERFLOW
from mlia_svm.core.problem import evaluate
from mlia_svm.core.rounding import EPSILON, kernel_rounding, sum_rounding
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled import tiles
from mlia_svm.fast.compiled.rows import (
    as_rows,
    squared_lengths,
    to_csr,
    to_dense,
)
from mlia_svm.fast.compiled.simd import WIDTH
from mlia_svm.fast.compiled.threads import in_parallel, thread_count

NAMED = Linear, Polynomial, RBF, Sigmoid  # in the order of their kinds in `tiles`
NO_WEIGHTS = np.empty(0)


class Gram:
    """K[i, j] pairs point i of A with point j of B. This one calls the kernel as a function."""

    value_ns = tuning.CALLED_VALUE_NS
    cache_from_ns = tuning.CACHE_FROM_NS

    def __init__(self, kernel: Any, A: Matrix, B: Matrix) -> None:
        self.kernel, self.A, self.B, self.evaluations = kernel, A, B, 0
        self.largest = 0.0  # no value computed so far is larger in size

    def against(self, B: Matrix) -> "Gram":
        """The same rows, with new points as the columns."""
        return type(self)(self.kernel, self.A, B)

    def block(self, rows: Array, columns: Array) -> Array:
        self.evaluations += len(rows) * len(columns)
        return np.require(self._block(rows, columns), np.float64, ["C", "W"])

    def matvec(self, rows: Array, weights: Array, columns: Array) -> Array:
        """weights @ K[rows, columns], where `weights` is one vector or several."""
        total = np.zeros((*weights.shape[:-1], len(columns)))
        for down, across in block_slices(len(rows), len(columns)):
            K = self.block(rows[down], columns[across])
            total[..., across] += weights[..., down] @ K
        return total

    def rounding(
        self, rows: Array, c: Array, columns: Array, negligible: float
    ) -> Values:
        """The error of `matvec`, once computed. A negligible bound is not sharpened."""
        magnitude = np.abs(c).sum() * self.largest
        bound = sum_rounding(magnitude, len(rows)) + 2 * self.precision * magnitude
        if bound <= negligible or not len(rows):
            return bound
        parts = row_blocks(len(columns), len(rows))
        blocks = (self.block(rows, columns[some]).T for some in parts)
        return np.concatenate([kernel_rounding(K, c, self.precision) for K in blocks])

    @cached_property
    def precision(self) -> float:
        """A value's relative error. In float32, a value depends on the block that it is in."""
        sample = np.arange(0, self.B.shape[0], 1 + self.B.shape[0] // 32)
        together, alone = self._block(sample, sample), self._block(sample, sample[:1])
        scale = max(np.abs(alone).max(), 1e-300)
        return float(np.abs(together[:, :1] - alone).max() / scale)

    def _block(self, rows: Array, columns: Array) -> Array:
        K = self._values(rows, columns)
        self.largest = max(self.largest, K.max(initial=0), -K.min(initial=0))
        return K.T

    def _values(self, rows: Array, columns: Array) -> Array:
        """The transpose, since a kernel takes the points to be scored first."""
        return evaluate(self.kernel, self.B[columns], self.A[rows])


class TableGram(Gram):
    """B holds the kernel values. A lists the columns meant, or is None if the rows will do."""

    value_ns = tuning.TABLE_VALUE_NS

    def _values(self, rows: Array, columns: Array) -> Array:
        if self.A is None:
            return self.B[np.ix_(rows, columns)].T
        return self.B[np.ix_(columns, self.A[rows])]


class NamedGram(Gram):
    """The four kernels that have a formula in the dot product."""

    def __init__(
        self,
        kernel: Any,
        A: Matrix,
        B: Matrix,
        a: tiles.Side | None = None,
    ) -> None:
        super().__init__(kernel, A, B)
        self._a = a or _side(A)
        self._b = self._a if B is A else _side(B)
        longest = max(side.squares.max(initial=0) for side in (self._a, self._b))
        self._formula, self.largest, self.precision = _formula(kernel, longest)
        self._blas = not sparse.issparse(A) and A.shape[1] >= tuning.BLAS_FROM_FEATURES
        self._scratch: dict[int, tiles.Scratch] = {}
        per_row = len(self._a.rows.values) / max(1, A.shape[0])
        slow = self._formula.careful or self._formula.kind == tiles.SIGMOID
        self.value_ns = tuning.tile_value_ns(per_row, slow)

    def against(self, B: Matrix) -> Gram:
        B = to_csr(B) if sparse.issparse(self.A) else to_dense(B)
        return type(self)(self.kernel, self.A, B, self._a)

    def matvec(self, rows: Array, weights: Array, columns: Array) -> Array:
        if self._blas or weights.ndim == 2:
            return super().matvec(rows, weights, columns)
        self.evaluations += len(rows) * len(columns)
        total = np.zeros(len(columns))
        for down in pieces(
            len(rows), int(tuning.CALL_NS / self.value_ns / len(columns)) + 64
        ):
            total += self._tiles(rows[down], columns, weights[down])[0]
        return total

    def _block(self, rows: Array, columns: Array) -> Array:
        if not self._blas:
            return self._tiles(rows, columns, NO_WEIGHTS)
        K = np.empty((len(rows), len(columns)))
        A = self.A[rows]
        for across in pieces(len(columns), BLOCK_ENTRIES // A.shape[1] + 1):
            np.matmul(A, _take(self.B, columns[across]).T, out=K[:, across])
        return self._tiles(rows, columns, NO_WEIGHTS, dots=K)

    def _tiles(
        self, rows: Array, columns: Array, weights: Array, dots: Array | None = None
    ) -> Array:
        given = dots is not None
        out = (
            np.empty((1 if len(weights) else len(rows), len(columns)))
            if dots is None
            else dots
        )
        parts = int(self.value_ns * len(rows) * len(columns) / tuning.THREAD_NS)
        parts = min(parts, thread_count()) if parts > 1 and not given else 1
        size = WIDTH * -(-len(columns) // (parts * WIDTH))
        a = self._a._replace(chosen=rows)

        def job(part: int) -> None:
            at = part * size
            b = self._b._replace(chosen=columns[at : at + size])
            tiles.tiles(
                self._formula, a, b, weights, self._scratch_of(part), out, at, given
            )

        in_parallel(job, parts)
        return out

    def _scratch_of(self, part: int) -> tiles.Scratch:
        if part not in self._scratch:
            d = lines = self.A.shape[1]
            if sparse.issparse(self.B):
                lines = min(d, np.sort(np.diff(self.B.indptr))[-WIDTH:].sum())
            self._scratch[part] = tiles.Scratch(
                _aligned(lines + 1), np.zeros(d, np.uint32), _aligned(tiles.GROUP + 1)
            )
        return self._scratch[part]


class LinearGram(NamedGram):
    cache_from_ns = tuning.LINEAR_CACHE_FROM_NS

    def matvec(self, rows: Array, weights: Array, columns: Array) -> Array:
        """By way of w, which costs one pass over the data however many rows there are."""
        w = weights @ self.A[rows]
        if 4 * len(columns) < self.B.shape[0]:
            return (self.B[columns] @ w.T).T
        return (self.B @ w.T)[columns].T


def is_named(kernel: Any) -> bool:
    return type(kernel) in NAMED


def gram_of(kernel: Any, X: Matrix) -> Gram:
    """The Gram matrix of X with itself."""
    if isinstance(kernel, Precomputed):
        return TableGram(kernel, None, _with_columns_as_rows(X))
    if not is_named(kernel):
        return Gram(kernel, X, X)
    return (LinearGram if isinstance(kernel, Linear) else NamedGram)(kernel, X, X)


def _with_columns_as_rows(K: Array) -> Array:
    """Scores use a support vector's column. Its row is quicker to read, and usually the same."""
    probe = np.random.default_rng(0).normal(size=len(K))
    by_rows = probe @ K
    symmetric = np.abs(K @ probe - by_rows).max() <= 1e-14 * np.abs(by_rows).max()
    return K if symmetric else K.T.copy()


def block_slices(rows: int, columns: int) -> Iterator[tuple[slice, slice]]:
    """Blocks that cover a matrix of this shape, each small enough to hold."""
    for down in pieces(rows, 1024):
        for across in pieces(columns, BLOCK_ENTRIES // min(1024, rows - down.start)):
            yield down, across


def _formula(kernel: Any, longest: float) -> tuple[tiles.Formula, float, float]:
    """With the largest size of a value, and its relative error."""
    gamma, coef0 = (float(getattr(kernel, name, 0)) for name in ("gamma", "coef0"))
    kind = NAMED.index(type(kernel))
    degree = int(getattr(kernel, "degree", 1))
    with np.errstate(over="ignore"):
        largest = float(np.float64(gamma * longest + abs(coef0)) ** degree)
    largest = largest if kind == tiles.POLYNOMIAL else 1.0
    if not (longest < OVERFLOW and largest < OVERFLOW):
        raise ValueError(f"the kernel {kernel!r} overflows; scale the features")
    careful = bool(kind == tiles.RBF and gamma * longest > tuning.CAREFUL_RBF_FROM)
    cancelled = 2 * gamma * longest if kind == tiles.RBF and not careful else 0
    formula = tiles.Formula(kind, gamma, coef0, degree, careful)
    return formula, largest, EPSILON * (degree + cancelled)


def _side(X: Matrix) -> tiles.Side:
    rows = as_rows(X)
    return tiles.Side(rows, squared_lengths(rows), np.empty(0, int))


def _take(X: Array, rows: Array) -> Array:
    """X[rows], with no copy if they are a range."""
    if (np.diff(rows) == 1).all():
        return X[rows[0] : rows[-1] + 1]
    return X[rows]


def _aligned(lines: int) -> Array:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    room = np.zeros(lines * WIDTH + 8)
    start = -room.ctypes.data % 64 // 8
    return room[start : start + lines * WIDTH].reshape(lines, WIDTH)
