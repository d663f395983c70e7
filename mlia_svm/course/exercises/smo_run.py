"""The check for a whole SMO. The certificate judges it, and its steps name the cause."""

from mlia_svm.course.exercise import Case, Cause, Exercise, try_next
from mlia_svm.course.exercises import pair
from mlia_svm.course.exercises.smo_answers import cases, has_twins, judge
from mlia_svm.course.exercises.smo_diagnosis import diagnose


def coinciding_points(case: Case) -> Cause | None:
    return pair.DIVIDES_BY_ETA if has_twins(case) else None


EXERCISES = [
    Exercise(
        "smo",
        "smo(K, y, C, tol) solves the dual for the Gram matrix K, until no KKT violation "
        "is above tol. It returns the array of multipliers and b.",
        "08_simplified_smo.ipynb#The-whole-solver",
        cases,
        lambda case: [case["y"].shape, ()],
        judge,
        diagnose,
        seconds=10,
        on_trouble=coinciding_points,
        diagnose_trouble=diagnose,
        advice=try_next("smo_step kkt_violation final_bias"),
    )
]
