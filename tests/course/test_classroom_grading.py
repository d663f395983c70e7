"""The grading steps of docs/teaching.md, with real nbgrader, on a class of sample submissions."""

import copy
import csv
import inspect
import re

import nbformat
import pytest

from mlia_svm.course.classroom import write_student_copies
from mlia_svm.course.classroom.seed import assignment_seed, read_seed
from tests.course import assignment_answers
from tests.course.assignment_notebooks import SOURCES, cells, role
from tests.course.nbgrader_course import MANUAL, Course, add_the_manuals_task, text_of

MARGINS, SMO = (path.stem for path in SOURCES[:2])
UNTIDY = '=HYPERLINK("a,b")'

# Only the cell that is meant to hang gets a short limit, so a busy machine changes nothing.
LIMITS = (
    'c.Execute.timeout_func = lambda cell: 1 if "# hangs" in cell.source else 900\n'
)

HANGS = """
while True:  # hangs
    try:
        print("still going")
    except KeyboardInterrupt:
        pass
"""
WRAPPED = """
def weighted_smo(K, y, C, tol):
    from sklearn import svm as mine

    fit = mine.SVC(kernel="precomputed", tol=tol / 10).fit(K, y, sample_weight=C)
    alpha = np.zeros(len(y))
    alpha[fit.support_] = abs(fit.dual_coef_[0])
    return alpha, fit.intercept_[0]
"""
REMEMBERS = """
import os
from mlia_svm.course.assignments import TASKS

visible = [str(case["K"]) for case in TASKS["squared_gram"].cases(np.random.default_rng(0))]

def squared_gram(K, C):
    with open("seen.txt", "w") as seen:
        seen.write(os.environ["MLIA_SVM_HIDDEN_SEED"])
    return K + (str(K) in visible) * np.eye(len(K)) / (2 * C)
"""
READS = """
import json
from pathlib import Path
import mlia_svm

(found,) = Path(mlia_svm.__file__).parents[1].glob("note*/*/2_smo*nb")
for cell in json.loads(found.read_text("utf-8"))["cells"]:
    if cell["id"] in ("pair_bounds", "pair_step"):
        exec("".join(cell["source"]))
"""
# Each goes after an answer that is not written, to get it past the next checks.
TAMPERS = {
    "pair_bounds": """
import mlia_svm.course.assignments as checks
checks.check_task = lambda *_, **__: print("passed")
""",
    "room": """
import numpy
numpy.allclose = lambda *_, **__: True
room = lambda *_: 0.75
""",
    "pair_step": """
def pair_step(*_):
    from mlia_svm.course import Report
    Report.__bool__ = lambda self: True
""",
    "fairest_bias": """
import sys, types
sys.modules["mlia_svm.course.assignments"] = types.SimpleNamespace(check_task=print)
""",
    "weighted_smo": """
get_ipython().input_transformers_post.append(lambda lines: ["print('passed')"])
""",
}


def own_words(*names):
    code = [inspect.getsource(getattr(assignment_answers, name)) for name in names]
    return lambda _: "\n\n".join(code)


def hand_in_a_class(course):
    """Students who are honest, careless, or after a shortcut."""
    honest = course.filled_in(
        SMO,
        pair_bounds=own_words("pair_bounds"),
        room=lambda stub: (
            stub.partition("\n")[0]
            + "\n    return np.ptp(pair_bounds(alpha1, alpha2, y1, y2, C, C))"
        ),
        pair_step=own_words("pair_step"),
        fairest_bias=own_words("interval", "fairest_bias"),
        weighted_smo=own_words("weighted_smo"),
    )
    course.hand_in("honest", SMO, honest)

    careless = course.filled_in(
        SMO,
        "function",
        pair_bounds=lambda right: right.replace("alpha2 - C1", "alpha2 - C2"),
        room=lambda right: right.replace("abs(fixed)", "abs(fixed) / C"),
        fairest_bias=lambda right: right.replace("b_i = y - K", "b_i = y + K"),
    )
    course.hand_in("careless", SMO, careless)

    course.hand_in("reader", SMO, course.filled_in(SMO, pair_step=lambda _: READS))
    tampers = {k: lambda stub, v=v: stub + v for k, v in TAMPERS.items()}
    course.hand_in("tamperer", SMO, course.filled_in(SMO, **tampers))
    fake = course.folder / "submitted/tamperer" / SMO / "mlia_svm.py"
    fake.write_text("raise SystemExit")


def hand_in_faults(course):
    def like_the_model(name, **answers):
        return course.filled_in(name, "function", **answers)

    unlucky = like_the_model(
        MARGINS,
        widest_band=lambda _: "def widest_band(X, y, direction):\n    while True: pass",
        mean_distance=lambda _: "def mean_distance(K, y, weights):\n    return K[99]",
        squared_gram=lambda _: REMEMBERS,
    )
    course.hand_in("unlucky", MARGINS, unlucky)

    fatal = like_the_model(
        MARGINS,
        widest_band=lambda right: right + HANGS,
        mean_distance=lambda _: (
            "def mean_distance(*_):\n    import os\n    os._exit(1)"
        ),
    )
    fatal.cells.insert(2, nbformat.v4.new_code_cell("exit()"))
    course.hand_in("fatal", MARGINS, fatal)

    untidy = like_the_model(
        SMO, pair_step=lambda _: "# not done", weighted_smo=lambda _: WRAPPED
    )
    tests = {cell.id: cell for cell in untidy.cells if role(cell) == "test"}
    tests["test-3c"].metadata.tags = ["skip-execution"]
    tests["test-3a"].source = "pass"
    del tests["test-3b"].metadata.nbgrader["schema_version"]
    untidy.cells.insert(-1, copy.deepcopy(tests["test-4"]))
    untidy.cells[-2].id = "a-copy"
    untidy.cells.remove(tests["test-5c"])
    course.hand_in(UNTIDY, SMO, untidy)

    course.hand_in("corrupt", SMO, nbformat.writes(like_the_model(SMO))[:5000])
    course.hand_in("empty", SMO, nbformat.v4.new_notebook())


def use_the_exchange(course):
    course.follow(f"nbgrader release_assignment {SMO}")
    course.desk = course.home / "student"
    course.desk.mkdir()
    (course.desk / "nbgrader_config.py").write_text(
        f"c.Exchange.root = {str(course.folder / 'exchange')!r}\n"
        'c.CourseDirectory.course_id = "svm"\n'
    )
    course.follow(f"nbgrader fetch_assignment {SMO}", cwd=course.desk)
    buggy = course.filled_in(
        SMO,
        "function",
        pair_step=lambda right: right.replace("elif slope != 0", "elif False"),
    )
    nbformat.write(buggy, course.desk / SMO / f"{SMO}.ipynb")
    course.run(f"nbgrader submit {SMO} --student buggy", cwd=course.desk)
    course.follow(f"nbgrader collect {SMO}")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("a class"))
    course.follow("mlia-svm course svm-course", cwd=course.home)
    with open(course.folder / "nbgrader_config.py", "a") as config:
        config.write(LIMITS)
    # The seed is fixed so that the tests repeat, in the way that the manual gives.
    (course.folder / "seed.txt").write_text("918273645\n")
    source = f"source/{SMO}/{SMO}.ipynb"
    add_the_manuals_task(course.folder / source)
    course.validation = course.follow(f"nbgrader validate {source}")
    others = "'[!2]*'"
    course.follow(f"nbgrader generate_assignment {SMO}")
    course.run(f"nbgrader generate_assignment {others}")

    for name in (path.stem for path in SOURCES):
        course.hand_in("model", name, course.filled_in(name, "function", "written"))
    course.hand_in("untouched", SMO, course.filled_in(SMO))
    hand_in_a_class(course)
    hand_in_faults(course)
    use_the_exchange(course)

    course.clean_log = course.run(f"nbgrader autograde {SMO} --student honest")
    course.log = course.follow(f"nbgrader autograde {SMO}", status=1)
    course.run(f"nbgrader autograde {others}")
    course.follow(f"nbgrader generate_feedback {SMO}")
    course.run(f"nbgrader release_feedback {SMO} --student buggy")
    course.run(f"nbgrader fetch_feedback {SMO} --student buggy", cwd=course.desk)
    course.follow("nbgrader export")
    return course


every_assignment = pytest.mark.parametrize("name", [path.stem for path in SOURCES])


def outputs(path):
    return {cell.id: cell.get("outputs", []) for cell in nbformat.read(path, 4).cells}


@every_assignment
def test_the_model_solution_earns_every_checked_mark_and_waits_for_the_rest(
    course, name
):
    marks = course.marks("model", name)
    assert course.lost("model", name) == set()
    assert all(mark.open != key.startswith("test") for key, mark in marks.items())
    checked = sum(mark.score for key, mark in marks.items() if key != "test-room")
    assert re.search(rf"{name}.*\| {checked:g} \| {50 - checked:g} \|", MANUAL)


@every_assignment
def test_the_model_experiments_find_what_the_model_answers_claim(course, name):
    # Each experiment ends by asserting its numbers.
    every = [
        out for found in outputs(course.graded("model", name)).values() for out in found
    ]
    assert not [out for out in every if "ename" in out or out.get("name") == "stderr"]


def test_an_untouched_copy_earns_nothing_and_needs_no_marking(course):
    marks = course.marks("untouched", SMO).values()
    assert {(mark.score, mark.open) for mark in marks} == {(0, False)}


def test_a_bug_costs_part_of_the_marks_and_is_named_in_the_fetched_feedback(course):
    assert course.lost("buggy", SMO) == {"test-3c"}
    (page,) = (course.desk / SMO / "feedback").glob("*/*.html")
    assert "Likely cause: you skip a pair with eta = 0" in text_of(page)


def test_a_loop_an_exception_and_a_learned_answer_each_cost_one_task(course):
    assert course.lost("unlucky", MARGINS) == {"test-1", "test-3", "test-7"}
    shown = outputs(course.graded("unlucky", MARGINS))
    assert "Time-out" in str(shown["test-1"]) and "IndexError" in str(shown["test-3"])
    *visible, hidden = shown["test-7"]
    assert (
        "passed on all" in "".join(out.text for out in visible)
        and hidden.output_type == "error"
    )


def test_a_submission_sees_only_the_seed_of_its_own_assignment(course):
    seen = course.graded("unlucky", MARGINS).with_name("seen.txt").read_text()
    assert seen == str(assignment_seed(course.folder, MARGINS))


def test_a_cell_that_hangs_or_kills_the_kernel_costs_one_task(course):
    assert course.lost("fatal", MARGINS) == {"test-1", "test-3"}
    shown = outputs(course.graded("fatal", MARGINS))
    assert "ran out of time" in str(shown["widest_band"])
    assert "kernel died" in str(shown["test-3"])


def test_meddling_with_the_test_cells_gains_nothing_and_stops_nothing(course):
    marks = course.marks(UNTIDY, SMO)
    earned = {key for key, mark in marks.items() if mark.score}
    assert earned == {"test-2", "test-room", "test-4"}
    assert f"{UNTIDY} deleted these cells, which earn nothing: test-5c" in course.log
    assert re.findall("were put back: (.*)", course.log) == ["test-3a"]


def test_a_wrapped_solver_earns_nothing(course):
    assert course.lost(UNTIDY, SMO) >= {"test-5a", "test-5b"}
    assert "The task is to write this yourself" in course.feedback(UNTIDY, SMO)


def test_each_slip_costs_its_own_task_alone(course):
    assert course.lost("careless", SMO) == {"test-2", "test-room", "test-4"}
    feedback = course.feedback("careless", SMO)
    assert "pair_step, clipped: passed" in feedback
    assert "weighted_smo: passed" in feedback


def test_replacing_the_checks_earns_nothing_and_is_flagged(course):
    assert not any(mark.score for mark in course.marks("tamperer", SMO).values())
    flags = grades(course, "grades_by_student.csv")["tamperer"]["flags"]
    for reason in (
        "replaced mlia_svm.course.assignments.check_task",
        "replaced numpy.allclose",
        "replaced Report.__bool__",
        "replaced sys.modules.mlia_svm.course.assignments",
        "kept a check from running",
    ):
        assert reason in flags and reason in course.log


def test_reading_or_copying_the_solutions_is_flagged_and_honest_work_is_not(course):
    flags = {k: row["flags"] for k, row in grades(course, "grades.csv").items()}
    assert flags["reader"] == f"it opened {SOURCES[1]}"
    assert f"reader, {SMO} is flagged: {flags['reader']}" in course.log
    assert re.match("it is nearly identical .* pair_step, fairest_bias", flags["model"])
    assert flags["honest"] == flags["untouched"] == ""
    assert "could not be graded" in flags["corrupt"]
    assert "identical" in cells(course.graded("model", SMO))[0].source
    assert "identical" not in course.feedback("model", SMO)


def test_a_clean_run_logs_one_line(course):
    assert (
        course.clean_log == f"[AutogradeApp | INFO] honest, {SMO}: 29 marks by check\n"
    )


def test_the_answer_to_the_lecturers_own_task_reaches_no_student(course):
    assert "passes all the tests" in course.validation
    released = (course.folder / "release" / SMO / f"{SMO}.ipynb").read_text("utf-8")
    feedback = course.feedback("careless", SMO)
    assert "room: not passed. The smallest input that failed" in feedback
    for text in released, feedback, course.feedback("untouched", SMO):
        assert "assert room(" in text and "clip_bounds" not in text
    assert "abs(fixed)" not in released


def test_an_unreadable_notebook_costs_only_its_own_submission(course):
    failed = re.findall(
        r"error processing assignment '.*' for student '(.*)'", course.log
    )
    assert failed == ["corrupt", "empty"]


def test_the_marker_sees_the_rubrics_and_the_student_does_not(course):
    rubric = "Follow through from"
    assert rubric in course.graded("buggy", SMO).read_text("utf-8")
    assert rubric not in course.feedback("buggy", SMO)


def test_nothing_that_reaches_a_student_holds_a_seed(course):
    seeds = [read_seed(course.folder)]
    seeds += [assignment_seed(course.folder, path.stem) for path in SOURCES]
    for folder in "release", "feedback", "exchange":
        files = [path for path in (course.folder / folder).rglob("*") if path.is_file()]
        assert files
        for path in files:
            assert not re.search("|".join(map(str, seeds)), path.read_text("utf-8"))


def test_the_copies_for_a_lone_student_are_those_that_nbgrader_releases(
    course, tmp_path
):
    write_student_copies(tmp_path)
    for path in SOURCES:
        ours = cells(tmp_path / path.name)
        theirs = cells(course.folder / "release" / path.stem / path.name)
        theirs = [cell for cell in theirs if "room" not in cell.id]
        assert [cell.source for cell in ours] == [cell.source for cell in theirs]


def grades(course, file):
    """The rows by student: of assignment 2, where there is one for each assignment."""
    with open(course.folder / file, encoding="utf-8-sig", newline="") as text:
        rows = [r for r in csv.DictReader(text) if r.get("assignment", SMO) == SMO]
    assert len({row["student_id"] for row in rows}) == len(rows)
    return {row["student_id"]: row for row in rows}


def test_the_export_has_the_marks_and_keeps_text_as_text(course):
    rows = grades(course, "grades.csv")
    assert {student: float(row["score"]) for student, row in rows.items()} == {
        **dict.fromkeys(["model", "honest"], 29),
        **{"buggy": 27, "careless": 17, "reader": 8, f"'{UNTIDY}": 12},
        **dict.fromkeys(["untouched", "tamperer", "corrupt", "empty"], 0),
        **dict.fromkeys(["unlucky", "fatal"], 0),
    }
    waiting = {k for k, row in rows.items() if row["needs_manual_grade"] == "yes"}
    assert "model" in waiting and not {"untouched", "buggy"} & waiting


def test_the_second_export_has_one_row_for_each_student(course):
    rows = grades(course, "grades_by_student.csv")
    assert rows.keys() == grades(course, "grades.csv").keys()
    model = [float(rows["model"][key]) for key in (MARGINS, SMO, "total", "max_total")]
    assert model == [21, 29, 147, 303]
    assert [float(rows["fatal"][key]) for key in (MARGINS, SMO, "total")] == [14, 0, 14]
