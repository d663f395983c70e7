"""A course folder in which the commands of docs/teaching.md are run, with real nbgrader."""

import html
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import nbformat
from nbgrader.api import Gradebook

from tests.course.assignment_notebooks import cells, role

MANUAL = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text("utf-8")


class Course:
    def __init__(self, home):
        self.home, self.folder = home, home / "svm-course"
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "JUPYTER_CONFIG_DIR": str(home / "config"),
            "JUPYTER_DATA_DIR": str(home / "data"),
            "IPYTHONDIR": str(home / "ipython"),
            "OMP_NUM_THREADS": "1",
        }

    def run(self, command, cwd=None, status=0):
        done = subprocess.run(
            shlex.split(command),
            cwd=cwd or self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done.stderr + done.stdout

    def follow(self, command, **options):
        assert re.search(rf"[\n`]{re.escape(command)}[\n`]", MANUAL)
        return self.run(command, **options)

    def filled_in(self, name, *roles, **answers):
        """The released notebook, with the model's cells of these roles, and then `answers`."""
        notebook = nbformat.read(self.folder / "release" / name / f"{name}.ipynb", 4)
        source = cells(self.folder / "source" / name / f"{name}.ipynb")
        for cell, model in zip(notebook.cells, source, strict=True):
            if role(cell) in roles:
                cell.source = model.source
            if cell.id in answers:
                cell.source = answers[cell.id](cell.source)
        return notebook

    def hand_in(self, student, name, notebook):
        folder = self.folder / "submitted" / student / name
        folder.mkdir(parents=True)
        text = notebook if isinstance(notebook, str) else nbformat.writes(notebook)
        (folder / f"{name}.ipynb").write_text(text, "utf-8")

    def marks(self, student, name):
        with Gradebook(f"sqlite:///{self.folder / 'gradebook.db'}") as book:
            grades = book.find_submission_notebook(name, name, student).grades
            return {
                grade.name: SimpleNamespace(
                    score=grade.score,
                    most=grade.max_score,
                    open=grade.needs_manual_grade,
                )
                for grade in grades
            }

    def lost(self, student, name):
        marks = self.marks(student, name).items()
        return {
            k for k, mark in marks if k.startswith("test") and mark.score < mark.most
        }

    def graded(self, student, name):
        return self.folder / "autograded" / student / name / f"{name}.ipynb"

    def feedback(self, student, name):
        return text_of(self.folder / "feedback" / student / name / f"{name}.html")


def text_of(page):
    markup = page.read_text("utf-8")
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def add_the_manuals_task(path):
    """Put the three cells of "A task of your own" after task 2, as the panel would."""
    recipe = MANUAL.partition("### A task of your own")[2]
    text, answer, test = re.findall(r"```(?:text|py)\n(.*?)\n```", recipe, re.S)[:3]
    new = [
        nbformat.v4.new_markdown_cell(text, id="task-room"),
        nbformat.v4.new_code_cell(answer, id="room"),
        nbformat.v4.new_code_cell(test, id="test-room"),
    ]
    for cell in new:
        is_answer, is_test = cell.id == "room", cell.id == "test-room"
        cell.metadata.nbgrader = {
            "schema_version": 3,
            "grade_id": cell.id,
            "solution": is_answer,
            "locked": not is_answer,
            "grade": is_test,
        } | ({"points": 3} if is_test else {})
    notebook = nbformat.read(path, 4)
    place = [cell.id for cell in notebook.cells].index("test-2") + 1
    notebook.cells[place:place] = new
    nbformat.write(notebook, path)
