"""Limits on threads, where threadpoolctl finds a BLAS and where it finds none."""

import os

import pytest
import sklearn.utils._openmp_helpers  # noqa: F401  (loads OpenMP, as the estimators do)
from joblib import Parallel, delayed, parallel_config
from joblib.externals.loky import get_reusable_executor
from threadpoolctl import ThreadpoolController, threadpool_limits

from mlia_svm.fast.compiled import threads


def hide_libraries(patch, keep=()):
    """As on a machine of 8 cores where threadpoolctl finds only these interfaces."""
    found = ThreadpoolController().select(user_api=list(keep)).lib_controllers
    patch.setattr(threads, "_libraries", lambda _: found)
    patch.setattr(threads, "cpu_count", lambda: 8)


@pytest.fixture
def patch(monkeypatch):
    for name in threads.LIMITS:
        monkeypatch.delenv(name, raising=False)
    return monkeypatch


@pytest.mark.parametrize(
    ("variables", "count"),
    [
        ({}, 8),
        ({"OMP_NUM_THREADS": "1"}, 1),
        ({"OMP_NUM_THREADS": " 4,2"}, 4),
        ({"OMP_NUM_THREADS": "64"}, 8),
        ({"OMP_NUM_THREADS": "0", "MKL_NUM_THREADS": "all"}, 8),
        ({"OPENBLAS_NUM_THREADS": "3"}, 3),
        ({"OMP_NUM_THREADS": "4", "VECLIB_MAXIMUM_THREADS": "2"}, 2),
    ],
)
def test_with_no_blas_the_variables_set_the_limit(patch, variables, count):
    hide_libraries(patch)
    for name, value in variables.items():
        patch.setenv(name, value)
    assert threads.thread_count() == count


@pytest.mark.parametrize("found", [["openmp"], ["blas", "openmp"]])
@pytest.mark.parametrize("limit", [1, 2])
def test_threadpoolctl_sets_the_limit(patch, found, limit):
    hide_libraries(patch, keep=found)
    with threadpool_limits(limit):
        assert threads.thread_count() == limit


def count_with_no_blas():
    with pytest.MonkeyPatch.context() as patch:
        hide_libraries(patch)
        return os.getpid(), threads.thread_count()


def test_with_no_blas_joblibs_workers_keep_to_their_share():
    with parallel_config("loky", inner_max_num_threads=3):
        ((process, count),) = Parallel(2)([delayed(count_with_no_blas)()])
    get_reusable_executor().shutdown()
    assert process != os.getpid() and count == 3


def test_parts_that_share_out_their_own_work_each_run_once():
    """There are more of them than threads, so none could wait for a free one."""
    done, parts = [], 2 * os.cpu_count() + 1

    def outer(i):
        threads.in_parallel(lambda j: done.append((i, j)), 3)

    threads.in_parallel(outer, parts)
    assert sorted(done) == [(i, j) for i in range(parts) for j in range(3)]
