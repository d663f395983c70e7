"""The general problem, by every method that takes it."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import svm

from mlia_svm import (
    RBF,
    ConvergenceWarning,
    GeneralProblem,
    Linear,
    Polynomial,
    Precomputed,
    Problem,
    certify,
    solve,
    trace,
)
from mlia_svm.core import c_svc, epsilon_svr, nu_svc, nu_svr, one_class
from mlia_svm.core.running import CLASSIFIERS, METHODS, solve_dual_by
from mlia_svm.datasets import make_blobs
from tests.oracle import grid_duals, optimal_value

READABLE = ["second_order", "incas"]
GENERAL = [method for method in METHODS if method not in CLASSIFIERS]
X, y = make_blobs(30, separation=3)
z = np.sin(X[:, 0]) + X[:, 1] / 3
s = 1.0 + np.arange(30) % 3
DUALS = {
    "c_svc": c_svc(y, 2, s),
    "epsilon_svr": epsilon_svr(z, 2, 0.1, s),
    "one_class": one_class(s, 0.3),
    "nu_svc": nu_svc(y, 0.5, s),
    "nu_svr": nu_svr(z, 0.3, 0.4, s),
}


def quietly(run, *args, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return run(*args, **options)


def has_no_margin(dual, optimum):
    """Of nu-SVC, whose optimum is -|w|^2 / 2."""
    return len(dual.totals) == 2 and not dual.is_regression and optimum > -1e-8


@pytest.mark.parametrize("method", READABLE)
@given(grid_duals())
def test_each_run_climbs_through_feasible_points_to_clarabels_optimum(method, case):
    points, kernel, dual = case
    problem = GeneralProblem(points, dual, kernel)
    run = quietly(trace, problem, method, tol=1e-6, max_steps=3000)
    optimum, values = optimal_value(problem.gram(), dual), run.dual_values()
    for count in 0, len(run) // 2, len(run):
        replayed = certify(problem, run.model_after(count)).dual
        assert replayed == pytest.approx(values[count], abs=1e-9)
    assert (np.diff(values) >= -1e-12).all()
    proof = run.solution.certificate
    assert proof.dual - 1e-7 <= optimum <= proof.primal + 1e-7
    if method == "incas" or len(run) < 3000:
        assert proof.dual == pytest.approx(optimum, rel=1e-5, abs=1e-7)
        assert run.solution.converged != has_no_margin(dual, optimum)


@given(
    grid_duals(
        machines=("c_svc", "epsilon_svr", "nu_svc", "nu_svr"), kernels=[Linear()]
    ),
    st.sampled_from([1e-12, 1, 1e12]),
    st.sampled_from([1e-3, 1, 1e3]),
    st.sampled_from([0, 1e6]),
)
def test_incas_is_exact_whatever_the_units_and_the_origin(case, size, stretch, offset):
    points, kernel, dual = case
    optimum = optimal_value(kernel(points, points), dual)
    # The same problem in other units, so Clarabel can be asked about the plain one.
    by = size / stretch**2
    scaled = replace(
        dual,
        t=size * dual.t,
        low=by * dual.low,
        high=by * dual.high,
        totals=by * dual.totals,
        unit=dual.unit if callable(dual.unit) else size * dual.unit,
    )
    problem = GeneralProblem(stretch * (points + offset), scaled)
    solution = quietly(solve, problem, "incas", tol=1e-4)
    found = solution.certificate.dual / (size * by)
    assert found == pytest.approx(optimum, rel=1e-5, abs=1e-6)
    assert solution.converged or has_no_margin(dual, optimum)


@pytest.mark.parametrize("name", DUALS)
def test_incas_solves_features_of_very_different_sizes(name):
    problem = GeneralProblem(X * [1, 3000] + [5, 0], DUALS[name])
    assert solve(problem, "incas").converged


@pytest.mark.parametrize("method", READABLE)
@pytest.mark.parametrize("size, offset", [(1e-12, 0), (1e12, 0), (1, 1e9)])
def test_a_regression_does_not_depend_on_the_targets_units(method, size, offset):
    def fit(size, offset):
        dual = epsilon_svr(size * z + offset, 2 * size, 0.1 * size)
        model = solve(GeneralProblem(X, dual, RBF()), method, tol=1e-4)
        return (model.predict(X) - offset) / size

    assert_allclose(fit(size, offset), fit(1, 0), atol=1e-3)


@pytest.mark.parametrize("method", READABLE)
def test_a_tiny_nu_gives_the_same_model_as_any_other_below_1_over_n(method):
    def scores(nu):
        problem = GeneralProblem(X, one_class(np.ones(30), nu), RBF(0.3))
        return solve(problem, method, tol=1e-6).decision_function(X) / nu

    assert_allclose(scores(1e-9), scores(1e-2), atol=1e-5)


@pytest.mark.parametrize("method", GENERAL)
@pytest.mark.parametrize(
    "name, peer, target",
    [
        ("c_svc", svm.SVC(C=2), y),
        ("epsilon_svr", svm.SVR(C=2, epsilon=0.1), z),
        ("one_class", svm.OneClassSVM(nu=0.3), None),
        ("nu_svc", svm.NuSVC(nu=0.5), y),
        ("nu_svr", svm.NuSVR(C=0.3, nu=0.4), z),
    ],
)
def test_scores_and_replay_agree_with_scikit_learn(method, name, peer, target):
    peer.set_params(gamma=0.5, tol=1e-8).fit(X, target, sample_weight=s)
    problem = GeneralProblem(X, DUALS[name], RBF(0.5))
    run = trace(problem, method, tol=1e-7)
    model, score = run.solution, getattr(peer, "decision_function", peer.predict)
    rho = (model.b[1] - model.b[0]) / 2 if name == "nu_svc" else 1
    assert_allclose(model.decision_function(X + 1) / rho, score(X + 1), atol=1e-4)
    assert_allclose(model.predict(X + 1), peer.predict(X + 1), atol=1e-4)
    assert_allclose(run.model_after(len(run)).alpha, model.alpha)
    assert run.dual_values()[-1] == pytest.approx(model.certificate.dual)


@pytest.mark.parametrize("method", GENERAL)
def test_the_origin_matters_to_one_class(method):
    for kernel in Linear(), Polynomial(2, gamma=1, coef0=-1):
        problem = GeneralProblem(X + 40, DUALS["one_class"], kernel)
        c = solve(problem, method, tol=1e-6).c
        K = problem.gram() / 1e6
        assert -c @ K @ c / 2 == pytest.approx(optimal_value(K, problem.dual), rel=1e-5)


@pytest.mark.parametrize("name", ["epsilon_svr", "nu_svr"])
def test_a_points_two_variables_share_one_kernel_row(name):
    asked = []

    def kernel(A, B):
        asked.append(len(B))
        return RBF()(A, B)

    problem = GeneralProblem(X, DUALS[name], kernel)
    assert solve(problem, "second_order").kernel_evaluations <= 30 + 30**2
    solve(problem, "incas")
    assert max(asked) == 30


@pytest.mark.parametrize("name", DUALS)
def test_a_warm_start_replays_and_saves_steps(name):
    problem = GeneralProblem(X, DUALS[name], RBF(0.5))
    rough = solve(problem, "second_order")
    run = trace(problem, "incas", tol=1e-9, start=rough)
    assert (run.model_after(1).alpha == rough.alpha).all()
    assert run.dual_values()[1] == pytest.approx(rough.certificate.dual)
    assert len(run) <= len(rough.free) + 3


@pytest.mark.parametrize("method", GENERAL)
def test_no_margin_is_named_with_its_cure(method):
    problem = GeneralProblem([[0], [1], [2], [3]], nu_svc([-1, 1, -1, 1], 0.1))
    with pytest.warns(ConvergenceWarning, match="no margin.*overlap.*a larger nu"):
        solve(problem, method)


@pytest.mark.parametrize("method", CLASSIFIERS)
def test_the_first_two_solvers_take_only_one_C(method):
    equal = solve(GeneralProblem(X, c_svc(y, 1, np.full(30, 2))), method)
    assert (equal.alpha == solve(Problem(X, y, 2), method).alpha).all()
    for name, dual in DUALS.items():
        cause = "unequal weights" if name == "c_svc" else "only classification"
        with pytest.raises(ValueError, match=f"{method}.*{cause}.*second_order"):
            solve(GeneralProblem(X, dual), method)


@pytest.mark.parametrize("method", READABLE)
@pytest.mark.parametrize("precomputed", [False, True])
def test_an_estimators_dual_may_use_some_rows_in_any_order(method, precomputed):
    rows, far = np.arange(29, 0, -2), X + 100
    dual = nu_svr(z[rows], 1, 0.5).on(rows)
    given = (far @ far.T, Precomputed()) if precomputed else (far, Linear())
    found = solve_dual_by(method, *given, dual, 1e-6, 0, start=np.ones(30))
    w = found.c @ far[dual.points]
    expected = solve(GeneralProblem(far[rows], nu_svr(z[rows], 1, 0.5)), "incas")
    assert found.meets(1e-6) and found.n_iter > 0
    assert_allclose(far @ w + found.intercept, expected.predict(far), atol=1e-4)
    assert found.w is None if precomputed else np.allclose(found.w, w)
    assert not solve_dual_by(method, *given, dual, 1e-6, 0, max_steps=1).meets(1e-6)
