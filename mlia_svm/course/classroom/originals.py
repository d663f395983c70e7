"""Notice what a submission has replaced in the checks' machinery, and put it back."""

import builtins
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numpy as np

from mlia_svm.course.assignments import TASKS
from mlia_svm.course.exercises import EXERCISES

MISSING = object()


@dataclass
class Namespace:
    """A module, class, task, function or dict, and the entries that it once had."""

    label: str
    owner: Any
    entries: dict[str, Any]

    def now(self) -> Mapping[str, Any]:
        if isinstance(self.owner, FunctionType):
            return {"__code__": self.owner.__code__}
        return self.owner if isinstance(self.owner, dict) else vars(self.owner)

    def restore(self) -> Iterator[str]:
        now = self.now()
        for name, value in self.entries.items():
            if now.get(name, MISSING) is not value:
                self._put(name, value)
                yield f"{self.label}.{name}"

    def _put(self, name: str, value: Any) -> None:
        if isinstance(self.owner, type | FunctionType):
            setattr(self.owner, name, value)
            return
        entries = self.owner if isinstance(self.owner, dict) else vars(self.owner)
        entries[name] = value
        if value is MISSING:
            del entries[name]


class Originals:
    """The package as it is imported so far, NumPy and the built-in functions."""

    def __init__(self) -> None:
        self.namespaces = list(_namespaces())

    def restore(self) -> list[str]:
        """The names of what had been replaced."""
        return [name for namespace in self.namespaces for name in namespace.restore()]


def _namespaces() -> Iterator[Namespace]:
    # The kernel has its own `input`, which it swaps in for each cell.
    plain = {k: v for k, v in vars(builtins).items() if callable(v) and k != "input"}
    yield Namespace("builtins", builtins, plain)
    yield Namespace("numpy", np, {k: v for k, v in vars(np).items() if k[0] != "_"})

    ours = {k: v for k, v in sys.modules.items() if k.partition(".")[0] == "mlia_svm"}
    yield Namespace("sys.modules", sys.modules, ours | {"numpy": np})
    for name, module in ours.items():
        # A name that is added to a module can hide a built-in function from it.
        entries = dict.fromkeys(plain, MISSING) | vars(module)
        entries.pop("__warningregistry__", None)
        yield Namespace(name, module, entries)
        for value in vars(module).values():
            if getattr(value, "__module__", None) == name:
                yield from _parts_of(value)
    for label, tasks in ("TASKS", TASKS), ("EXERCISES", EXERCISES):
        yield Namespace(label, tasks, dict(tasks))
        for name, task in tasks.items():
            yield Namespace(f"{label}[{name!r}]", task, dict(vars(task)))


def _parts_of(value: Any) -> Iterator[Namespace]:
    if isinstance(value, FunctionType):
        yield Namespace(value.__qualname__, value, {"__code__": value.__code__})
    elif isinstance(value, type):
        yield Namespace(value.__qualname__, value, dict(vars(value)))
        for member in vars(value).values():
            if isinstance(member, FunctionType):
                yield from _parts_of(member)
