"""Turn families of candidates into jobs, and spread those over threads or joblib's workers."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from joblib import effective_n_jobs
from joblib.parallel import get_active_backend
from sklearn import config_context, get_config
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed

from mlia_svm.estimators.base import KernelMachine
from mlia_svm.estimators.kernel_choice import is_function, is_precomputed
from mlia_svm.estimators.search import tuning
from mlia_svm.estimators.search.folds import Features, Fold, Results, Search
from mlia_svm.estimators.search.one_by_one import one_by_one
from mlia_svm.estimators.search.plan import Family, Path
from mlia_svm.estimators.search.progress import Progress
from mlia_svm.estimators.search.scoring import Scoring
from mlia_svm.estimators.search.stacked import stacked
from mlia_svm.fast.compiled.threads import thread_count, threads_from_blas

Job = Callable[[Progress], Results]


class Task(NamedTuple):
    """What one worker is sent."""

    estimator: Any
    paths: list[Path]
    folds: list[int]

    def jobs(self, search: Search, threads: int) -> Iterator[Job]:
        """They can run side by side. A fold's earlier steps are fitted when its turn comes."""
        folds, scoring = list(map(search.fold, self.folds)), search.scoring
        paths = self.paths
        if not isinstance(self.estimator, Pipeline) and not any(map(_repeats, folds)):
            paths = [path for path in paths if not _can_stack(path, scoring)]
            shared = [path for path in self.paths if _can_stack(path, scoring)]
            for path in shared:
                for some in _dealt(folds, math.ceil(threads / len(shared))):
                    yield partial(stacked, search.X, some, path, scoring, threads)
        for fold in folds if paths else []:
            with suppress(Exception):  # a plain fit will report it
                features, joined = Features.of(self.estimator, search.X, fold), None
                for path in paths:
                    model = path[0].model
                    if _can_stack(path, scoring) and _takes_features(model):
                        X, own = joined = joined or features.joined(model)
                        yield partial(stacked, X, [own], path, scoring, threads)
                    else:
                        yield partial(one_by_one, features, path, scoring)

    def run(self, search: Search, threads: int, progress: Progress) -> Results:
        jobs = self.jobs(search, threads)
        if threads > 1:
            return _in_threads(jobs, threads, progress)
        return {key: one for job in jobs for key, one in job(progress).items()}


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
    results: Results = {}
    if workers == 1 or (is_ours and getattr(backend, "uses_threads", False)):
        threads = thread_count() if n_jobs is None and workers == 1 else workers
        for family in families:
            own = _useful_threads(search, family, threads) if is_ours else 1
            results |= Task(*family, folds).run(search, own, progress)
        return results
    tasks = (task for each in families for task in _tasks(each, folds, workers))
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
    return task.run(Search(X, *rest), 1, Progress())


def _useful_threads(search: Search, family: Family, threads: int) -> int:
    """Where it is 1, the solver still spreads each call over BLAS's threads."""
    rows, model = sum(map(len, search.splits[0])), family.paths[0][0].model
    if rows < tuning.THREADS_FROM_ROWS:
        return 1
    if isinstance(model, KernelMachine) and thread_count() >= threads:
        sizes = rows, getattr(search.X, "size", 0), model.cache_size / threads
        return 1 if tuning.needs_whole_cache(*sizes) else threads
    return threads


def _tasks(family: Family, folds: list[int], workers: int) -> Iterator[Task]:
    """Enough to keep the workers busy, cut where the least is shared."""
    estimator, paths, wanted = *family, 2 * workers
    if isinstance(estimator, Pipeline):
        by_fold, by_path = len(folds), math.ceil(wanted / len(folds))
    else:
        by_fold, by_path = math.ceil(wanted / len(paths)), len(paths)
    for some in _dealt(folds, by_fold):
        yield from (Task(estimator, own, some) for own in _dealt(paths, by_path))


def _in_threads(jobs: Iterator[Job], threads: int, progress: Progress) -> Results:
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


def _repeats(fold: Fold) -> bool:
    """Whether it has a training row twice, as a bootstrap does."""
    return bool(np.bincount(fold.train.rows).max(initial=0) > 1)


def _can_stack(path: Path, scoring: Scoring) -> bool:
    model = path[0].model
    if not isinstance(model, KernelMachine) or not scoring.only_predicts:
        return False
    return not (hasattr(model, "predict_proba") and scoring.needs_probabilities)


def _takes_features(model: Any) -> bool:
    return not is_precomputed(model.kernel) and not is_function(model.kernel)
