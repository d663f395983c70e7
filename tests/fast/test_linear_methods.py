"""Each method by itself, since `solve_linear` would hide the failure of one behind the next."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

from mlia_svm.core.formulations import c_svc, epsilon_svr
from mlia_svm.fast import LinearData
from mlia_svm.fast.compiled.rows import minus, to_csr
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.cholesky import cholesky, cholesky_solve
from mlia_svm.fast.linear.coordinate_descent import DualCoordinateDescent
from mlia_svm.fast.linear.data import Iterate
from mlia_svm.fast.linear.design import Design
from mlia_svm.fast.linear.direction import NewtonSystem
from mlia_svm.fast.linear.hessian import Hessian
from mlia_svm.fast.linear.l1 import L1Newton
from mlia_svm.fast.linear.losses import Losses
from mlia_svm.fast.linear.newton import Newton
from mlia_svm.fast.linear.shrinking import shrunk_newton

each_form = pytest.mark.parametrize("density", [0.2, 1])
each_bias = pytest.mark.parametrize("bias", [True, False])


def posed(density, bias, regression, squared):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 20)) * (rng.random((60, 20)) < density)
    X[0], z = 0, X[:, 0] + rng.normal(size=60) + 0.5
    weights, data = rng.choice([0.5, 2], 60), LinearData.of(X, bias)
    problem = (
        epsilon_svr(z, 0.3, 0.2, weights)
        if regression
        else c_svc(np.sign(z), 0.3, weights)
    )
    problem = data.posed(problem, squared)
    return data, problem, Losses.of(problem, 60)


def is_certified(data, problem, iterates, penalty="l2"):
    answers = (
        data.certified(problem, at, 1e-6, penalty) for at in iterates if at.is_settled
    )
    return any(answer.meets(1e-6) for answer in answers)


@each_form
@each_bias
@pytest.mark.parametrize("regression", [True, False])
@pytest.mark.parametrize("squared", [True, False])
def test_descent_and_newton_each_reach_the_optimum(density, bias, regression, squared):
    data, problem, losses = posed(density, bias, regression, squared)
    descent = DualCoordinateDescent(data, losses, np.ones(1, np.uint64))
    assert descent.run(10**6, aim=1e-9)
    assert is_certified(data, problem, descent.iterates(problem, 1e-6))
    newton = Newton(data.design, losses, None)
    assert is_certified(data, problem, newton.iterates(1e-6, 15 * squared))
    assert_allclose(newton.w[:20], descent.w, atol=1e-4)


@each_form
@each_bias
@pytest.mark.parametrize("way", ["Hessian", "QR", "descent"])
def test_each_way_of_solving_the_lasso_reaches_the_optimum(
    density, bias, way, monkeypatch
):
    data, problem, losses = posed(density, bias, False, True)
    if way == "descent":
        monkeypatch.setattr(tuning, "MOST_DIRECT_COLUMNS", 1)
    newton = L1Newton(data.design, losses, None)
    newton.by_qr = way == "QR"
    assert is_certified(data, problem, newton.iterates(1e-6, 30), "l1")


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("shape", [(30, 8), (30, 600)])
def test_newtons_direction_solves_its_system_as_the_curvature_changes(
    form, shape, monkeypatch
):
    monkeypatch.setattr(tuning, "STALLED_AFTER_STEPS", 0)
    rng, (n, d) = np.random.default_rng(0), shape
    X = rng.normal(size=shape) * np.r_[100, np.ones(d - 1)]
    Z, curvature = np.c_[X, np.ones(n)], np.full(n, 2.0)
    system = NewtonSystem(Design(form(X), True, np.arange(d) == 0), curvature)
    for _ in range(3):
        gradient = rng.normal(size=d + 1)
        direction, left = system.solve(gradient)
        product = np.r_[direction[:d], 0] + (curvature * (Z @ direction)) @ Z
        assert_allclose(product, -gradient, atol=1e-7)
        assert not left
        curvature[rng.integers(n, size=4)] = rng.choice([0, 5], 4)


@each_bias
@pytest.mark.parametrize("machine", ["hinge", "squared hinge", "tube"])
@pytest.mark.parametrize("band", [0.3, 0.0])
def test_newton_on_the_near_rows_needs_no_others(bias, machine, band, monkeypatch):
    """A band of 0 holds rows that should move, so they must be brought back."""
    monkeypatch.setattr(tuning, "SHRINK_FROM_NS", 0)
    monkeypatch.setattr(tuning, "WIDENINGS", 20)
    monkeypatch.setattr(tuning, "MOST_NEAR_SHARE", 0.9)
    monkeypatch.setattr(tuning, "band", lambda violations: band)
    rng, squared = np.random.default_rng(0), machine == "squared hinge"
    X = rng.normal(size=(800, 6))
    z, data = 3 * X[:, 0] + rng.normal(size=800), LinearData.of(X, bias)
    problem = epsilon_svr(z, 0.1, 1.0) if machine == "tube" else c_svc(np.sign(z), 0.1)
    problem = data.posed(problem, squared)
    losses = Losses.of(problem, 800)
    descent = DualCoordinateDescent(data, losses, np.ones(1, np.uint64))
    descent.run(3 * 800)
    start = Iterate(descent.w, descent.b, descent.c)
    steps = shrunk_newton(data, losses, start, 1e-6, 15 * squared)
    assert is_certified(data, problem, steps)
    assert "design" not in vars(data)


def test_descent_finds_a_far_bias_though_no_multiplier_is_free():
    X = np.random.default_rng(0).normal(size=(2000, 5)) / 100
    data = LinearData.of(X, True)
    problem = data.posed(c_svc(np.where(np.arange(2000) < 1005, 1.0, -1.0), 0.01))
    descent = DualCoordinateDescent(
        data, Losses.of(problem, 2000), np.ones(1, np.uint64)
    )
    descent.run(15 * 2000)
    assert descent.b == pytest.approx(1, abs=0.01)


@settings(max_examples=30)
@given(st.integers(1, 120), st.integers(1, 100), st.integers(0, 99))
def test_a_hessian_and_its_factor_agree_with_numpy(n, d, seed):
    rng = np.random.default_rng(seed)
    Z, curvature = rng.normal(size=(n, d)), rng.choice([0.0, 1.0, 3.0], n)
    right, exact = rng.normal(size=(d, 2)), Z.T @ (curvature[:, None] * Z)
    H = Hessian(Z).at(curvature)
    assert_allclose(np.triu(H), np.triu(exact), atol=1e-10)
    x = cholesky_solve(cholesky(H, np.ones(d)), right)
    assert_allclose(x, np.linalg.solve(exact + np.eye(d), right), atol=1e-9)
    R = cholesky(H, np.full(d, 1e-300))[:, :d]  # often singular
    assert_allclose(R.T @ R, exact, atol=1e-6)


@settings(max_examples=30)
@given(st.integers(0, 999))
def test_sparse_rows_are_moved_as_dense_ones_are(seed):
    rng = np.random.default_rng(seed)
    X, centre = rng.choice([0.0, 0, 1, 2], (5, 6)), rng.choice([0.0, 1], 6)
    moved = minus(to_csr(X), centre)
    assert_allclose(moved.toarray(), X - centre)
    assert moved.has_canonical_format and moved.data.all()
