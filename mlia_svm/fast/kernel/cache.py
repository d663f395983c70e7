"""Kernel rows over the active points, kept where they cost more to compute than to read."""

from typing import Any, NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.pieces import pieces
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.kernel.gram import Gram
from mlia_svm.fast.kernel.held import add_rows


class Block(NamedTuple):
    """Row k is rows[row_of[k]]. Where row_of[k] is -1, it still stands in a larger table.

    It is then table[slots[k], columns]. SMO copies only the rows that it uses.
    """

    table: Array
    slots: Array
    columns: Array
    rows: Array
    row_of: Array


class RowCache:
    """It evicts the least recently used row. `cover` names its columns, before any other call."""

    _table: Array  # a slot for each row that is held
    _slot_of: Array  # for each point, or -1
    _owners: Array  # of each slot, or -1
    _used: Array  # when each slot was last read
    _clock: int

    def __init__(self, gram: Gram, n: int, megabytes: float) -> None:
        entries = min(int(megabytes * 1e6 / np.dtype(gram.dtype).itemsize), n * n)
        is_worth_it = gram.value_ns >= gram.cache_from_ns
        self.gram, self._n = gram, n
        self._memory = np.empty(entries if is_worth_it else 0, gram.dtype)
        self.columns = np.empty(0, int)

    def cover(self, points: Array) -> None:
        """Serve a problem on these points. The rows stay if they are over just those already."""
        self._wanted = len(points)
        if not np.array_equal(points, self.columns):
            self._lay_out(points)

    @property
    def has_room(self) -> bool:
        """Whether every row computed so far is still here."""
        capacity = len(self._owners)
        is_in_use = capacity >= tuning.FEWEST_CACHED_ROWS
        return capacity >= self._wanted or bool(is_in_use and self._owners[-1] < 0)

    def matvec(self, rows: Array, weights: Array, wanted: Array | None = None) -> Array:
        """weights @ K[rows, columns]. If only some places are `wanted`, the others may be 0."""
        capacity = len(self._owners)
        if capacity < tuning.FEWEST_CACHED_ROWS:
            if wanted is None:
                return self.gram.matvec(rows, weights, self.columns)
            total = np.zeros(len(self.columns))
            total[wanted] = self.gram.matvec(rows, weights, self.columns[wanted])
            return total
        total, self._clock = np.zeros(len(self.columns)), self._clock + 1
        slots = self._slot_of[rows]
        held = slots >= 0
        add_rows(self._table, slots[held], weights[held], total)
        self._used[slots[held]] = self._clock
        rows, weights = rows[~held], weights[~held]
        for some in pieces(len(rows), capacity):
            add_rows(self._table, self._fetch(rows[some]), weights[some], total)
        return total

    def block(self, places: Array, dtype: Any) -> Block:
        """The Gram matrix of these places of the columns. It is good until the next `matvec`."""
        points, size = self.columns[places], len(places)
        # Rows of 4,096 bytes would all compete for the same few cache lines.
        rows, row_of = np.empty((size, size | 16), dtype), np.full(size, -1)
        if self.gram.table is not None:
            return Block(self.gram.table, points, points, rows, row_of)
        slots = self._slot_of[points]
        new = np.flatnonzero(slots < 0)
        row_of[new] = first = np.arange(len(new))
        self.gram.write(
            points if len(new) == size else points[new], points, rows, first
        )
        return Block(self._table, slots, places, rows, row_of)

    def shrink(self, places: Array) -> Array:
        """Keep these places of the columns, and return their new places. More rows then fit."""
        is_kept = np.bincount(places, minlength=len(self.columns)) > 0
        kept = np.flatnonzero(is_kept)
        owners, used, old = self._owners, self._used, self._table
        self._lay_out(self.columns[kept])
        count = np.count_nonzero(owners >= 0)
        _move_down(old[:count], kept, self._table)
        self._owners[:count], self._used[:count] = (
            owners[:count],
            used[:count] - used.max(initial=0),
        )
        self._slot_of[owners[:count]] = np.arange(count)
        return (is_kept.cumsum() - 1)[places]

    def _lay_out(self, columns: Array) -> None:
        capacity = min(self._wanted, len(self._memory) // len(columns))
        self.columns, self._clock = columns, 0
        self._table = self._memory[: capacity * len(columns)].reshape(
            capacity, len(columns)
        )
        self._slot_of, self._owners = np.full(self._n, -1), np.full(capacity, -1)
        self._used = np.full(capacity, -np.inf)

    def _fetch(self, rows: Array) -> Array:
        slots = np.argsort(self._used, kind="stable")[: len(rows)]
        evicted = self._owners[slots]
        self._slot_of[evicted[evicted >= 0]] = -1
        self._owners[slots], self._slot_of[rows], self._used[slots] = (
            rows,
            slots,
            self._clock,
        )
        self.gram.write(rows, self.columns, self._table, slots)
        return slots


@compiled
def _move_down(old: Array, kept: Array, new: Array) -> None:
    """The two tables share memory, but no entry moves up, so none is overwritten unread."""
    for slot in range(len(old)):
        for j, place in enumerate(kept):
            new[slot, j] = old[slot, place]
