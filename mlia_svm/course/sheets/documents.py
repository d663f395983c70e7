"""A student's sheet, its worked solution and its answer key, as Markdown."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from string import ascii_lowercase

from mlia_svm.course.sheets.latex import table
from mlia_svm.course.sheets.question import Part, Question


def sheet(student: str, questions: Sequence[Question]) -> str:
    """It is given no seed, so it cannot show one."""
    advice = "Show your working, and give exact fractions."
    top = _heading("Problem sheet", student, questions, advice)
    return _joined(*top, *_problems(questions, lambda part: []))


def solution(student: str, questions: Sequence[Question], origin: str) -> str:
    note = "The numbers of equations are those of the mlia-svm book."
    top = _heading("Worked solution", student, questions, note)
    return _joined(*top, origin, *_problems(questions, lambda part: part.working))


def answer_key(student: str, questions: Sequence[Question]) -> str:
    rows = [
        [
            str(number),
            " ".join(f"{label} {part.answer}." for label, part in _labelled(question)),
            "+".join(str(part.marks) for part in question.parts),
        ]
        for number, question in enumerate(questions, 1)
    ]
    title = _titled(f"Sheet {code(questions)}", student)
    return _joined(f"## {title}", table(["Problem", "Answers", "Marks"], rows))


def code(questions: Sequence[Question]) -> str:
    """Matches a printed sheet to its solution. It is a digest of what the sheet shows."""
    shown = "".join(block for question in questions for block in question.statement)
    return hashlib.sha256(shown.encode()).hexdigest()[:6].upper()


def _heading(
    title: str, student: str, questions: Sequence[Question], note: str
) -> list[str]:
    marks = sum(question.marks for question in questions)
    return [
        f"# {_titled(title, student)}",
        f"Support vector machines. Sheet {code(questions)}, {marks} marks. {note}",
    ]


def _titled(title: str, student: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>$&#|~{}^@]", r"\\\g<0>", student)
    return f"{title}: {text}" if student else title


def _problems(
    questions: Sequence[Question], below: Callable[[Part], list[str]]
) -> Iterator[str]:
    for number, question in enumerate(questions, 1):
        yield f"## {number}. {question.title} ({question.marks} marks)"
        yield from question.statement
        for label, part in _labelled(question):
            marks = f"{part.marks} mark{'s' if part.marks > 1 else ''}"
            yield f"{label} {part.task} *({marks})*"
            yield from below(part)


def _labelled(question: Question) -> Iterator[tuple[str, Part]]:
    for letter, part in zip(ascii_lowercase, question.parts, strict=False):
        yield f"**({letter})**", part


def _joined(*blocks: str) -> str:
    return "\n\n".join(blocks) + "\n"
