"""The one solver on all five formulations."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mlia_svm import RBF, Linear, Polynomial, Sigmoid
from mlia_svm.core.formulations import (
    as_c_svc,
    c_svc,
    epsilon_svr,
    largest_nu,
    nu_svc,
    nu_svr,
    one_class,
    tube_width,
)
from mlia_svm.datasets import make_blobs
from mlia_svm.fast import KernelMatrix, Options, solve_dual
from tests.oracle import MACHINES, grid_duals, optimal_value

X, Y = make_blobs(600, separation=2)
Z = np.sin(X[:, 0]) + np.random.default_rng(0).normal(0, 0.2, 600)


def solved(kernel, X, dual, tol=1e-7, start=None, **options):
    K = KernelMatrix(kernel, X, options.pop("cache_mb", 200), balanced=dual.is_balanced)
    return solve_dual(K, dual, Options(tol, **options), start)


def posed(machine, y=Y, z=Z, nu=0.4, K_ii=1.0):
    s = 1.0 + np.arange(len(y)) % 3
    return {
        "c_svc": lambda: c_svc(y, 2, s),
        "epsilon_svr": lambda: epsilon_svr(z, 2, 0.1, s),
        "one_class": lambda: one_class(s, nu, K_ii),
        "nu_svc": lambda: nu_svc(y, nu, s),
        "nu_svr": lambda: nu_svr(z, 2, nu, s),
    }[machine]()


def assert_optimal(found, K, dual):
    optimum, proof = optimal_value(K, dual), found.certificate
    assert dual.is_feasible(found.c)
    c = np.bincount(dual.points, found.c, len(K))
    assert dual.t @ found.c - c @ K @ c / 2 == pytest.approx(
        optimum, rel=1e-6, abs=1e-8
    )
    has_no_margin = len(found.b) == 2 and not dual.t.any() and optimum > -1e-9
    assert proof.meets(1e-7) or has_no_margin


@settings(max_examples=250)
@given(grid_duals(), st.none() | st.integers(0, 99))
def test_each_formulation_reaches_clarabels_optimum_from_any_start(case, seed):
    points, kernel, dual = case
    start = None if seed is None else np.random.default_rng(seed).normal(size=len(dual))
    assert_optimal(
        solved(kernel, points, dual, start=start), kernel(points, points), dual
    )


@settings(max_examples=100)
@given(st.sampled_from(MACHINES), st.integers(0, 999), st.sampled_from([0, 1e3, 1e6]))
def test_columns_of_any_size_give_the_scores_of_the_optimum(machine, seed, offset):
    rng = np.random.default_rng(seed)
    y = rng.permutation([-1.0, 1.0] * 15)
    small = rng.normal(size=(30, 3)) + np.outer(y, [1.5, 0, 0])
    z = small[:, 0] + rng.normal(size=30)
    small[-3:] = small[:3]
    points = small * 10.0 ** rng.integers(-2, 7, 3) + offset
    K = KernelMatrix(Linear(), points, balanced=machine != "one_class")
    dual = posed(machine, y, z, nu=0.7, K_ii=K.typical_diagonal)
    found = solve_dual(K, dual, Options(1e-4))
    assert found.meets(1e-4)
    # The KKT conditions once more, on the points as they were given.
    b = K.intercept(dual, found.c, found.b, found.w)
    r = dual.t - (points @ found.w)[dual.points] - b[dual.group]
    assert dual.violations(found.c, r).max() <= 1.1e-4 * dual.unit_at(
        found.c, r, found.b
    )


@pytest.mark.parametrize("machine", MACHINES)
def test_small_working_sets_shrinking_and_the_cache_change_no_answer(machine):
    dual, function = posed(machine), lambda A, B: RBF(2)(A, B)
    whole = solved(RBF(2), X, dual, 1e-5, shrinking=False, block_size=2048).certificate
    for kernel, options in (RBF(2), {"block_size": 32}), (function, {"cache_mb": 0.5}):
        proof = solved(kernel, X, dual, 1e-5, **options).certificate
        assert proof.meets(1e-5) and whole.meets(1e-5)
        assert proof.dual <= whole.primal and whole.dual <= proof.primal


def test_one_kernel_matrix_serves_problems_on_any_of_its_rows():
    K = KernelMatrix(lambda A, B: RBF()(A, B), X)
    for rows in (
        np.arange(0, 600, 2),
        np.arange(200),
        np.arange(200),
        np.arange(599, 0, -3),
    ):
        for machine in "nu_svr", "c_svc":
            dual = posed(machine, Y[rows], Z[rows])
            shared = solve_dual(K, dual.on(rows), Options(1e-7)).certificate
            alone = solved(RBF(), X[rows], dual).certificate
            assert shared.meets(1e-7) and shared.dual == pytest.approx(
                alone.dual, rel=1e-6
            )


@pytest.mark.parametrize("machine", MACHINES)
def test_a_start_at_the_optimum_takes_no_step(machine):
    dual = posed(machine)
    assert solved(RBF(), X, dual, 1e-5, start=solved(RBF(), X, dual).c).n_iter == 0


@pytest.mark.parametrize("unit, offset", [(2.0**-40, 0), (2.0**40, 0), (1, 2.0**30)])
def test_tol_means_the_same_in_any_unit_of_the_target(unit, offset):
    plain = solved(RBF(), X, epsilon_svr(Z, 2, 0.1), 1e-3)
    other = solved(RBF(), X, epsilon_svr(unit * Z + offset, unit * 2, unit * 0.1), 1e-3)
    assert other.meets(1e-3) and other.n_iter == pytest.approx(plain.n_iter, rel=0.2)
    difference = np.add(*np.split(other.c / unit - plain.c, 2))
    assert abs(RBF()(X, X) @ difference).max() < 0.01


@pytest.mark.parametrize("machine", ["one_class", "nu_svc", "nu_svr"])
@pytest.mark.parametrize("nu", [1e-12, 1e-4, 0.05, 0.6])
def test_at_most_a_share_nu_has_a_loss_even_at_a_loose_tol(machine, nu):
    points, dual = X[:80], posed(machine, Y[:80], Z[:80], nu)
    found = solved(RBF(20), points, dual, 0.01)
    scores = RBF(20)(points, points)[np.ix_(dual.points, dual.points)] @ found.c
    has_loss = dual.losses(dual.t - scores - found.b[dual.group]) > 0
    assert found.meets(0.01)
    assert (
        dual.C[has_loss].sum() <= abs(dual.totals).sum() <= dual.C[found.c != 0].sum()
    )


def test_each_nu_form_solves_its_plain_form_too():
    C, divided = as_c_svc(solved(RBF(), X, nu_svc(Y, 0.4)))
    plain = solved(RBF(), X, c_svc(Y, C))
    assert divided.certificate.primal == pytest.approx(
        plain.certificate.primal, rel=1e-6
    )
    assert divided.intercept == pytest.approx(plain.intercept, abs=1e-4)
    found = solved(RBF(), X, nu_svr(Z, 2, 0.4))
    plain = solved(RBF(), X, epsilon_svr(Z, 2, tube_width(found)))
    assert found.intercept == pytest.approx(plain.intercept, abs=1e-4)


@pytest.mark.parametrize("scale", [1, 1e6])
def test_classes_whose_reduced_hulls_overlap_are_shown_to_have_no_margin(scale):
    found = solved(Linear(), X * [1, scale], nu_svc(Y, 0.05))
    assert found.certificate.has_no_margin and not found.w.any()
    assert as_c_svc(found)[0] == np.inf


@pytest.mark.parametrize("seed", [149, 172, 193])
def test_the_largest_nu_is_solved_on_unscaled_features(seed):
    rng = np.random.default_rng(seed)
    n, d = rng.choice([20, 150, 400]), rng.choice([2, 5, 20])
    y = np.r_[1.0, -1, rng.choice([-1, 1], n - 2, p=[0.7, 0.3])]
    points = rng.normal(size=(n, d))
    points[:, 0] += y
    points *= 10.0 ** rng.integers(-2, 7, d)
    assert solved(Linear(), points, nu_svc(y, largest_nu(y)), 1e-3).meets(1e-3)


def test_a_margin_too_thin_for_float64_is_given_up_early():
    points, y = make_blobs(3000, separation=1)
    found = solved(RBF(0.5), points, nu_svc(y, 0.1), 1e-3)
    assert not found.meets(1e-3) and found.n_iter < 1_000_000


@pytest.mark.parametrize("machine", ["epsilon_svr", "nu_svr", "c_svc"])
def test_a_kernel_of_low_rank_is_finished_through_its_factor(machine):
    x = np.random.default_rng(0).uniform(0, 5, (1200, 1))
    z, y = np.sin(x[:, 0]), np.resize([1.0, -1, 1], 1200) * np.sign(x[:, 0] - 2)
    dual = {
        "epsilon_svr": epsilon_svr(z, 1, 0),
        "nu_svr": nu_svr(z, 100, 0.5),
        "c_svc": c_svc(y, 1e7),
    }[machine]
    moves = []
    found = solve_dual(
        KernelMatrix(RBF(0.5), x), dual, Options(1e-3), None, moves.append
    )
    assert found.meets(1e-3) and found.n_iter < 300_000
    assert any("factor of K" in move.reason for move in moves)


def test_only_a_valid_smooth_kernel_has_a_low_rank():
    assert KernelMatrix(Polynomial(2), X).low_rank == 6
    assert KernelMatrix(RBF(100), X).low_rank is None
    assert KernelMatrix(Sigmoid(), X).low_rank is None


def test_one_class_around_the_origin_is_certified_with_no_weights():
    found = solved(Linear(), X - X.mean(axis=0), posed("one_class"))
    assert found.meets(1e-7) and abs(found.w).max() < 1e-9


@pytest.mark.parametrize("z", [[0.7, 0.9], [5, 5], [0, 0]])
@pytest.mark.parametrize("start", [None, np.array([0.3, 0, 0, -0.3])])
def test_targets_that_just_fit_in_the_tube_need_no_support_vector(z, start):
    found = solved(RBF(), X[:2], epsilon_svr(np.array(z, float), 1, 0.1), 1e-9, start)
    assert found.meets(1e-9) and not found.c.any()
    assert found.intercept == pytest.approx(np.mean(z))


def test_a_perfect_fit_on_huge_features_is_certified():
    points = 1e6 * X
    found = solved(Linear(), points, epsilon_svr(X @ [1, 2] + 3, 30, 0), 1e-3)
    assert found.meets(1e-3)
    assert_allclose(found.w, [1e-6, 2e-6], rtol=1e-6)


def test_an_interpolating_w_is_not_certified_unless_it_is_the_least():
    points, dual = np.eye(3)[:2], epsilon_svr(np.array([1.0, -1]), 1e100, 0)
    K, c, b = KernelMatrix(Linear(), points), np.array([1.0, 0, 0, -1]), np.zeros(1)
    assert K.certified(dual, c, b, 1e-9, w=np.array([1.0, -1, 0])).meets(1e-9)
    assert not K.certified(dual, c, b, 1e-9, w=np.array([1.0, -1, 1])).meets(0.1)
    assert not K.certified(dual, 0 * c, b, 1e-9, w=np.array([1.0, -1, 0])).meets(0.1)


def test_a_close_fit_is_found_to_a_share_of_its_residuals():
    noise = np.random.default_rng(0).normal(0, 0.1, 600)
    dual = epsilon_svr(X @ [1e4, 2e4] + noise, 100, 0.1)
    assert_allclose(
        solved(Linear(), X, dual, 1e-3).w,
        solved(Linear(), X, dual).w,
        atol=1e-3,
        rtol=0,
    )
    dual = epsilon_svr(1e5 * np.maximum(Z - 0.8, 0), 1, 0.1)
    rough, fine = (solved(RBF(), X, dual, tol).c for tol in (1e-3, 1e-7))
    assert abs(RBF()(X, X) @ np.add(*np.split(rough - fine, 2))).max() < 0.01


@pytest.mark.parametrize("seed", range(5))
def test_with_every_multiplier_at_its_bound_b_is_in_the_middle(seed):
    y = np.where(np.arange(90 + seed) < 30 + seed, 1.0, -1.0)
    balanced = np.where(y > 0, len(y) / (60 + 2 * seed), len(y) / 120)
    found = solved(RBF(), X[: len(y)], c_svc(y, 0.003, balanced), 1e-3)
    assert abs(found.intercept) < 0.1  # its interval is nearly [-1, 1]


def test_a_moved_origin_is_refused_where_it_would_change_the_problem():
    with pytest.raises(ValueError, match="origin"):
        solve_dual(KernelMatrix(Linear(), X + 100), posed("one_class"), Options(1e-3))
