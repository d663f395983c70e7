"""Where the shards live, and how a job reaches each of them.

A shard changes in every round. As a Dask result it would carry a recipe that grows with the rounds,
so it stays outside Dask's store, in its worker's process. Dask keeps only the recipe of its rows.
"""

import asyncio
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from itertools import compress
from typing import Any
from uuid import uuid4

import dask
from dask.system import CPU_COUNT

from mlia_svm.fast.linear.cluster import tuning
from mlia_svm.fast.linear.cluster.shard import Shard

Job = Callable[..., Any]

_HELD: dict[str, dict[int, Shard]] = {}  # on a worker: by fit, and by shard


class ShardLost(Exception):
    """A worker has gone. The next round rebuilds its shards, without their multipliers."""


class Shards:
    """In this process, with a thread for each."""

    def __init__(self, recipes: list[Any], pool: ThreadPoolExecutor) -> None:
        self._held = [Shard(*rows) for rows in dask.compute(*recipes)]
        self._pool, self.count = pool, len(recipes)

    def each(self, job: Job, *arguments: Any) -> list[Any]:
        """One round: job(shard, *arguments) for each shard."""
        return list(self._pool.map(lambda shard: job(shard, *arguments), self._held))

    def set_up(self, job: Job, *arguments: Any) -> list[Any]:
        """A round that a rebuilt shard must go through too."""
        return self.each(job, *arguments)

    def keep(self, wanted: list[bool]) -> None:
        self._held, self.count = list(compress(self._held, wanted)), sum(wanted)


class RemoteShards(Shards):
    """Shared evenly among the threads of a client's workers."""

    def __init__(self, recipes: list[Any], client: Any) -> None:
        self._recipes, self.count = dict(enumerate(recipes)), len(recipes)
        self._client = client
        self._fit, self._losses = uuid4().hex, 0
        self._homes: dict[int, str] = {}
        self._threads: dict[str, int] = {}
        self._set_up: dict[Job, tuple[Any, ...]] = {}

    def each(self, job: Job, *arguments: Any) -> list[Any]:
        results = self._round(set(self._recipes), job, arguments)
        if len(results) < self.count:
            raise ShardLost
        return [results[s] for s in self._recipes]

    def set_up(self, job: Job, *arguments: Any) -> list[Any]:
        self._set_up.pop(job, None)
        results: dict[int, Any] = {}
        while left := self._recipes.keys() - (results.keys() & self._homes.keys()):
            results |= self._round(left, job, arguments)
        self._set_up[job] = arguments
        return [results[s] for s in self._recipes]

    def keep(self, wanted: list[bool]) -> None:
        self._recipes = dict(compress(self._recipes.items(), wanted))
        self._homes, self.count = (
            {s: self._homes[s] for s in self._recipes},
            sum(wanted),
        )

    def close(self) -> None:
        if self._client.status == "running":
            self._client.run(_forget, self._fit, on_error="ignore")

    def _round(self, which: set[int], job: Job, arguments: Any) -> dict[int, Any]:
        while len(self._homes) < self.count:
            self._load()
        # A task costs milliseconds, so each thread gets one for all its shards.
        homes: dict[tuple[int, ...], str] = {}
        for home, threads in self._threads.items():
            held = [s for s in sorted(which) if self._homes[s] == home]
            homes |= {tuple(held[k::threads]): home for k in range(threads) if held[k:]}
        jobs = {
            some: self._submit(home, _run, self._fit, some, job, *arguments)
            for some, home in homes.items()
        }
        done = self._results(jobs, homes)
        results = {s: result for some in done.values() for s, result in some.items()}
        for s in which - results.keys():
            del self._homes[s]
        return results

    def _load(self) -> None:
        """A shard stays where Dask has put its rows, unless that worker has its share already."""
        from distributed import wait

        client, homes, jobs = self._client, dict(self._homes), {}
        missing = sorted(self._recipes.keys() - homes.keys())
        wait(futures := client.compute([self._recipes[s] for s in missing]))
        while not (threads := client.nthreads()):
            client.wait_for_workers(1)
        holders = client.who_has(futures)
        # As an argument, a tuple that starts with a function could be taken for a task.
        hold = partial(_hold, self._fit, list(self._set_up.items()))
        self._threads |= threads
        share = self.count / sum(threads.values())
        room = {at: share * threads[at] for at in sorted(threads)}
        for at in homes.values():
            room[at] = room.get(at, 0) - 1
        for s, rows in zip(missing, futures, strict=True):
            near = [at for at in holders.get(rows.key, ()) if room.get(at, 0) >= 1]
            homes[s] = max(near or sorted(threads), key=room.__getitem__)
            room[homes[s]] -= 1
            jobs[s] = self._submit(homes[s], hold, s, rows)
        self._homes |= {s: homes[s] for s in self._results(jobs, homes)}

    def _submit(self, home: str, job: Job, *arguments: Any) -> Any:
        return self._client.submit(job, *arguments, workers=[home], pure=False)

    def _results(self, jobs: dict[Any, Any], homes: dict[Any, str]) -> dict[Any, Any]:
        """Without those of lost shards."""
        try:
            results = self._client.sync(self._gathered, jobs, homes)
            for s in results:
                if jobs[s].status in ("error", "cancelled"):
                    results[s] = jobs[s].result()  # it raises the job's error
        except KeyboardInterrupt:
            self._client.cancel(list(jobs.values()))
            raise
        results = {s: r for s, r in results.items() if not isinstance(r, ShardLost)}
        self._losses += len(results) < len(jobs)
        if self._losses > tuning.MOST_LOSSES:
            raise RuntimeError(
                f"workers were lost {self._losses} times in one fit; "
                "their logs may show that they ran out of memory"
            )
        return results

    async def _gathered(
        self, jobs: dict[Any, Any], homes: dict[Any, str]
    ) -> dict[Any, Any]:
        """It cancels the jobs of a dead worker, for which Dask would wait for ever."""
        client, awaited = self._client, set(jobs)
        gathering = asyncio.ensure_future(
            client.gather(jobs, "skip", asynchronous=True)
        )
        while not (await asyncio.wait([gathering], timeout=tuning.ROLL_CALL_SECONDS))[
            0
        ]:
            alive = await client.nthreads(asynchronous=True)
            if dead := {s for s in awaited if homes[s] not in alive}:
                awaited -= dead
                await client.cancel([jobs[s] for s in dead], asynchronous=True)
        return {s: result for s, result in gathering.result().items() if s in awaited}


@contextmanager
def held(recipes: list[Any]) -> Iterator[Shards]:
    """Each recipe is a delayed (X, y, weights). The current client gets them, if there is one."""
    if (client := _current_client()) is None:
        with ThreadPoolExecutor(dask.config.get("num_workers", CPU_COUNT)) as pool:
            yield Shards(recipes, pool)
        return
    with closing(RemoteShards(recipes, client)) as shards:
        yield shards


def _current_client() -> Any:
    """The one that `compute` would use."""
    owner = getattr(dask.base.get_scheduler(), "__self__", None)
    distributed = sys.modules.get("distributed")
    return owner if distributed and isinstance(owner, distributed.Client) else None


def _hold(fit: str, set_up: list[tuple[Job, Any]], s: int, rows: Any) -> None:
    shard = _HELD.setdefault(fit, {})[s] = Shard(*rows)
    for job, arguments in set_up:
        job(shard, *arguments)


def _run(fit: str, some: tuple[int, ...], job: Job, *arguments: Any) -> Any:
    held = _HELD.get(fit, {})
    if not held.keys() >= set(some):  # a new process at the old address
        return ShardLost()
    return {s: job(held[s], *arguments) for s in some}


def _forget(fit: str) -> None:
    _HELD.pop(fit, None)
