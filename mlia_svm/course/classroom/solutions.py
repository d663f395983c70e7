"""The model solutions in an assignment's source, and which a submission should be lent."""

# mypy: disable-error-code="import-untyped"
from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_locked, is_solution

from mlia_svm.course.classroom.calls import Calls, functions_in, names_in, parsed
from mlia_svm.course.classroom.mailbox import Check

# Whether each of a submission's test cells has passed, or None if it is still to run.
Results = Mapping[str, bool | None]


def name_of(cell: NotebookNode) -> str:
    return str(cell.metadata.nbgrader.grade_id)


def is_test(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and is_grade(cell) and not is_solution(cell)


def read_cells(path: Path) -> list[NotebookNode]:
    return list(nbformat.read(path, as_version=4).cells)


def own_code(cells: list[NotebookNode]) -> list[str]:
    return [c.source for c in cells if c.cell_type == "code" and not is_locked(c)]


class Solutions:
    def __init__(
        self, source: list[NotebookNode], submitted: list[NotebookNode]
    ) -> None:
        code = [cell for cell in source if cell.cell_type == "code"]
        self.answers = [c.source for c in code if is_solution(c) and not is_grade(c)]
        self.defined = list(map(functions_in, self.answers))
        self.used = {name_of(c): names_in(parsed(c.source)) for c in code if is_test(c)}
        self.calls = Calls(own_code(submitted))

    def check(self, test: NotebookNode, seed: int, passed: Results) -> Check:
        """The test, with the earlier functions that have failed and that it relies on.

        A right version is lent only once its own task's marks are settled. Before that,
        a submission could keep it and hand it in.
        """
        used = names_in(parsed(test.source))
        judged = [k for k, names in enumerate(self.defined) if used & {*names}]
        checked = [name for k in judged for name in self.defined[k]]
        earlier, needed = min(judged, default=0), self.calls.reached(used)
        helpers = []
        for names in self.defined[:earlier]:
            tests = [cell for cell, uses in self.used.items() if uses & {*names}]
            results = [passed.get(cell, False) for cell in tests]
            if False in results and None not in results:
                helpers += [name for name in names if name in needed]
        code = "\n".join(self.answers[:earlier]) if helpers else ""
        return Check(test.source, seed, checked, helpers, code)

    def shared_mistakes(self, passed: Results) -> Iterator[str]:
        """Pairs of failed tasks that share a function which the student made up."""
        tasks = [
            n
            for ns in self.defined
            for n in ns
            if any(n in u for u in self.used.values())
        ]
        failed = {
            name: self.calls.reached([name], tasks) & self.calls.functions - {*tasks}
            for name in tasks
            if any(name in uses and not passed.get(c) for c, uses in self.used.items())
        }
        for one, other in combinations(failed, 2):
            if shared := sorted(failed[one] & failed[other]):
                yield (
                    f"one mistake may have cost twice: {one} and {other} both failed, "
                    f"and both use {', '.join(shared)}"
                )
