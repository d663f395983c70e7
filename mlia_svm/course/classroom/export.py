"""Export grades so that a spreadsheet reads students' names and ids as text."""

# mypy: disable-error-code="import-untyped"
import csv
import io
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import ExportPlugin

from mlia_svm.course.classroom.flags import stored_flags
from mlia_svm.writing import write_whole

STUDENT = "student_id", "last_name", "first_name", "email"
COLUMNS = [
    *("assignment", "duedate", "timestamp", *STUDENT),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
    *("needs_manual_grade", "flags"),
]
Row = dict[str, Any]


class SpreadsheetExport(ExportPlugin):
    """nbgrader's table with two more columns, and a second with one row for each student.

    nbgrader's own exporter quotes nothing, not even commas.
    """

    def export(self, gradebook: Gradebook) -> None:
        path, course = Path(self.to or "grades.csv"), CourseDirectory(parent=self)
        assignments = [
            a for a in gradebook.assignments if chosen(a.name, self.assignment)
        ]
        students = [s for s in gradebook.students if chosen(s.id, self.student)]
        rows = [row(gradebook, course, a, s) for a in assignments for s in students]
        self.write(path, COLUMNS, [[r[name] for name in COLUMNS] for r in rows])

        names = [assignment.name for assignment in assignments]
        self.write(
            path.with_stem(f"{path.stem}_by_student"),
            [*STUDENT, *names, "total", "max_total", "needs_manual_grade", "flags"],
            [totals(rows[k :: len(students)]) for k in range(len(students)) if rows],
        )

    def write(self, path: Path, columns: list[str], rows: list[list[Any]]) -> None:
        self.log.info("Exporting grades to %s", path)
        text = io.StringIO()
        table = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        table.writerows(map(as_text, values) for values in [columns, *rows])
        # Without the byte-order mark, Excel garbles accents.
        write_whole(path.resolve(), text.getvalue().encode("utf-8-sig"))


def chosen(name: str, names: list[Any]) -> bool:
    return not names or name in map(str, names)


def row(
    gradebook: Gradebook, course: CourseDirectory, assignment: Any, student: Any
) -> Row:
    try:
        work = gradebook.find_submission(assignment.name, student.id)
        when, raw, penalty = work.timestamp, work.score, work.late_submission_penalty
        unmarked, flags = work.needs_manual_grade, stored_flags(course, work)
    except MissingEntry:
        when, raw, penalty, unmarked, flags = None, 0.0, 0.0, False, []
    values = [
        *(assignment.name, assignment.duedate, when),
        *(student.id, student.last_name, student.first_name, student.email),
        *(raw, penalty, max(0.0, raw - penalty), assignment.max_score),
        *("yes" if unmarked else "no", "; ".join(flags)),
    ]
    return dict(zip(COLUMNS, values, strict=True))


def totals(rows: list[Row]) -> list[Any]:
    """One student's rows, side by side."""
    scores = [r["score"] for r in rows]
    return [
        *(rows[0][name] for name in STUDENT),
        *(*scores, sum(scores), sum(r["max_score"] for r in rows)),
        "yes" if any(r["needs_manual_grade"] == "yes" for r in rows) else "no",
        "; ".join(f"{r['assignment']}: {r['flags']}" for r in rows if r["flags"]),
    ]


def as_text(value: Any) -> Any:
    """An apostrophe in front stops a spreadsheet from running text as a formula."""
    formula = isinstance(value, str) and value.lstrip().startswith(tuple("=+-@"))
    return f"'{value}" if formula else value
