"""Say why a submission needs a person's look. A flag changes no mark."""

# mypy: disable-error-code="import-untyped"
import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import determine_grade, is_locked

from mlia_svm.book import notebooks_folder
from mlia_svm.course.classroom.similarity import near_copies
from mlia_svm.course.classroom.solutions import is_test, read_cells

KEY = "mlia_svm_flags"  # in the resources, and then in the graded notebook's metadata
# The kernel does not see what a shell command opens.
LEADS_TO_SOLUTIONS = re.compile(
    r"^[^#\n]*?(notebooks_folder|\b_book\b|notebooks\W+assignments|course\.classroom"
    r"|\.\.\W+source\b)",
    re.M,
)


class FlagSubmission(NbGraderPreprocessor):
    """Add what the code shows to what the kernel saw, and log the submission's marks."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        names = resources["nbgrader"]
        own = [cell for cell in nb.cells if not is_locked(cell)]
        flags = [*resources.get(KEY, [])]

        code = "\n".join(cell.source for cell in own if cell.cell_type == "code")
        if found := sorted(set(LEADS_TO_SOLUTIONS.findall(code))):
            flags.append(f"its code mentions {', '.join(found)}")
        packaged = notebooks_folder() / "assignments" / f"{names['notebook']}.ipynb"
        copied = [
            name
            for path in (source_path(self, names), packaged)
            if path.is_file()
            for name in near_copies(own, read_cells(path))
        ]
        if copied:
            cells = ", ".join(dict.fromkeys(copied))
            flags.append(f"it is nearly identical to the model solution in {cells}")

        nb.metadata[KEY] = flags
        marks = [determine_grade(cell) for cell in nb.cells if is_test(cell)]
        who = f"{names['student']}, {names['notebook']}"
        self.log.info("%s: %g marks by check", who, sum(mark for mark, _ in marks))
        for flag in flags:
            self.log.warning("%s is flagged: %s", who, flag)
        return nb, resources


def source_path(preprocessor: NbGraderPreprocessor, names: dict[str, str]) -> Path:
    course = CourseDirectory(parent=preprocessor)
    folder = course.format_path(course.source_directory, ".", names["assignment"])
    return Path(folder) / f"{names['notebook']}.ipynb"


def stored_flags(course: CourseDirectory, work: Any) -> list[str]:
    """Those of a submitted assignment in the gradebook."""
    folder = course.format_path(course.autograded_directory, work.student.id, work.name)
    graded = sorted(Path(folder).glob("*.ipynb"))
    if not graded:
        return ["it was handed in, but could not be graded"]
    return [
        flag
        for path in graded
        for flag in nbformat.read(path, as_version=4).metadata.get(KEY, [])
    ]
