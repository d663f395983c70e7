"""A course folder of commit 282e4b5 still grades. The JSON file holds cells of that commit."""

import json
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook
from traitlets.config import Config

from mlia_svm import smo
from mlia_svm.course import EXERCISES, CheckFailed, check
from mlia_svm.course.assignments import check_task
from mlia_svm.course.classroom.execute import ExecuteSubmission

STORED = json.loads(Path(__file__).with_name("first_edition.json").read_text("utf-8"))
CELLS = {name: "".join(lines) for name, lines in STORED["cells"].items()}
STUDENTS_OWN = """
from mlia_svm.core import clearance
from mlia_svm.smo import *
from mlia_svm.smo.bias import sets_floor

def in_low(*_):
    raise ValueError("a new name is the student's own")

for rule in most_violating, second_order:
    print(climb(X @ X.T, y, 0.001, rule)[0].max(), edge_bias(3, 1))
"""


@pytest.mark.parametrize("name", STORED["task ids"])
def test_each_stored_id_is_checked_under_its_own_name(name):
    def unfinished(*_):
        raise NotImplementedError

    with pytest.raises(CheckFailed) as failure:
        check_task(name, unfinished)
    report = failure.value.report
    assert (report.kind, report.exercise.name) == ("unfinished", name)
    assert report.exercise.task.startswith(f"{name.partition(',')[0]}(")


def test_the_stored_cells_pass_and_fail_as_they_did_in_the_graders_kernel(tmp_path):
    sources = CELLS | {
        "own": STUDENTS_OWN,
        "slip": CELLS["2-pair_step"].replace("elif slope != 0", "elif False"),
        **{f"slip-{k}": CELLS[f"2-test-3{k}"] for k in "abc"},
    }
    notebook = new_notebook(cells=[new_code_cell(s, id=k) for k, s in sources.items()])
    (tmp_path / "seed.txt").write_text("7")
    grader = ExecuteSubmission(
        config=Config(CourseDirectory=Config(root=str(tmp_path))), timeout=900
    )
    grader.preprocess(notebook, {"nbgrader": {"assignment": "old", "notebook": "old"}})

    outputs = {cell.id: cell.outputs for cell in notebook.cells}
    errors = {k: out.ename for k in outputs for out in outputs[k] if "ename" in out}
    assert errors == {"slip-c": "CheckFailed"}
    assert "".join(out.text for out in outputs["own"]) == "0.001 2\n" * 2


@pytest.mark.parametrize("name", ["clearance", "best_ceiling", "widest_street"])
def test_the_old_names_are_unknown_everywhere_else(name):
    assert not hasattr(smo, name)
    with pytest.raises(ValueError, match=f"no exercise.*{', '.join(EXERCISES)}"):
        check(name, print)
