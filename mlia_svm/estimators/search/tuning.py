"""The thresholds of a search. They trade time and memory, and change no answer beyond `tol`."""

# Of a stack. Up to here, several C start cold in one call sooner than warm in a call each.
VARIABLES_PER_CALL = 6000
MOST_VARIABLES = 2**19  # of the folds whose machines are kept at one time
HELD_SHARE = 0.8  # of the cache, that a Gram matrix may fill
THREADS_FROM_ROWS = (
    400  # on fewer, most of the time goes to Python, which threads share
)
BAR_DELAY_SECONDS = 5.0
