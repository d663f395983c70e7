"""Small problems with exact answers, each awkward in one way. The kernel is linear."""

import numpy as np
import pytest

from mlia_svm import ConvergenceWarning, Problem, solve
from mlia_svm.core.running import METHODS, limited
from mlia_svm.datasets import keerthi_example, load_breast_cancer, standardise

every_method = pytest.mark.parametrize("method", METHODS)

# name: points, labels, C, w, the range of b, primal value
SOLVABLE = {
    "large constant column": ([(1, 5e4), (3, 5e4)], "-+", 1, (1, 0), (-2, -2), 0.5),
    "large offset": ([10000, 10001, 10002, 10003], "--++", 10, 2, (-20003, -20003), 2),
    "one point, both labels": ([1, 1], "-+", 1, 0, (-1, 1), 2),
    "duplicates": ([0, 0, 2, 2], "--++", 10, 1, (-1, -1), 0.5),
    "no free multiplier": ([0, 1, 3, 7], "--++", 0.01, 0.09, (-1, 0.37), 0.03595),
    "all three kinds": ([0, 1, 2, 5, 2.5], "--++-", 1, 0.5, (-1.5, -1.5), 2.375),
    "singular block": ([0, 1, 2, 3], "-+-+", 100, 2 / 3, (-1, -1), 2402 / 9),
}


def posed(points, signs, C):
    return Problem(
        np.reshape(points, (len(signs), -1)), [int(f"{sign}1") for sign in signs], C
    )


@every_method
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", SOLVABLE)
def test_known_answers(method, name, seed):
    *statement, w, (lowest, highest), primal = SOLVABLE[name]
    # Kernel values of 1e8 leave float64 only eight digits for the errors.
    tol = 1e-6 if name == "large offset" else 1e-9
    solution = solve(posed(*statement), method, tol=tol, seed=seed)
    assert solution.certificate.primal == pytest.approx(primal, rel=tol)
    np.testing.assert_allclose(solution.w, w, atol=10 * tol)
    assert solution.b == pytest.approx(
        np.clip(solution.b, lowest, highest), rel=10 * tol
    )


@every_method
@pytest.mark.parametrize(
    "name, alpha",
    [("one point, both labels", [1, 1]), ("all three kinds", [0, 0.25, 1, 0.25, 1])],
)
def test_known_multipliers(method, name, alpha):
    np.testing.assert_allclose(
        solve(posed(*SOLVABLE[name][:3]), method, tol=1e-9).alpha, alpha, atol=1e-8
    )


@every_method
@pytest.mark.parametrize("seed", range(5))
def test_keerthis_example(method, seed):
    solution = solve(keerthi_example().problem, method, tol=1e-9, seed=seed)
    np.testing.assert_allclose(solution.alpha, [0.25, 0.25, 0], atol=1e-9)
    assert 0.5 <= solution.b <= 0.75


CANCER = load_breast_cancer()
badly_scaled = pytest.mark.parametrize(
    "problem, optimum",
    [
        (posed([0, 1000, 2000, 3000], "-+-+", 100), 800 / 3 + 2 / 9e6),
        (Problem(CANCER.X, CANCER.y, C=1), 48.875726),
        (Problem(CANCER.X, CANCER.y, C=100), 2892.0885),
    ],
)


@badly_scaled
@pytest.mark.parametrize("method", ["simplified", "platt", "second_order"])
def test_smo_reports_a_badly_scaled_problem_with_honest_bounds(
    method, problem, optimum
):
    limit = limited(method, 5000)
    with pytest.warns(ConvergenceWarning, match="scaling.*incas"):
        solution = solve(problem, method, **limit)
    assert not solution.converged
    assert (
        solution.certificate.dual < optimum <= solution.certificate.primal * (1 + 1e-12)
    )


@badly_scaled
@pytest.mark.parametrize(
    "options",
    [
        {"method": "incas"},
        {"method": "incas", "start": "rough_lines"},
        {"method": "fast"},
    ],
    ids=str,
)
def test_the_exact_methods_solve_a_badly_scaled_problem(options, problem, optimum):
    proof = solve(problem, tol=1e-6, **options).certificate
    assert [proof.primal, proof.dual] == pytest.approx([optimum] * 2, rel=1e-7)


def test_incas_solves_a_problem_with_a_timestamp_column():
    X = np.c_[standardise(CANCER.X), 60.0 * np.arange(len(CANCER.y))]
    near = solve(Problem(X, CANCER.y), "incas", tol=1e-6)
    X[:, -1] += 1.7e9
    far = solve(Problem(X, CANCER.y), "incas", tol=1e-6)
    np.testing.assert_allclose(far.w, near.w, atol=1e-8)
