"""The thresholds of a search. They trade time and memory, and change no answer beyond `tol`."""

from mlia_svm.fast import tuning

# On fewer rows most of the time goes to Python, which runs in one thread at a time.
THREADS_FROM_ROWS = 400
BAR_DELAY_SECONDS = 5.0


def lines_per_call(rows: int, variables_per_row: int, weights: int) -> int:
    """They bound the arrays of one stack, and the machines that are kept until scored.

    `weights` is the length of a machine's w, or 0 if it has none.
    """
    lines = min(2**16, 2**19 // variables_per_row) // rows
    return max(1, min(lines, 2**19 // (1 + weights * variables_per_row)))


def held_at_once(rows: int, cache_mb: float) -> int:
    """Gram matrices in float64, each with the solver's copy of its rows in float32."""
    return int(cache_mb * 2**20 / (12 * rows**2))


def can_hold(rows: int, cache_mb: float) -> bool:
    return held_at_once(rows, cache_mb) > 0


def needs_whole_cache(rows: int, entries: int, cache_mb: float) -> bool:
    """Kernel values of wide rows are dear, and one fit computes them in all threads."""
    is_wide = tuning.tile_value_ns(entries / rows, False) >= tuning.CACHE_FROM_NS
    return is_wide and not can_hold(rows, cache_mb)
