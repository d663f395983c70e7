"""Checks that name the mistake in a student's function, and the catalogue of mistakes."""

from mlia_svm.course.checking import CheckFailed, check, diagnose, task
from mlia_svm.course.exercise import Cause, Clue, Exercise
from mlia_svm.course.exercises import EXERCISES
from mlia_svm.course.invariants import broken_invariants, first_violation
from mlia_svm.course.lookalikes import formula
from mlia_svm.course.mistakes import MISTAKES, Mistake
from mlia_svm.course.plain_incas import PlainINCAS
from mlia_svm.course.plain_pegasos import PlainPegasos
from mlia_svm.course.plain_smo import PlainSMO
from mlia_svm.course.report import Report

__all__ = [
    "EXERCISES",
    "MISTAKES",
    "Cause",
    "CheckFailed",
    "Clue",
    "Exercise",
    "Mistake",
    "PlainINCAS",
    "PlainPegasos",
    "PlainSMO",
    "Report",
    "broken_invariants",
    "check",
    "diagnose",
    "first_violation",
    "formula",
    "task",
]
