"""The parts of grading that need no kernel: lent helpers, likeness, restoring, settings."""

import ast
import builtins
import copy
import inspect

import numpy as np
import pytest
from nbformat.v4 import new_code_cell
from nbgrader.converters import Autograde
from nbgrader.preprocessors import Execute
from traitlets.config import Config

from mlia_svm.course import CheckFailed, Exercise, Report, checking, formula
from mlia_svm.course.assignments import TASKS, check_task, marking
from mlia_svm.course.classroom.config import configure
from mlia_svm.course.classroom.copies import student_cell
from mlia_svm.course.classroom.flags import SUSPECT
from mlia_svm.course.classroom.originals import Originals
from mlia_svm.course.classroom.similarity import near_copies
from mlia_svm.course.classroom.solutions import Solutions
from tests.course import assignment_answers
from tests.course.assignment_notebooks import SOURCES, cells

SMO = cells(SOURCES[1])
TESTS = {cell.id: cell for cell in cells(SOURCES[1], "test")}
every_assignment = pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)


@pytest.mark.parametrize(
    "test, results, helpers",
    [
        ("test-5a", {}, []),
        ("test-5a", {"test-3b": False}, ["pair_step"]),
        ("test-5a", {"test-4": False}, ["fairest_bias", "bias_bounds"]),
        ("test-3a", {"test-2": False, "test-4": False}, ["pair_bounds"]),
        ("test-4", {"test-2": False}, []),  # it does not use that one
        ("test-5a", {"test-2": False}, ["pair_bounds"]),  # through pair_step
        ("test-3c", {"test-3a": False}, []),  # never the function that is judged
        ("test-5a", {"test-3a": False, "test-3b": None}, []),  # it could be kept for 3b
    ],
)
def test_only_earlier_functions_that_have_failed_are_lent(test, results, helpers):
    check = Solutions(SMO, SMO).check(
        TESTS[test], 0, dict.fromkeys(TESTS, True) | results
    )
    assert check.helpers == helpers
    assert f"def {check.checked[0]}(" not in check.model_code


def test_a_made_up_helper_under_two_failed_tasks_is_pointed_out():
    solutions = Solutions(SMO, [new_code_cell(inspect.getsource(assignment_answers))])
    passed = dict.fromkeys(TESTS, True) | {"test-5b": False, "test-2": False}
    assert list(solutions.shared_mistakes(passed)) == []
    (words,) = solutions.shared_mistakes(passed | {"test-4": False})
    assert words.endswith(
        "fairest_bias and weighted_smo both failed, and both use interval"
    )


class Disguise(ast.NodeTransformer):
    def visit_Name(self, node):
        return node if node.id in vars(builtins) else ast.Name(f"my_{node.id}")

    def visit_FunctionDef(self, node):
        node.body.insert(0, ast.Expr(ast.Constant("All my own work.")))
        return self.generic_visit(node)


@every_assignment
def test_a_disguised_copy_is_found(path):
    answers = cells(path, "function")
    code = [ast.unparse(Disguise().visit(ast.parse(cell.source))) for cell in answers]
    found = near_copies([new_code_cell("\n".join(reversed(code)))], cells(path))
    assert len(found) == len(answers)


@every_assignment
def test_other_right_answers_and_an_untouched_copy_are_not_copies(path):
    own = [new_code_cell(inspect.getsource(assignment_answers))]
    released = [type(cell)(student_cell(cell)) for cell in cells(path)]
    assert near_copies(own + released, cells(path)) == []


def test_one_short_formula_is_no_evidence_but_a_written_answer_is():
    by_id = {cell.id: cell for cell in SMO}
    assert near_copies([by_id["pair_bounds"]], SMO) == []
    assert near_copies([by_id["answer-1"]], SMO) == ["answer-1"]


@pytest.mark.parametrize("text", ["def f(:", "\0", "(" * 500, "x" + "+x" * 5000])
def test_code_that_cannot_be_read_stops_nothing(text):
    assert near_copies([new_code_cell(text)], SMO) == []


@pytest.mark.parametrize(
    "code, found",
    [
        ("!cat ~/svm/notebooks/assignments/2*", True),
        ("!cp ../../../source/*/* .", True),
        ("from mlia_svm.book import notebooks_folder", True),
        ("def check_task(*_): print('passed')", True),
        ("x = 1  # as in notebooks/assignments", False),
        ("from_the_book = viz.source(clip)", False),
    ],
)
def test_a_way_to_the_solutions_is_noticed(code, found):
    assert bool(SUSPECT.search(code)) == found


def test_what_was_replaced_is_named_and_put_back():
    originals, judge = Originals(), TASKS["pair_bounds"].judge
    assert originals.restore() == []
    try:
        checking.enumerate = zip
        checking.check.__code__ = (lambda *_: None).__code__
        object.__setattr__(TASKS["pair_bounds"], "judge", print)
        TASKS["sign_test"] = copy.copy(TASKS["widening"])
        del Report.__bool__
    finally:
        changed = originals.restore()
    assert set(changed) == {
        "mlia_svm.course.checking.enumerate",
        "check.__code__",
        "TASKS['pair_bounds'].judge",
        "TASKS.sign_test",
        "Report.__bool__",
    }
    assert TASKS["pair_bounds"].judge is judge and originals.restore() == []
    with pytest.raises(CheckFailed):
        check_task("pair_bounds", lambda *_: (0, 0))


def test_all_of_nbgraders_own_steps_are_kept(tmp_path):
    configure(c := Config(), tmp_path)
    for name in "sanitize_preprocessors", "autograde_preprocessors":
        stock = [s for s in getattr(Autograde, name).default() if s is not Execute]
        assert [s for s in c.Autograde[name] if not isinstance(s, str)] == stock


def doubles(rng):
    yield {"x": rng.integers(1, 10**9)}


def test_a_task_of_ones_own_gets_the_hidden_seed_and_the_ban(monkeypatch):
    monkeypatch.setenv(marking.SEED_VARIABLE, "41")
    task, seen = formula("double", "", "", doubles, lambda x: 2 * x), []
    for hidden in False, True:
        check_task(task, lambda x: seen.append(x) or x + x, hidden)
    assert seen == [next(doubles(np.random.default_rng(s)))["x"] for s in (0, 41)]

    def borrows(x):
        return 2 * x * len(checking.task("clip")[0])

    check_task(task, borrows, banned=[])
    with pytest.raises(CheckFailed, match="write this yourself"):
        check_task(task, borrows)


@pytest.mark.parametrize("reading, end", [("", "Odd."), ("my notes", "Read my notes")])
def test_a_task_of_ones_own_need_not_point_into_the_book(reading, end):
    task = Exercise("even", "", reading, doubles, lambda _: (), lambda *_: "Odd.")
    with pytest.raises(CheckFailed, match=f"x = \\d+\n(.*\n)*{end}$"):
        check_task(task, abs)


def test_a_new_name_is_told_how_to_become_a_task():
    with pytest.raises(ValueError, match=r"your own, pass formula.*pair_bounds"):
        check_task("mine", abs)
