"""How threads report their fits, and learn of a Ctrl-C."""

from collections.abc import Callable
from threading import Lock


class Progress:
    def __init__(self, count: Callable[[int], object] = lambda fits: None) -> None:
        self._count, self._lock, self.is_stopped = count, Lock(), False

    def update(self, fits: int = 1) -> None:
        with self._lock:
            self._count(fits)

    def check(self) -> None:
        """Only the main thread gets the signal."""
        if self.is_stopped:
            raise KeyboardInterrupt


class StepBar:
    """A trainer's bar, which it calls after every few steps."""

    def __init__(self, progress: Progress) -> None:
        self.update = self.set_postfix_str = lambda *_, **__: progress.check()
