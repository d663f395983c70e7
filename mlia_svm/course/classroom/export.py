"""Export grades so that a spreadsheet reads students' names and ids as text."""

# mypy: disable-error-code="import-untyped"
import csv
import io
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.plugins import ExportPlugin

from mlia_svm.writing import write_whole

COLUMNS = [
    *("assignment", "duedate", "timestamp"),
    *("student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
    "needs_manual_grade",
]


class SpreadsheetExport(ExportPlugin):
    """nbgrader's columns, and one more. Its own exporter quotes nothing, not even commas."""

    def export(self, gradebook: Gradebook) -> None:
        path = self.to or "grades.csv"
        self.log.info("Exporting grades to %s", path)
        text = io.StringIO()
        table = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        table.writerow(COLUMNS)
        table.writerows(
            map(as_text, row(gradebook, assignment, student))
            for assignment in gradebook.assignments
            if chosen(assignment.name, self.assignment)
            for student in gradebook.students
            if chosen(student.id, self.student)
        )
        # Without the byte-order mark, Excel garbles accents.
        write_whole(Path(path).resolve(), text.getvalue().encode("utf-8-sig"))


def chosen(name: str, names: list[Any]) -> bool:
    return not names or name in map(str, names)


def row(gradebook: Gradebook, assignment: Any, student: Any) -> list[Any]:
    try:
        work = gradebook.find_submission(assignment.name, student.id)
        when, raw, penalty = work.timestamp, work.score, work.late_submission_penalty
        unmarked = work.needs_manual_grade
    except MissingEntry:
        when, raw, penalty, unmarked = None, 0.0, 0.0, False
    return [
        *(assignment.name, assignment.duedate, when),
        *(student.id, student.last_name, student.first_name, student.email),
        *(raw, penalty, max(0.0, raw - penalty), assignment.max_score),
        "yes" if unmarked else "no",
    ]


def as_text(value: Any) -> Any:
    """An apostrophe in front stops a spreadsheet from running text as a formula."""
    formula = isinstance(value, str) and value.lstrip().startswith(tuple("=+-@"))
    return f"'{value}" if formula else value
