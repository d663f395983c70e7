"""The thresholds of a search. They trade time and memory, and change no answer beyond `tol`."""

from mlia_svm.fast import tuning

# On fewer rows most of the time goes to Python, which runs in one thread at a time.
THREADS_FROM_ROWS = 400
BAR_DELAY_SECONDS = 5.0


def lines_per_call(rows: int, variables_per_row: int) -> int:
    """They bound the arrays of one stack, and the machines that are kept until scored."""
    return max(1, min(2**16, 2**19 // variables_per_row) // rows)


def can_hold(rows: int, cache_mb: float) -> bool:
    """The Gram matrix in float64, and the solver's copy of its rows in float32."""
    return 12 * rows**2 <= cache_mb * 2**20


def needs_whole_cache(rows: int, entries: int, share_mb: float) -> bool:
    """Kernel values of wide rows are dear, and one fit computes them in all threads."""
    is_wide = tuning.tile_value_ns(entries / rows, False) >= tuning.CACHE_FROM_NS
    return is_wide and not can_hold(rows, share_mb)
