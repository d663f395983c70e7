"""Write a set of sheets and their solutions, in a new folder for each run."""

import re
import secrets
import shutil
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from mlia_svm.course.classroom.folders import make_folder
from mlia_svm.course.classroom.seed import check_seed
from mlia_svm.course.sheets import documents
from mlia_svm.course.sheets.drawing import draw_sheet
from mlia_svm.course.sheets.page import article, page
from mlia_svm.course.sheets.students import file_names
from mlia_svm.course.sheets.topics import TOPICS

MAX_COUNT, MAX_PROBLEMS = 100, 50_000


def write_sheets(
    folder: Path,
    seed: int | None = None,
    topics: Sequence[str] = tuple(TOPICS),
    count: int = 1,
    students: Sequence[str] = (),
) -> Path:
    """Write `count` problems of each topic for each student, or one sheet with no name.

    Return the new folder, which holds `sheets/` and `solutions/`.
    """
    _check(seed, topics, count, len(students))
    seed = secrets.randbits(63) if seed is None else seed
    options = f"--seed {seed} --topics {','.join(topics)} --count {count}"
    origin = f"Made by version {version('mlia-svm')}, with `{options}`."
    if students:
        origin += " Whoever has this seed can make every student's solution."
    target = _new_set(Path(folder))
    try:
        _fill(target, seed, topics, count, students, origin)
    except BaseException:
        shutil.rmtree(target, ignore_errors=True)  # or half a class might be handed out
        raise
    if students:
        print(f"Students:    {len(students)}")
    print(f"To hand out: {target / 'sheets'}")
    print(f"To keep:     {target / 'solutions'}")
    print(f"For the same numbers again: {options}")
    return target


def _check(seed: int | None, topics: Sequence[str], count: int, students: int) -> None:
    check_seed(seed)
    choices = f"choose from {', '.join(TOPICS)}"
    if not topics:
        raise ValueError(f"no topic is given; {choices}")
    for place, topic in enumerate(topics):
        if topic not in TOPICS:
            raise ValueError(f"there is no topic {topic!r}; {choices}")
        if topic in topics[:place]:
            raise ValueError(f"the topic {topic} is given twice; for more, use --count")
    if not 1 <= count <= MAX_COUNT:
        raise ValueError(f"the count must be from 1 to {MAX_COUNT}, got {count}")
    if (problems := students * len(topics) * count) > MAX_PROBLEMS:
        raise ValueError(
            f"that is {problems:,} problems, and the limit is {MAX_PROBLEMS:,}; "
            "split the class, and use one seed"
        )


def _new_set(folder: Path) -> Path:
    """A run owns the folder that it creates, so it can neither overwrite nor mix with another."""
    make_folder(folder)
    names = (re.fullmatch(r"set-(\d+)", path.name) for path in folder.iterdir())
    number = max((int(name[1]) for name in names if name), default=0)
    while True:
        number += 1
        with suppress(FileExistsError):  # another run was quicker
            (target := folder / f"set-{number}").mkdir()
            return target


def _fill(
    target: Path,
    seed: int,
    topics: Sequence[str],
    count: int,
    students: Sequence[str],
    origin: str,
) -> None:
    sheets, solutions = target / "sheets", target / "solutions"
    sheets.mkdir()
    solutions.mkdir(0o700)  # for a shared machine
    endings = [f"-{name}" for name in file_names(students)]
    articles, key = [], [f"# Answer key\n\n{origin}\n"]
    for student, ending in zip(students or [""], endings or [""], strict=True):
        questions = draw_sheet(seed, student, topics, count)
        # The solution first, so that a killed run leaves no sheet without one.
        solution = documents.solution(student, questions, origin)
        _write(solutions, f"solution{ending}", "solution", solution)
        sheet = documents.sheet(student, questions)
        articles.append(_write(sheets, f"sheet{ending}", "sheet", sheet))
        key.append(documents.answer_key(student, questions))
    _write(solutions, "answer-key", "key", "\n".join(key))
    if students:
        everyone = page("all-sheets", "sheet", articles)
        (sheets / "all-sheets.html").write_bytes(everyone.encode())


def _write(folder: Path, name: str, kind: str, markdown: str) -> str:
    """Write a document as Markdown and as HTML, and return its article."""
    body = article(markdown)
    (folder / f"{name}.md").write_bytes(markdown.encode())
    (folder / f"{name}.html").write_bytes(page(name, kind, [body]).encode())
    return body
