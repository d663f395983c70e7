"""Give a submission's cells their roles back, before it is graded."""

# mypy: disable-error-code="import-untyped"
from typing import Any

from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.nbgraderformat import SCHEMA_VERSION
from nbgrader.preprocessors import NbGraderPreprocessor

from mlia_svm.course.classroom.hiding import as_released


class RepairCells(NbGraderPreprocessor):
    """Take nothing from a cell's metadata but its name, and the rest from the gradebook.

    Left alone, nbgrader stops grading the whole class at one cell with no schema version,
    and gives full marks to a test cell that is tagged to be skipped.
    """

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        names = resources["nbgrader"]
        with Gradebook(names["db_url"]) as gradebook:
            notebook = gradebook.find_notebook(names["notebook"], names["assignment"])
            roles = roles_in(notebook)
            locked = {c.name: c.source for c in notebook.source_cells if c.locked}

        expected, edited = len(roles), list[str]()
        for cell in reversed(nb.cells):  # of two copies of a cell, the last counts
            old = cell.metadata.get("nbgrader")
            name = str(old.get("grade_id")) if isinstance(old, dict) else ""
            cell.metadata = {"nbgrader": roles.pop(name)} if name in roles else {}
            if cell.metadata and name in locked:
                if (
                    cell.source.split()
                    != as_released(locked[name], self.config).split()
                ):
                    edited.insert(0, name)
                # nbgrader would take the return of the hidden tests for an edit.
                cell.source = locked[name]
        if len(roles) == expected:
            raise ValueError("this notebook has none of the assignment's cells")
        for what, cells in (
            ("edited these locked cells, which were put back", edited),
            ("deleted these cells, which earn nothing", roles),
        ):
            if cells:
                self.log.warning("%s %s: %s", names["student"], what, ", ".join(cells))
        return nb, resources


def roles_in(notebook: Any) -> dict[Any, dict[str, Any]]:
    graded = {cell.name: cell.max_score for cell in notebook.grade_cells}
    tasks = {cell.name: cell.max_score for cell in notebook.task_cells}
    solutions, points = {cell.name for cell in notebook.solution_cells}, graded | tasks
    return {
        cell.name: {
            "schema_version": SCHEMA_VERSION,
            "grade_id": cell.name,
            "cell_type": cell.cell_type,
            "grade": cell.name in graded,
            "task": cell.name in tasks,
            "solution": cell.name in solutions,
            "locked": cell.locked,
        }
        | ({"points": points[cell.name]} if cell.name in points else {})
        for cell in notebook.source_cells
    }
