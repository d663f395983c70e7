"""Run a submission so that a cell which hangs, or kills the kernel, costs only itself."""

# mypy: disable-error-code="import-untyped"
from typing import Any

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import Execute

from mlia_svm.course.classroom.solutions import is_test

TOO_SLOW = "This cell ran out of time. Look for a loop that never ends."
DIED = "The kernel died in this cell. Look for exit(), or for a huge array."


class ExecuteAroundFaults(Execute):
    """After such a cell, start a new kernel and run the notebook again without it."""

    def preprocess(
        self, nb: NotebookNode, resources: Any = None, km: Any = None
    ) -> Any:
        # A loop can swallow an interrupt, and the cells after it would then never run.
        self.interrupt_on_timeout, self.shutdown_kernel = False, "immediate"
        self.record_timing = False
        self.settled: set[int] = set()
        self.running: int | None = None
        while True:
            try:
                return super().preprocess(nb, resources, km)
            except (CellTimeoutError, DeadKernelError) as fault:
                if self.running is None:
                    raise
                words = DIED if isinstance(fault, DeadKernelError) else TOO_SLOW
                student = resources["nbgrader"]["student"]
                self.log.warning("%s, cell %d: %s", student, self.running + 1, words)
                words += " The rest of the notebook was graded without it."
                nb.cells[self.running].outputs = [error(type(fault).__name__, words)]
                self.settled.add(self.running)
                self.running = None

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> Any:
        if index not in self.settled:
            self.running = index
            self.run_cell_once(cell, resources, index)
            if is_test(cell):
                self.settled.add(index)  # a test defines nothing, so once is enough
        return cell, resources

    def run_cell_once(self, cell: NotebookNode, resources: Any, index: int) -> None:
        super().preprocess_cell(cell, resources, index)

    def on_cell_executed(self, **details: Any) -> None:
        # After exit() the kernel replies first and dies later, in an innocent cell.
        payload = details["execute_reply"]["content"].get("payload", [])
        if any(part.get("source") == "ask_exit" for part in payload):
            raise DeadKernelError("exit() was called")
        super().on_cell_executed(**details)


def error(name: str, words: str) -> NotebookNode:
    """An output that costs a test cell its marks."""
    return new_output("error", ename=name, evalue="", traceback=[words])
