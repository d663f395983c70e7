import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mlia_svm import RBF, Linear, Problem, smo, solve, trace
from mlia_svm.core.formulations import c_svc
from mlia_svm.datasets import exact, load_breast_cancer, make_blobs, standardise
from mlia_svm.incas import ActiveSet, bordered_system, free_set, room
from tests.oracle import feasible_alpha, grid_problems, optimal_dual

EXTREME_CS = (1e-6, 1e-3, 1 / 3, 30, 1e4)


@given(grid_problems(Cs=EXTREME_CS))
def test_the_answer_is_exact_for_tiny_and_large_C(problem):
    solution = solve(problem, "incas", tol=1e-8)
    assert solution.converged and solution.n_steps < 10 * problem.n
    assert solution.certificate.dual == pytest.approx(
        optimal_dual(problem), rel=1e-7, abs=1e-9
    )


MAXIMUM_AT_A_BOUND = Problem(
    [[-1, -1], [0, 1], [0, 0], [1, 0], [1, 0], [2, 0], [-1, 0], [1, 0]],
    [-1, 1, -1, -1, -1, -1, 1, 1],
    C=0.001,
)
MAXIMUM_AS_A_POINT_LEAVES = Problem(
    [[0, 1], [1, 0], [0, 0], [2, 0], [1, 0]], [-1, 1, -1, 1, -1]
)


@given(grid_problems())
@example(MAXIMUM_AT_A_BOUND)
@example(MAXIMUM_AS_A_POINT_LEAVES)
def test_every_step_gains_and_leaves_S_solving_the_bordered_system(problem):
    K, y, alpha = problem.gram(), problem.y, np.zeros(problem.n)
    for step in trace(problem, "incas"):
        step.apply(alpha)
        S = list(step.S)
        assert step.gain > 0 and ((alpha[S] > 0) & (alpha[S] < problem.C)).all()
        if S:
            solved = np.linalg.solve(*bordered_system(K, y, alpha, S))
            np.testing.assert_allclose(solved, [*alpha[S], step.new_b], atol=1e-9)


@given(grid_problems(), st.integers(0, 1000))
def test_a_warm_start_may_be_any_feasible_point(problem, seed):
    alpha = feasible_alpha(problem, seed)
    run = trace(problem, "incas", tol=1e-9, start=alpha)
    assert run.solution.converged and (run.model_after(1).alpha == alpha).all()
    assert run.dual_values()[-1] == pytest.approx(optimal_dual(problem), rel=1e-7)


@pytest.mark.parametrize("kernel", [Linear(), RBF(1 / 30)])
def test_it_finishes_another_solvers_work(kernel):
    data = load_breast_cancer()
    problem = Problem(standardise(data.X), data.y, kernel=kernel)
    cold = solve(problem, "incas", tol=1e-11)
    warm = solve(problem, "incas", tol=1e-11, start=solve(problem, "second_order"))
    np.testing.assert_allclose(warm.alpha, cold.alpha, atol=1e-9)
    assert warm.n_steps < cold.n_steps / 2


@pytest.mark.parametrize("seed", range(40))
def test_linear_problems_of_100_points_meet_singular_systems_and_are_solved(seed):
    run = trace(Problem(*make_blobs(100, 2, seed)), "incas", tol=1e-11, seed=seed)
    assert run.solution.converged and any(step.eta == 0 for step in run)


@pytest.mark.parametrize("seed", range(30))
def test_many_ties_do_not_make_it_cycle(seed):
    rng = np.random.default_rng(seed)
    X, y = 0.1 * rng.integers(-1, 2, (60, 2)) + 0.3, np.arange(60) % 2 * 2 - 1
    solution = solve(Problem(X, y, C=1e4), "incas", tol=1e-8)
    assert solution.converged and solution.n_steps < 300


def test_drift_is_corrected():
    X, y = make_blobs(60, 2)
    state = ActiveSet(X, c_svc(y, 1), RBF())
    list(state.settle())
    exact_alpha = state.alpha.copy()
    state.alpha[state.S.indices] += 1e-7
    state.recompute_errors()
    state.level()
    np.testing.assert_allclose(state.alpha, exact_alpha, atol=1e-12)
    np.testing.assert_allclose(
        state.E, smo.errors(RBF()(X, X), y, state.alpha, state.b), atol=1e-12
    )


def test_too_many_free_points_for_memory_are_refused(monkeypatch):
    monkeypatch.setattr(free_set, "MAX_GRAM_POINTS", 30)
    with pytest.raises(ValueError, match="free support vectors.*second_order"):
        solve(Problem(*make_blobs(), kernel=RBF(100)), "incas")


def test_the_ratio_test_is_exact_on_fractions():
    times = room(exact(["1/3", "1/3", "1/3"]), exact([2, -2, 0]), C=1)
    assert list(map(str, times)) == ["1/3", "1/6", "inf"]
