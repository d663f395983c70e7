"""Let a run go on when every worker has died and new ones have started."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from distributed import SchedulerPlugin

OUTAGE_SECONDS = 2  # workers that die within this time of each other have died together


class Recovery(SchedulerPlugin):
    """Mend two things that Dask does to a task with `allow_other_workers`, as ours are."""

    def start(self, scheduler: Any) -> None:  # type: ignore[override]
        self.scheduler = scheduler
        self.blamed: dict[Any, tuple[int, float]] = {}  # how often, and when last

    def transition(self, key: Any, start: str, finish: str, *_: Any, **__: Any) -> None:
        task = self.scheduler.tasks.get(key)
        if task is None or not task.loose_restrictions:
            return
        if finish == "no-worker":
            # It would wait for its old address, which a restarted worker does not have.
            self.scheduler.set_restrictions({key: []})
        if task.suspicious:
            self._blame_once_for_an_outage(task)

    def _blame_once_for_an_outage(self, task: Any) -> None:
        """Dask hands a task from one dead worker to the next, and gives it up at the fourth."""
        count, when = self.blamed.get(task.key, (0, -math.inf))
        if task.suspicious > count:
            if time.monotonic() - when < OUTAGE_SECONDS:
                task.suspicious = count
            else:
                self.blamed[task.key] = task.suspicious, time.monotonic()


@contextmanager
def surviving_restarts(client: Any) -> Iterator[None]:
    name = f"mlia_svm-{uuid4()}"  # other fits may share the scheduler
    client.register_plugin(Recovery(), name=name)
    try:
        yield
    finally:
        if client.status == "running":
            client.unregister_scheduler_plugin(name)
