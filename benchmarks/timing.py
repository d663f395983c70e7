"""What the benchmarks share."""

import time
import tracemalloc
from collections.abc import Callable
from statistics import median
from typing import Any


def timed(job: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The median time in seconds, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return median(times), result


def typical_time(job: Callable[[], Any]) -> tuple[float, Any]:
    """As `timed`, but a quick job fills a fifth of a second, and a slow one runs once."""
    wait_until_idle()
    first = timed(job, 1)
    if first[0] > 1:
        return first
    return timed(job, max(3, int(0.2 / first[0])))


def wait_until_idle() -> None:
    """A library's threads spin for a while after its call, which would slow the next library."""
    for _ in range(50):
        start = time.process_time()
        time.sleep(0.02)
        if time.process_time() - start < 0.002:
            return


def peak_bytes(job: Callable[[], Any]) -> int:
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def print_table(
    header: list[str], rows: list[list[str]], widths: list[int] | None = None
) -> None:
    """In the PDF, the columns share the page in proportion to their `widths`."""
    rules = ["-" * width for width in widths or [3] * len(header)]
    for cells in header, rules, *rows:
        print("|", " | ".join(cells), "|")
    print(flush=True)
