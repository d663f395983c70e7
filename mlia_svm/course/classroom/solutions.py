"""The model solutions in an assignment's source, and which check cell judges which."""

# mypy: disable-error-code="import-untyped"
import ast
from collections.abc import Mapping
from pathlib import Path

import nbformat
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from mlia_svm.course.classroom.mailbox import Check


def parsed(source: str) -> ast.Module:
    """A cell's code, magics included. One that Python cannot read is empty."""
    try:
        return ast.parse(TransformerManager().transform_cell(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def name_of(cell: NotebookNode) -> str:
    return str(cell.metadata.nbgrader.grade_id)


def is_test(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and is_grade(cell) and not is_solution(cell)


def read_cells(path: Path) -> list[NotebookNode]:
    return list(nbformat.read(path, as_version=4).cells)


class Solutions:
    def __init__(self, cells: list[NotebookNode]) -> None:
        code = [cell for cell in cells if cell.cell_type == "code"]
        self.answers = [c.source for c in code if is_solution(c) and not is_grade(c)]
        self.defined = list(map(functions_in, self.answers))
        self.used = {name_of(c): _names(c.source) for c in code if is_test(c)}

    def check(
        self, test: NotebookNode, seed: int, passed: Mapping[str, bool | None]
    ) -> Check:
        """`passed` has the submission's test cells, with None for those not yet run.

        A right version is lent only once its own task's marks are settled. Before that,
        a submission could keep it and hand it in.
        """
        used = _names(test.source)
        judged = [k for k, names in enumerate(self.defined) if used & {*names}]
        checked = [name for k in judged for name in self.defined[k]]
        earlier, helpers = min(judged, default=0), []
        for names in self.defined[:earlier]:
            tests = [cell for cell, uses in self.used.items() if uses & {*names}]
            results = [passed.get(cell, False) for cell in tests]
            if False in results and None not in results:
                helpers += names
        code = "\n".join(self.answers[:earlier]) if helpers else ""
        return Check(test.source, seed, checked, helpers, code)


def functions_in(source: str) -> list[str]:
    return [
        node.name for node in parsed(source).body if isinstance(node, ast.FunctionDef)
    ]


def _names(source: str) -> set[str]:
    return {node.id for node in ast.walk(parsed(source)) if isinstance(node, ast.Name)}
