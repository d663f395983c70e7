"""Run a submission, and give a check cell its marks only if the real checks have passed."""

# mypy: disable-error-code="import-untyped"
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import determine_grade, setenv

from mlia_svm.course.classroom import flags
from mlia_svm.course.classroom.faults import ExecuteAroundFaults, error
from mlia_svm.course.classroom.mailbox import FOLDER_VARIABLE, MAGIC, Mailbox
from mlia_svm.course.classroom.seed import assignment_seed
from mlia_svm.course.classroom.solutions import Solutions, is_test, name_of, read_cells

KERNEL_ARGUMENTS = [
    "--IPKernelApp.ignore_cwd=True",
    "--IPKernelApp.exec_lines=__import__('importlib')"
    f".import_module('{__package__}.kernel').start()",
]
BYPASSED = "This check did not run to its end, so it earns nothing."


class ExecuteSubmission(ExecuteAroundFaults):
    """A cell that calls `check_task` goes to the examiner of `kernel.py`. Others run as usual."""

    def preprocess(
        self, nb: NotebookNode, resources: Any = None, km: Any = None
    ) -> Any:
        names = resources["nbgrader"]
        others = [a for a in self.extra_arguments if a not in KERNEL_ARGUMENTS]
        self.extra_arguments: list[str] = others + KERNEL_ARGUMENTS
        course = Path(self.config.CourseDirectory.root)
        self.seed = assignment_seed(course, names["assignment"])
        source = flags.source_path(self, names)
        if not source.is_file():
            self.log.warning("Without %s, one mistake may cost several tasks", source)
        model = read_cells(source) if source.is_file() else []
        self.solutions = Solutions(model, nb.cells)

        with TemporaryDirectory() as folder, setenv(**{FOLDER_VARIABLE: folder}):
            self.mailbox, self.sockets = Mailbox(Path(folder)), f"{folder}/kernel"
            nb, resources = super().preprocess(nb, resources, km)
            shared = self.solutions.shared_mistakes(self.results())
            resources[flags.KEY] = [*self.mailbox.flags, *shared]
        return nb, resources

    def create_kernel_manager(self) -> Any:
        manager = super().create_kernel_manager()
        if os.name == "posix":  # over TCP, every kernel warns that others could listen
            manager.transport, manager.ip = "ipc", self.sockets
        return manager

    def run_cell_once(self, cell: NotebookNode, resources: Any, index: int) -> None:
        source = cell.source
        if not (is_test(cell) and "check_task" in source):
            return super().run_cell_once(cell, resources, index)
        self.mailbox.post(self.solutions.check(cell, self.seed, self.results()))
        cell.source = f"%{MAGIC}"
        try:
            super().run_cell_once(cell, resources, index)
        finally:
            cell.source = source
        if not self.mailbox.passed and not any("ename" in out for out in cell.outputs):
            cell.outputs.insert(0, error("NotPassed", BYPASSED))
            self.mailbox.flag("it kept a check from running, or hid its failure")

    def results(self) -> dict[str, bool | None]:
        """Whether each test cell has all its marks, or None if it is still to run."""
        return {
            name_of(cell): _has_full_marks(cell) if index in self.settled else None
            for index, cell in enumerate(self.nb.cells)
            if is_test(cell)
        }


def _has_full_marks(cell: NotebookNode) -> bool:
    marks, most = determine_grade(cell)
    return bool(marks == most)
