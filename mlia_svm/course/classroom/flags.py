"""Say why a submission needs a person's look. A flag changes no mark."""

# mypy: disable-error-code="import-untyped"
import re
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import determine_grade, is_locked

from mlia_svm.book import notebooks_folder
from mlia_svm.course.classroom.similarity import near_copies
from mlia_svm.course.classroom.solutions import is_test, own_code, read_cells

KEY = "mlia_svm_flags"  # in the resources, and then in the metadata of a cell that lists them
# The kernel sees neither what a shell command opens, nor a fake that is never used.
SUSPECT = re.compile(
    r"^[^#\n]*?(notebooks_folder|\b_book\b|notebooks\W+assignments|course\.classroom"
    r"|\.\.\W+source\b|def check_task|check_task *=)",
    re.M,
)


class FlagSubmission(NbGraderPreprocessor):
    """Add what the code shows to what the kernel saw, and log the submission's marks."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        names = resources["nbgrader"]
        own = [cell for cell in nb.cells if not is_locked(cell)]
        flags = [*resources.get(KEY, [])]

        code = "\n".join(own_code(nb.cells))
        if found := sorted(set(SUSPECT.findall(code))):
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

        if flags:
            show_the_marker(flags, nb, names)
        marks = [determine_grade(cell) for cell in nb.cells if is_test(cell)]
        who = f"{names['student']}, {names['notebook']}"
        self.log.info("%s: %g marks by check", who, sum(mark for mark, _ in marks))
        for flag in flags:
            self.log.warning("%s is flagged: %s", who, flag)
        return nb, resources


def show_the_marker(flags: list[str], nb: NotebookNode, names: dict[str, str]) -> None:
    """List the flags at the top of the marking page, and raise the formgrader's own."""
    lines = [f"    {' '.join(flag.split())}" for flag in flags]  # as code, to stay text
    text = "\n".join(["**Flagged.** The student does not see this cell.\n", *lines])
    cell = new_markdown_cell(text, metadata={KEY: flags})
    if nb.nbformat_minor < 5:  # cells had no ids then
        del cell["id"]
    nb.cells.insert(0, cell)
    with Gradebook(names["db_url"]) as gradebook:
        keys = names["notebook"], names["assignment"], names["student"]
        gradebook.find_submission_notebook(*keys).flagged = True
        gradebook.db.commit()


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
        for cell in read_cells(path)[:1]
        for flag in cell.metadata.get(KEY, [])
    ]
