"""The tasks of assignment 2: SMO in which each point has its own C."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from operator import itemgetter
from typing import Any

import numpy as np

from mlia_svm.core import kkt_violation
from mlia_svm.core.checks import Array
from mlia_svm.course.assignments.inputs import (
    Rng,
    gram,
    labels,
    multipliers,
    one_of,
    points,
    steps_of,
)
from mlia_svm.course.exercise import Case, Cause, Clue, Exercise
from mlia_svm.course.exercises.pair import describe_ends, segment_fault
from mlia_svm.course.symptoms import Diagnosis, Judge, Symptom, right_after, right_if
from mlia_svm.smo import curvature, errors

ROUNDING = 1e-9  # a multiplier this near to a bound counts as at it


def C_by_class(rng: Rng, y: Array) -> Array:
    return np.where(y > 0, *rng.choice([0.5, 1, 2], 2, replace=False))


def C_by_point(rng: Rng, y: Array) -> Array:
    return rng.choice([0.5, 1, 2], len(y))


def infeasibility(y: Array, C: Array, alpha: Array) -> str | None:
    for k in np.flatnonzero((alpha < -ROUNDING) | (alpha > C + ROUNDING)):
        return f"alpha[{k}] is {alpha[k]:.6g}, outside its box from 0 to {C[k]:g}."
    if abs(alpha @ y) > 100 * ROUNDING:
        return (
            f"The equality constraint fails: the sum of alpha * y is {alpha @ y:.6g}."
        )
    return None


def worst_violation(K: Array, y: Array, C: Any, alpha: Array, b: float) -> float:
    snapped = np.where(alpha < ROUNDING, 0, np.where(alpha > C - ROUNDING, C, alpha))
    return max(0, kkt_violation(snapped, 1 + y * errors(K, y, alpha, b), C).max())


def bound_cases(rng: Rng) -> Iterator[Case]:
    for k, y1, y2 in product(range(30), (1, -1), (1, -1)):
        C1, C2 = rng.choice([1.0, 2.0, 3.0], 2, replace=False).tolist()
        # At first the pair would fit either box, so that a mix-up of the two can be named.
        tops = [min(C1, C2)] * 2 if k < 10 else [C1, C2]
        alpha1, alpha2 = (float(steps_of(rng, 0.25, 0, top)) for top in tops)
        yield {
            "alpha1": alpha1,
            "alpha2": alpha2,
            "y1": y1,
            "y2": y2,
            "C1": C1,
            "C2": C2,
        }


def judge_bounds(case: Case, answer: tuple[float, float]) -> str | None:
    return segment_fault(answer, **case)


def in_box_of(C1: str, C2: str) -> Symptom:
    """The answer would be right with the arguments of these names as C1 and C2."""

    def symptom(case: Case, answer: tuple[float, float]) -> bool | None:
        if max(case["alpha1"], case["alpha2"]) > min(case["C1"], case["C2"]):
            return None
        return not judge_bounds(case | {"C1": case[C1], "C2": case[C2]}, answer)

    return symptom


BOUND_SYMPTOMS = {
    Cause(
        "C1 and C2 have changed places. The limit that comes from alpha1's bound has C1."
    ): in_box_of("C2", "C1"),
    Cause("you use one C, C1, for both points. The box is C2 high."): in_box_of(
        "C1", "C1"
    ),
    Cause("you use one C, C2, for both points. The box is C1 wide."): in_box_of(
        "C2", "C2"
    ),
    Cause(
        "the two kinds of labels are mixed up. Equal labels keep the pair's sum fixed, "
        "and different labels its difference."
    ): right_if(judge_bounds, y1=lambda case: -case["y1"]),
    Cause("you return H first. The order is L, H."): right_after(
        judge_bounds, lambda case, answer: answer[::-1]
    ),
}


def line_of(case: Case, alpha: Array) -> tuple[Array, float, float]:
    """A direction in which the pair may move, and the slope and curvature of D along it."""
    K, y, i, j = case["K"], case["y"], case["i"], case["j"]
    direction, E = np.zeros(len(y)), errors(K, y, alpha, 0)
    direction[[i, j]] = -y[i], y[j]
    return direction, float(E[i] - E[j]), curvature(K[i, i], K[i, j], K[j, j])


def step_cases(kind: str, rng: Rng) -> Iterator[Case]:
    """Steps of one kind: "unclipped", "clipped", or on "duplicates"."""
    for n in [2] * 3 + [3] * 12 + [6] * 25:
        while True:
            y, (i, j) = labels(rng, n), rng.choice(n, 2, replace=False).tolist()
            X, C = points(rng, y), C_by_point(rng, y)
            if kind == "duplicates":
                X[j] = X[i]
            alpha = multipliers(rng, y, C)
            case = {"K": gram(rng, X), "y": y, "C": C, "alpha": alpha, "i": i, "j": j}
            if kind == "duplicates":
                break
            direction, slope, eta = line_of(case, alpha)
            outside = infeasibility(y, C, alpha + direction * slope / eta)
            if slope and bool(outside) == (kind == "clipped"):
                break
        yield case


def judge_step(case: Case, new: Array, tilt: float = 0) -> str | None:
    """`tilt` is added to the slope of D, to judge a step that had the slope wrong."""
    y, C, pair = case["y"], case["C"], [case["i"], case["j"]]
    if not np.allclose(np.delete(new, pair), np.delete(case["alpha"], pair)):
        return "A multiplier outside the pair has changed."
    if fault := infeasibility(y, C, new):
        return fault
    direction, slope, _ = line_of(case, new)
    slope += tilt
    further = new + 1e-6 * np.sign(slope) * direction
    if abs(slope) > 1e-6 and not infeasibility(y, C, further):
        return (
            "The pair could still gain: the slope of D is not 0, and no bound stops it."
        )
    return None


def goes_downhill(case: Case, new: Array) -> bool | None:
    """It is the best step for the opposite slope."""
    _, slope, eta = line_of(case, case["alpha"])
    return not judge_step(case, new, tilt=-2 * slope) if eta > ROUNDING else None


def has_one_C(case: Case, new: Array) -> bool | None:
    pair = [case["i"], case["j"]]
    if case["alpha"][pair].max() > case["C"][pair].min():
        return None  # in the smaller box, the step would have no feasible start
    boxes = (
        np.where(np.isin(range(len(new)), pair), C, case["C"]) for C in case["C"][pair]
    )
    return any(not judge_step(case | {"C": C}, new) for C in boxes)


def stays(case: Case, new: Array) -> bool:
    return np.array_equal(new, case["alpha"])


STEP_SYMPTOMS = {
    Cause("the step aims downhill. Check the order of E1 and E2."): goes_downhill,
    Cause("you use one C for both points. Each has its own upper bound."): has_one_C,
    Cause(
        "you skip a pair with eta = 0. D is then a straight line, so go to its higher end."
    ): lambda case, new: stays(case, new) if line_of(case, new)[2] < ROUNDING else None,
    Clue(
        "point 1 does not make up for point 2.",
        "look at its change, which depends on y1 * y2 and on the change in point 2 after clipping.",
    ): lambda case, new: abs(new @ case["y"]) > 1e-7,
    Clue("the pair does not move."): stays,
}


def with_one_C(judge: Judge) -> dict[Any, Symptom]:
    def using(choose: Callable[[Array], float]) -> Symptom:
        return right_if(
            judge, C=lambda case: np.full_like(case["C"], choose(case["C"]))
        )

    rules: dict[str, Callable[[Array], Any]] = {
        "first": itemgetter(0),
        "largest": max,
        "smallest": min,
        "mean": np.mean,
    }
    words = (
        "you use one C for all the points, the {}. The upper bound of alpha[k] is C[k]."
    )
    return {Cause(words.format(name)): using(rule) for name, rule in rules.items()}


def bias_cases(rng: Rng) -> Iterator[Case]:
    for n in [2] * 10 + [3] * 30 + [4] * 40 + [6] * 30:
        y = labels(rng, n)
        C = C_by_point(rng, y)
        K = gram(rng, points(rng, y))
        yield {"K": K, "y": y, "C": C, "alpha": multipliers(rng, y, C)}


def judge_bias(case: Case, b: float) -> str | None:
    here, below, above = (
        worst_violation(**case, b=b + nudge) for nudge in (0, -1e-6, 1e-6)
    )
    if min(below, above) >= here - ROUNDING:
        return None
    way = "lower" if below < above else "higher"
    return f"The largest KKT violation is {here:.6g} there, and less at a {way} b."


def is_mean_of_free(case: Case, b: float) -> bool | None:
    K, y, C, alpha = case.values()
    free = (alpha > 0) & (alpha < C)
    return abs(errors(K, y, alpha, b)[free].mean()) < ROUNDING if free.any() else None


BIAS_SYMPTOMS = {
    Cause("your b has the wrong sign. A signed gradient is b - E."): right_after(
        judge_bias, lambda case, b: -b
    ),
    **with_one_C(judge_bias),
    Cause(
        "you use only the free support vectors. A point at a bound is in I_up or "
        "I_low too, and so limits b."
    ): (is_mean_of_free),
}


def solver_cases(rng: Rng) -> Iterator[Case]:
    for n in 2, 3, 4, 6, 10, 16, 24:
        for draw_C in C_by_class, C_by_point:
            y = labels(rng, n)
            K, tol = gram(rng, points(rng, y)), one_of(rng, 0.01, 0.001)
            yield {"K": K, "y": y, "C": draw_C(rng, y), "tol": tol}


def awkward_cases(rng: Rng) -> Iterator[Case]:
    for n in 2, 4, 6, 12, 20:
        y = rng.permutation(np.resize([1.0, -1.0], n))
        X, C = points(rng, y), C_by_class(rng, y)
        twins = X[np.arange(n) // 2]
        yield {"K": gram(rng, twins), "y": y, "C": C, "tol": 0.001}
        # C so small that every multiplier reaches it, and then those of one class.
        yield {"K": gram(rng, X), "y": y, "C": np.full(n, 2.0**-10), "tol": 0.001}
        yield {"K": gram(rng, X), "y": y, "C": C / 64, "tol": 0.001}


def judge_solver(case: Case, answer: tuple[Array, float]) -> str | None:
    K, y, C, tol = case.values()
    if fault := infeasibility(y, C, answer[0]):
        return fault
    worst = worst_violation(K, y, C, *answer)
    if worst > tol + ROUNDING:
        return f"The largest KKT violation is {worst:.3g}, which is above tol."
    return None


def some_bias_would_do(case: Case, answer: tuple[Array, float]) -> bool:
    alpha = answer[0]
    b_i = -errors(case["K"], case["y"], alpha, 0)
    between = np.add.outer(b_i, b_i).ravel() / 2
    return any(not judge_solver(case, (alpha, b)) for b in np.unique(between))


SOLVER_SYMPTOMS: dict[Any, Symptom] = {
    **with_one_C(judge_solver),
    Clue(
        "the multipliers are good, but b is not.",
        "check fairest_bias, and see that you return its b.",
        "07_bias.ipynb#Bounds-on-the-bias",
    ): (some_bias_would_do),
    Clue(
        "it returns while some pair can still gain.",
        "check pair_step. If that passes, look at "
        "your stopping criterion: a fixed number of sweeps proves nothing, and nor does "
        "one with no change.",
    ): lambda case, answer: (
        not infeasibility(case["y"], case["C"], answer[0])
        and not some_bias_would_do(case, answer)
    ),
}

TASKS = [
    Exercise(
        "pair_bounds",
        "pair_bounds(alpha1, alpha2, y1, y2, C1, C2) returns L and H, the lowest and "
        "highest values that alpha2 may take.",
        "06_clipping.ipynb#Equal-labels",
        bound_cases,
        lambda case: [(), ()],
        judge_bounds,
        Diagnosis(bound_cases, judge_bounds, BOUND_SYMPTOMS, describe_ends),
        seconds=1,
    ),
    *(
        Exercise(
            f"pair_step, {kind}",
            "pair_step(K, y, C, alpha, i, j) returns a new array of all the "
            "multipliers, after the best step on the rows i and j.",
            section,
            partial(step_cases, kind),
            lambda case: case["y"].shape,
            judge_step,
            Diagnosis(partial(step_cases, kind), judge_step, STEP_SYMPTOMS),
            seconds=1,
            advice="check pair_bounds, and then work this step out by hand.",
        )
        for kind, section in [
            ("unclipped", "05_two_variables.ipynb#The-unconstrained-maximum"),
            ("clipped", "06_clipping.ipynb#The-clipped-step"),
            ("duplicates", "06_clipping.ipynb#When-the-curvature-is-not-positive"),
        ]
    ),
    Exercise(
        "fairest_bias",
        "fairest_bias(K, y, C, alpha) returns a b that makes the largest KKT "
        "violation as small as it can be.",
        "07_bias.ipynb#Bounds-on-the-bias",
        bias_cases,
        lambda case: (),
        judge_bias,
        Diagnosis(bias_cases, judge_bias, BIAS_SYMPTOMS),
        seconds=1,
    ),
    *(
        Exercise(
            name,
            "weighted_smo(K, y, C, tol) returns feasible multipliers and a bias, "
            "with no KKT violation above tol.",
            "08_simplified_smo.ipynb#When-may-it-stop?",
            cases,
            lambda case: [case["y"].shape, ()],
            judge_solver,
            Diagnosis(cases, judge_solver, SOLVER_SYMPTOMS),
            seconds=5,
            advice="check pair_step and fairest_bias, and then your loop. Count a "
            "multiplier within 1e-9 of a bound as being at it, or rounding can stall you.",
        )
        for name, cases in [
            ("weighted_smo", solver_cases),
            ("weighted_smo, awkward data", awkward_cases),
        ]
    ),
]
