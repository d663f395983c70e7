"""Take the hidden tests, the rubrics and the flags out of what a student gets back."""

# mypy: disable-error-code="import-untyped"
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import (
    ClearHiddenTests,
    ClearMarkScheme,
    NbGraderPreprocessor,
)
from nbgrader.utils import is_locked
from traitlets import List
from traitlets.config import Config

from mlia_svm.course.classroom.flags import KEY


def as_released(source: str, config: Config) -> str:
    """A locked cell as the students got it."""
    cell = NotebookNode(source=source, metadata={})
    for step in ClearHiddenTests, ClearMarkScheme:
        settings = config[step.__name__] | {"enforce_metadata": False}
        step(**settings).preprocess_cell(cell, {}, 0)
    return str(cell.source)


class HideFromStudents(NbGraderPreprocessor):
    """Only in locked cells: nbgrader's own steps fail on a stray marker in an answer."""

    # The HTML exporter sets this on every step, and warns of those that refuse it.
    display_data_priority = List[str]().tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        nb.cells = [cell for cell in nb.cells if KEY not in cell.metadata]
        for cell in filter(is_locked, nb.cells):
            cell.source = as_released(cell.source, self.config)
        return nb, resources
