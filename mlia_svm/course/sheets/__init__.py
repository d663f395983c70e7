"""Problem sheets for the book's hand calculations, drawn from a seed, with worked solutions."""

from mlia_svm.course.sheets.folders import write_sheets
from mlia_svm.course.sheets.students import read_students

__all__ = ["read_students", "write_sheets"]
