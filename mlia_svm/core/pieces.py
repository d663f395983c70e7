"""Slices of a long computation, to bound its temporaries."""

from collections.abc import Iterator

BLOCK_ENTRIES = 2**21  # values computed at a time: 16 MB


def pieces(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


def row_blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    return pieces(n_rows, max(1, BLOCK_ENTRIES // max(1, n_columns)))
