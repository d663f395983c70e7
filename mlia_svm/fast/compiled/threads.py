"""Share compiled work among as many threads as BLAS may use."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import cache, lru_cache
from threading import Thread
from typing import Any

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


@lru_cache(maxsize=1)
def _libraries(modules_imported: int) -> list[Any]:
    """The search takes milliseconds, and only an import can change what it finds."""
    return ThreadpoolController().lib_controllers


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(os.cpu_count(), "mlia_svm")


def thread_count() -> int:
    """OMP_NUM_THREADS, threadpoolctl and joblib's workers all limit BLAS, and so limit us."""
    libraries = _libraries(len(sys.modules))
    if blas := [each.num_threads for each in libraries if each.user_api == "blas"]:
        return min(blas)
    # threadpoolctl cannot see Apple's BLAS, for one. It still sets its limit on OpenMP.
    openmp = [each.num_threads for each in libraries]
    # "4,2" is OpenMP's form for nested loops, the outermost first.
    words = [os.environ.get(name, "").partition(",")[0].strip() for name in LIMITS]
    asked = [int(word) for word in words if word.isdecimal()]
    return min(count for count in [cpu_count(), *openmp, *asked] if count)


@contextmanager
def threads_from_blas() -> Iterator[int]:
    """For jobs that call BLAS, whose own threads would fight ours. It gives `thread_count()`."""
    libraries = _libraries(len(sys.modules))
    before = [(each, each.num_threads) for each in libraries if each.user_api == "blas"]
    count = thread_count()
    taken = before if count > 1 else []
    try:
        for each, _ in taken:
            each.set_num_threads(1)
        yield count
    finally:
        for each, threads in taken:  # another thread may have held them a moment before
            each.set_num_threads(max(threads, count))


def in_parallel(job: Callable[[int], None], parts: int) -> None:
    """A part that no thread has begun is taken back, so that nested calls cannot deadlock."""
    others: dict[int, Future[None]] = {}
    with suppress(RuntimeError):  # the main thread has ended, and the pool with it
        for part in range(1, parts):
            others[part] = _pool(os.getpid()).submit(job, part)
    for part in range(parts):
        if part not in others or others[part].cancel():
            job(part)
    for other in others.values():
        if not other.cancelled():
            other.result()


def interruptible(job: Callable[..., Any], *arguments: Any) -> Any:
    """LAPACK does not look for Ctrl-C, so a long call runs in a thread while this one waits."""
    future: Future[Any] = Future()

    def work() -> None:
        try:
            future.set_result(job(*arguments))
        except Exception as error:
            future.set_exception(error)

    Thread(target=copy_context().run, args=(work,), daemon=True).start()
    while not wait([future], 0.2).done:
        pass
    return future.result()
