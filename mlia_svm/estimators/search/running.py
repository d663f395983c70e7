"""Spread the jobs of a search over threads or joblib's workers."""

import math
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from joblib import effective_n_jobs
from joblib.parallel import get_active_backend
from sklearn import config_context, get_config
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed

from mlia_svm.estimators.base import KernelMachine
from mlia_svm.estimators.kernel_choice import is_function
from mlia_svm.estimators.search import tuning
from mlia_svm.estimators.search.folds import Results, Search
from mlia_svm.estimators.search.plan import Family
from mlia_svm.estimators.search.progress import Progress
from mlia_svm.estimators.search.tasks import Job, Task
from mlia_svm.fast.compiled.threads import thread_count, threads_from_blas


def run(
    search: Search,
    families: list[Family],
    n_jobs: int | None,
    pre_dispatch: Any,
    progress: Progress,
) -> Results:
    """Our loops release the GIL, so threads serve unless the user chose a backend.

    The user's own scorer or kernel may not be safe in threads, and gets joblib's default.
    """
    folds, workers = list(range(len(search.splits))), effective_n_jobs(n_jobs)
    models = (path[0].model for family in families for path in family.paths)
    is_ours = search.scoring.is_built_in
    is_ours &= not any(is_function(vars(model).get("kernel")) for model in models)
    backend = get_active_backend(prefer="threads" if is_ours else None)[0]
    wholes = [Task(*family, folds) for family in families]
    results: Results = {}
    if workers == 1 or (is_ours and getattr(backend, "uses_threads", False)):
        threads = thread_count() if n_jobs is None and workers == 1 else workers
        for task in wholes:
            own = _useful_threads(search, task, threads) if is_ours else 1
            results |= _in_threads(task.jobs(search, own), own, progress)
        return results
    tasks = (task for whole in wholes for task in _parts(search, whole, workers))
    calls = (delayed(_in_worker)(task, search.X, search[1:]) for task in tasks)
    for found in each_result(calls, n_jobs, pre_dispatch):
        results |= found
        progress.update(len(found))
    return results


def each_result(calls: Iterable[Any], n_jobs: int | None, pre_dispatch: Any) -> Any:
    """In order, and as they come if joblib's backend allows."""
    is_lazy = getattr(get_active_backend()[0], "supports_return_generator", False)
    kind = "generator" if is_lazy else "list"
    return Parallel(n_jobs, pre_dispatch=pre_dispatch, return_as=kind)(calls)


def _in_worker(task: Task, X: Any, rest: tuple[Any, ...]) -> Results:
    """As an argument by itself, X is sent to a Dask worker only once."""
    return _in_threads(task.jobs(Search(X, *rest), 1), 1, Progress())


def _useful_threads(search: Search, task: Task, threads: int) -> int:
    """Where it is 1, the solver still spreads each call over BLAS's threads."""
    rows, model = task.rows(search), task.paths[0][0].model
    if rows < tuning.THREADS_FROM_ROWS:
        return 1
    if not isinstance(model, KernelMachine):
        return threads
    joins = (task.joins_folds(search, path) for path in task.paths)
    jobs = sum(1 if is_one else len(task.folds) for is_one in joins)
    sizes = rows, getattr(search.X, "size", 0), model.cache_size
    most = min(threads, jobs, tuning.held_at_once(rows, model.cache_size) or threads)
    if tuning.needs_whole_cache(*sizes) and thread_count() >= threads:
        return 1
    return 1 if 2 * most <= min(threads, thread_count()) else most


def _parts(search: Search, task: Task, workers: int) -> Iterator[Task]:
    """Enough to keep the workers busy, cut where the least is shared."""
    estimator, paths, folds = task
    if isinstance(estimator, Pipeline):
        some = _dealt(paths, math.ceil(2 * workers / len(folds)))
        yield from (Task(estimator, own, [fold]) for fold in folds for own in some)
        return
    for path in paths:
        hands = math.ceil(2 * workers / len(paths))
        for own in _dealt(folds, 1 if task.joins_folds(search, path) else hands):
            yield Task(estimator, [path], own)


def _in_threads(jobs: Iterator[Job], threads: int, progress: Progress) -> Results:
    if threads == 1:
        return {key: one for job in jobs for key, one in job(progress).items()}
    config, pool = get_config(), ThreadPoolExecutor(threads, "mlia_svm search")
    futures: list[Future[Results]] = []

    def work(job: Job) -> Results:
        with config_context(**config):  # each thread has its own
            return job(progress)

    # scikit-learn's metrics set filters, and threads would restore them out of order.
    with warnings.catch_warnings(), threads_from_blas():
        try:
            waiting = set()
            for job in jobs:
                futures.append(pool.submit(work, job))
                waiting.add(futures[-1])
                while len(waiting) > threads:  # so that few folds are in memory
                    waiting = wait(waiting, 0.2, FIRST_COMPLETED).not_done
            while wait(waiting, 0.2).not_done:
                pass
        except BaseException:
            progress.is_stopped = True
            raise
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    return {key: one for future in futures for key, one in future.result().items()}


def _dealt(items: list[Any], hands: int) -> list[list[Any]]:
    count = min(len(items), hands)
    return [items[k::count] for k in range(count)]
