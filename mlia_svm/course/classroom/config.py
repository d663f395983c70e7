"""The nbgrader settings that the assignments need. A course's config file calls this."""

# mypy: disable-error-code="import-untyped"
from pathlib import Path

from nbgrader.converters import Autograde, GenerateFeedback
from nbgrader.preprocessors import Execute
from traitlets.config import Config

from mlia_svm.course.classroom.quiet import quieten

OURS = "mlia_svm.course.classroom"


def configure(c: Config, course: Path) -> None:
    c.CourseDirectory.root = str(course)
    c.ExportApp.plugin_class = f"{OURS}.export.SpreadsheetExport"
    quieten()

    # A rubric sits in its question's cell. Grading puts it back, so that the marker
    # sees it above the answer. Feedback takes it out again, and the hidden tests too.
    c.ClearMarkScheme.enforce_metadata = False
    c.GenerateFeedback.preprocessors = [
        f"{OURS}.hiding.HideFromStudents",
        *GenerateFeedback.preprocessors.default(),
    ]
    c.Autograde.sanitize_preprocessors = [
        f"{OURS}.repair.RepairCells",
        *Autograde.sanitize_preprocessors.default(),
    ]
    c.Autograde.autograde_preprocessors = [
        *(
            f"{OURS}.execute.ExecuteSubmission" if step is Execute else step
            for step in Autograde.autograde_preprocessors.default()
        ),
        f"{OURS}.flags.FlagSubmission",
    ]
