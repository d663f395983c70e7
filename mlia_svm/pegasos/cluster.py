"""Lay data out over the workers of a Dask cluster. The driver sees only outlines."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.pegasos.data import check_width
from mlia_svm.pegasos.shards import conform, from_blocks, from_file, outline


@dataclass(frozen=True, eq=False)
class Spread:
    """Data on a cluster. Shard s holds the rows from starts[s] up to starts[s + 1]."""

    client: Any
    shards: list[Any]  # futures
    homes: list[dict[str, Any]]  # where each shard's jobs should run
    starts: Array
    d: int
    classes: tuple[Any, ...]  # the labels that stand for -1 and +1
    largest: float

    @property
    def n(self) -> int:
        return int(self.starts[-1])

    def submit(self, job: Any, s: int, *arguments: Any) -> Any:
        """Start job(shard s, *arguments) on the worker that holds that shard."""
        return _on_each(
            self.client, job, [self.shards[s]], [self.homes[s]], *arguments
        )[0]


@contextmanager
def local_client(
    workers: int | None = None, threads: int | None = None
) -> Iterator[Any]:
    """Worker processes that only this machine can reach, closed at the end of the block."""
    distributed = _import_distributed()
    import dask

    try:
        cluster = distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=threads,
            host="127.0.0.1",
            dashboard_address=None,
            # Even with no dashboard each has a status server, by default on every interface.
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        )
    except RuntimeError as error:
        error.add_note(
            'Each worker imports your script, so put its work under `if __name__ == "__main__":`.'
        )
        raise
    # By default a worker is given up for good if it is down 15 seconds after a death.
    patience = dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"})
    with patience, cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


@contextmanager
def spread(X: Any, y: Any = None, client: Any = None) -> Iterator[Spread]:
    """Load a list of svmlight files, or a Dask array and its labels, on the workers.

    Each file, or block of rows, is one shard. Without a `client` it uses a `local_client`.
    """
    distributed = _import_distributed()
    from mlia_svm.pegasos.recovery import surviving_restarts

    if client is not None and not isinstance(client, distributed.Client):
        raise ValueError(f"client must be a distributed.Client, got {client!r}")
    recipes = _recipes(X, y)
    with ExitStack() as stack:
        client = client or stack.enter_context(local_client())
        stack.enter_context(surviving_restarts(client))
        data = _load(client, recipes, from_files=y is None)
        stack.callback(
            data.shards.clear
        )  # dropping the futures frees the workers' memory
        yield data


def _load(client: Any, recipes: list[Any], from_files: bool) -> Spread:
    # Dask keeps each recipe, so it can rebuild the shards of a worker that dies.
    while not (workers := sorted(client.nthreads())):
        client.wait_for_workers(1)
    # Left to itself, Dask piles shards on one worker, or copies them after short jobs.
    homes = [
        {"workers": [workers[s % len(workers)]], "allow_other_workers": True}
        for s in range(len(recipes))
    ]
    raw = [
        client.compute(job, **home) for job, home in zip(recipes, homes, strict=True)
    ]
    outlines = client.gather(_on_each(client, outline, raw, homes))
    classes = tuple(sorted({label for part in outlines for label in part.labels}))
    if len(classes) != 2:
        raise ValueError(f"there must be two classes, but the labels are {classes[:5]}")
    # svmlight files count from 1, unless one of them uses 0.
    first = int(from_files and not any(part.uses_column_zero for part in outlines))
    d = max(part.columns for part in outlines) - first
    check_width(d)
    return Spread(
        client,
        shards=_on_each(client, conform, raw, homes, first, d, classes[1]),
        homes=homes,
        starts=np.cumsum([0, *(part.rows for part in outlines)]),
        d=d,
        classes=classes,
        largest=max(part.largest for part in outlines),
    )


def _on_each(
    client: Any,
    job: Any,
    shards: list[Any],
    homes: list[dict[str, Any]],
    *arguments: Any,
) -> list[Any]:
    pairs = zip(shards, homes, strict=True)
    return [
        client.submit(job, shard, *arguments, pure=False, **home)
        for shard, home in pairs
    ]


def _recipes(X: Any, y: Any) -> list[Any]:
    import dask
    import dask.array as da

    if isinstance(X, da.Array):
        return [dask.delayed(from_blocks)(*pair) for pair in _block_pairs(X, y)]
    paths = [X] if isinstance(X, str | os.PathLike) else X
    paths = list(paths) if isinstance(paths, list | tuple | Iterator) else [None]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise ValueError(
            "X must be a Dask array or a list of svmlight files, got "
            f"{type(X).__name__}; dask.array.from_array(X) converts an array"
        )
    if not paths:
        raise ValueError("the list of files is empty")
    if y is not None:
        raise ValueError("svmlight files hold their own labels; leave y out")
    return [
        dask.delayed(from_file)(Path(path).expanduser().absolute()) for path in paths
    ]


def _block_pairs(X: Any, y: Any) -> Iterator[tuple[Any, Any]]:
    import dask.array as da

    if y is None:
        raise ValueError("a Dask array X needs its labels y")
    if not isinstance(y, da.Array):
        # A fresh name, or a task that Dask gave up in an earlier fit would fail this one.
        y = da.from_array(np.asarray(y), chunks=-1, name=False)
    if X.ndim != 2 or y.ndim != 1:
        raise ValueError(f"X must be 2-D and y 1-D, not {X.shape} and {y.shape}")
    if np.isnan([*X.shape, *y.shape]).any():
        raise ValueError(
            "the sizes of the blocks are unknown; call compute_chunk_sizes() on X and y"
        )
    if len(X) != len(y):
        raise ValueError(f"X has {len(X):,} rows but y has {len(y):,} labels")
    X, y = X.rechunk({1: -1}), y.rechunk(X.chunks[:1])
    return zip(X.to_delayed().ravel(), y.to_delayed(), strict=True)


def _import_distributed() -> Any:
    try:
        import distributed
    except ImportError as error:
        raise ImportError(
            "Pegasos on a cluster needs Dask, from the extra `cluster`. Install it with: "
            'pip install "dask[distributed]"'
        ) from error
    return distributed
