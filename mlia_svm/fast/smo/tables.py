"""Kernel values that are computed once and held, for a stack of problems on the same rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.rounding import rough_rounding, sum_rounding
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.compiled.threads import in_parallel, thread_count
from mlia_svm.fast.kernel.matrix import KernelMatrix
from mlia_svm.fast.kernel.named import is_named
from mlia_svm.fast.kernel.single import SingleGram
from mlia_svm.fast.smo.on_demand import OnDemand
from mlia_svm.fast.smo.ranking import MAX_BLOCK


@dataclass
class Table:
    """The Gram matrix of some rows of a kernel matrix, in float64."""

    values: Array
    places: Array  # where each of those rows stands in `values`
    largest: float  # no value is larger in size
    precision: float  # a value's error, as a share of that

    def scores(self, points: Array, c: Array, wanted: Array) -> Array:
        """K @ c for each problem of a stack. It is 0 where it is not wanted."""
        found = np.zeros(c.shape)
        if not (terms := np.count_nonzero(c)):
            return found
        places = self.places[points]
        parts = threads_for(len(c), terms * c.shape[1] * tuning.HELD_VALUE_NS)

        def job(part: int) -> None:
            room = np.empty((2, c.shape[1]), np.uint64), np.empty(c.shape[1])
            _score(self.values, places, c, wanted, found, *room, part, parts)

        in_parallel(job, parts)
        return found

    def rounding(self, c: Array) -> Array:
        """The most by which a score of each problem may be off."""
        magnitude = self.largest * np.abs(c).sum(axis=1, keepdims=True)
        return np.asarray(rough_rounding(magnitude, c.shape[1], self.precision))

    def on_demand(self, size: int) -> OnDemand | None:
        """Room for one thread to compute its rows in, if they are not held."""
        return None

    def row_ns(self, size: int) -> float:
        return 0.0


class NoTable(Table):
    """It stands in where few rows will be used. They are computed when SMO asks for them."""

    def __init__(self, K: KernelMatrix, single: SingleGram) -> None:
        everyone = np.arange(K.X.shape[0])
        super().__init__(np.empty((0, 0)), everyone, K.gram.largest, K.gram.precision)
        self.K, self.single = K, single

    @classmethod
    def instead(cls, K: KernelMatrix, rows: int, sizes: Array) -> "NoTable | None":
        """If it is the cheapest way to problems of these sizes, which share so many rows."""
        by_table = tuning.table_ns(rows, rows**2 / 2, K.value_ns)
        is_small = sizes.sum() <= tuning.FLOAT32_ABOVE_ENTRIES
        if (
            K.table is not None
            or is_small
            or by_table < tuning.ON_DEMAND_PROBLEM_NS * len(sizes)
        ):
            return None
        if sizes.max() > min(MAX_BLOCK, 1.5 * most_rows(K)) or not K.single:
            return None
        other = min(by_table, tuning.one_by_one_ns(sizes, K.value_ns))
        is_best = tuning.on_demand_ns(sizes, K.X.shape[1], K.value_ns) < other
        return cls(K, K.single) if is_best else None

    def scores(self, points: Array, c: Array, wanted: Array) -> Array:
        return self.K.scores(points, c, wanted)

    def on_demand(self, size: int) -> OnDemand:
        return OnDemand.with_room(self.single, size)

    def row_ns(self, size: int) -> float:
        return size * self.single.value_ns


class Tables:
    """A table for any one or two of these groups of rows. It serves until the next is made."""

    def __init__(self, K: KernelMatrix, groups: Sequence[Array]) -> None:
        self.K, self.groups, self._most = K, groups, most_rows(K)
        self._own: dict[int, Array] = {}  # a group's values with itself
        self._room, self._in_room = np.empty((0, 0)), -1

    @staticmethod
    def group_rows(K: KernelMatrix) -> int:
        """How many rows suit a group."""
        if K.table is not None:
            return len(K.table)
        return min(tuning.GROUP_ROWS, most_rows(K) // 2)

    def of(self, a: int, b: int, sizes: Array) -> Table | None:
        """For problems with so many variables. It is None where a table would not pay."""
        K, first, second = self.K, self.groups[a], self.groups[b]
        n, m = len(first), len(second) * (a != b)
        if sizes.max() > min(MAX_BLOCK, 1.5 * self._most):
            return None
        if K.table is not None:
            return self._table(K.table, first, first)
        # A group's own values serve every table that it is in.
        computed = n * m + (n * n + m * m) / (2 * len(self.groups))
        cost = tuning.table_ns(n + m, computed, K.value_ns)
        if n + m > self._most or cost > tuning.one_by_one_ns(sizes, K.value_ns):
            return None
        if not m:
            return self._table(self._own_values(a), first, np.arange(n))
        if len(self._room) < n + m:
            # An odd number of cache lines in a row keeps a column's entries from colliding.
            side = 8 * (max(n + m, 2 * self.group_rows(K)) // 8 + 1 | 1)
            self._room, self._in_room = np.empty((side, side)), -1
        # The first group stays at the far end, while others take their turn at the near one.
        values, far = self._room, len(self._room) - n
        if self._in_room != a:
            values[far:, far:], self._in_room = self._own_values(a), a
        own, slots = self._own_values(b), np.arange(far, far + n)
        K.gram.write(first, second, values, slots)
        is_symmetric = is_named(K.frame.kernel)
        back = values[far:, :m].T if is_symmetric else K.block(second, first)
        parts = threads_for(m, m * (n + m))

        def copy(part: int) -> None:
            rows = slice(m * part // parts, m * (part + 1) // parts)
            values[rows, :m], values[rows, far:] = own[rows], back[rows]

        in_parallel(copy, parts)
        return self._table(values, np.append(second, first), np.r_[:m, slots])

    def _own_values(self, g: int) -> Array:
        if (values := self._own.get(g)) is None:
            values = self.K.block(self.groups[g], self.groups[g])
            if sum(each.size for each in self._own.values()) < self._most**2 / 2:
                self._own[g] = values
        return values

    def _table(self, values: Array, rows: Array, slots: Array) -> Table:
        K, places = self.K, np.zeros(self.K.X.shape[0], int)
        places[rows] = slots
        if not K.is_linear:
            return Table(values, places, K.gram.largest, K.gram.precision)
        # The model will score by way of w, which rounds in another way.
        precision = sum_rounding(1.0, K.X.size // K.X.shape[0] + 1)
        return Table(values, places, values.diagonal()[slots].max(), precision)


def most_rows(K: KernelMatrix) -> int:
    """Of a table. It leaves half of the cache to the values that it is made from."""
    return math.isqrt(int(K.cache_mb * 2**20) // 16)


def threads_for(problems: int, work_ns: float) -> int:
    parts = min(problems, int(work_ns / tuning.THREAD_NS))
    return min(parts, thread_count()) if parts > 1 else 1


@compiled
def _score(
    table: Array,
    places: Array,
    c: Array,
    wanted: Array,
    found: Array,
    indices: Array,
    sums: Array,
    first: int,
    stride: int,
) -> None:
    columns, support = indices[0], indices[1]
    for p in range(first, len(c), stride):
        n = used = 0
        for k in range(c.shape[1]):
            columns[n], support[used], sums[k] = places[p, k], k, 0.0
            n, used = n + wanted[p, k], used + (c[p, k] != 0)
        for at in range(0, used, 2):  # two rows at a time halve the other traffic
            i, j = support[at], support[min(at + 1, used - 1)]
            K_i, K_j = table[places[p, i]], table[places[p, j]]
            c_i, c_j = c[p, i], c[p, j] * (i != j)
            for k in range(n):
                sums[k] += c_i * K_i[columns[k]] + c_j * K_j[columns[k]]
        n = 0
        for k in range(c.shape[1]):
            found[p, k] = sums[n] if wanted[p, k] else 0.0
            n += wanted[p, k]
