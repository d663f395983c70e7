"""Each method by itself, since `solve_linear` would hide the failure of one behind the next."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlia_svm.core.formulations import c_svc, epsilon_svr
from mlia_svm.fast import LinearData
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.coordinate_descent import DualCoordinateDescent
from mlia_svm.fast.linear.design import Design
from mlia_svm.fast.linear.direction import NewtonSystem
from mlia_svm.fast.linear.l1 import L1Newton
from mlia_svm.fast.linear.losses import Losses
from mlia_svm.fast.linear.newton import Newton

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
    assert is_certified(data, problem, descent.iterates(1e-6))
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
