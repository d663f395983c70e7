"""What tol and the certificate mean, worked out again from the fitted attributes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import is_regressor

from mlia_svm import RBF, SVR, Linear, NuSVC, NuSVR, OneClassSVM
from tests.estimators.family import (
    grape,
    patients,
    progress,
    raw_patients,
    raw_wine,
    scores,
    wine,
)


def primal_and_dual(model, X, y, s):
    """Each machine's two objectives, as its own paper states them."""
    c, vectors, f = model.dual_coef_[0], model.support_vectors_, scores(model, X)[:, 0]
    is_linear = model.kernel == "linear"
    kernel = Linear() if is_linear else RBF(model.gamma_)
    half = c @ kernel(vectors, vectors) @ c / 2
    penalty = (model.coef_**2).sum() / 2 if is_linear else half
    if isinstance(model, NuSVC):
        assert np.abs(c).sum() == pytest.approx(model.C_[0] * model.nu * s.sum())
        return penalty + model.C_[0] * s @ (1 - y * f).clip(0), np.abs(c).sum() - half
    if isinstance(model, OneClassSVM):
        assert c.sum() == pytest.approx(model.nu * s.sum())
        return penalty + s @ (-f).clip(0) - c.sum() * model.offset_[0], -half
    epsilon = model.epsilon_ if isinstance(model, NuSVR) else model.epsilon
    primal = penalty + model.C * s @ (np.abs(y - f) - epsilon).clip(0)
    dual = c @ y[model.support_] - half
    if isinstance(model, NuSVR):
        return primal + model.C * model.nu * s.sum() * epsilon, dual
    return primal, dual - epsilon * np.abs(c).sum()


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(
    "kind, options",
    [
        (SVR, {"C": 1000, "epsilon": 10}),
        (NuSVR, {"C": 1000}),
        (NuSVC, {"nu": 0.1}),
        (OneClassSVM, {"nu": 0.1}),
    ],
)
def test_on_unscaled_data_the_certificate_is_that_of_the_attributes(
    kind, options, kernel
):
    model = kind(kernel=kernel, **options)
    X, y = raw_wine, np.where(grape == 1, 1, -1)
    if is_regressor(model):
        X, y = raw_patients, progress
    s = np.random.default_rng(0).uniform(0.5, 2, len(y))
    primal, dual = primal_and_dual(model.fit(X, y, s), X, y, s)
    proof, c = model.certificate_, model.dual_coef_[0]
    assert [primal, dual] == pytest.approx([proof.primal, proof.dual], rel=1e-7)
    assert -1e-9 <= (primal - dual) / proof.scale <= model.tol
    bound = model.C_[0] if kind is NuSVC else getattr(model, "C", 1)
    assert (np.abs(c) <= bound * s[model.support_] * (1 + 1e-12)).all()
    assert kind is OneClassSVM or abs(c.sum()) <= 1e-9 * np.abs(c).sum()


@pytest.mark.parametrize("unit, offset", [(1e-12, 0), (1e12, 0), (1, 1e9), (1e-6, -5)])
@pytest.mark.parametrize("kind", [SVR, NuSVR])
def test_tol_means_the_same_in_any_units_of_the_target(kind, unit, offset):
    def predictions(unit, offset, tol):
        tube = {"epsilon": 10 * unit} if kind is SVR else {}
        model = kind(C=100 * unit, tol=tol, **tube)
        model.fit(patients, unit * progress + offset)
        return (model.predict(patients) - offset) / unit

    error = predictions(unit, offset, 1e-3) - predictions(1, 0, 1e-9)
    assert np.abs(error).max() <= 5e-3 * progress.std()


@pytest.mark.parametrize("nu", [1e-3, 1e-7, 1e-12])
def test_tol_means_the_same_however_small_nu_is(nu):
    """Below 1 / n no multiplier reaches its bound, so nu changes only their scale."""
    exact = NuSVC(nu=1e-3, tol=1e-9).fit(wine, grape)
    assert_allclose(
        scores(NuSVC(nu=nu).fit(wine, grape), wine), scores(exact, wine), atol=5e-3
    )
    exact = OneClassSVM(nu=1e-3, tol=1e-8).fit(wine).decision_function(wine) / 1e-3
    found = OneClassSVM(nu=nu).fit(wine).decision_function(wine) / nu
    assert_allclose(found, exact, atol=5e-3 * exact.max())
    assert found.min() >= 0


@pytest.mark.parametrize("kind", [SVR, NuSVR])
def test_regression_beside_a_timestamp_and_on_pressures(kind):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2))
    z = X[:, 0] - X[:, 1] + rng.normal(0, 0.2, 200)
    stamped = np.c_[X, 1.7e12 + 6e7 * np.arange(200)]
    for kernel, points in ("linear", stamped), ("poly", 1013 + 8 * X):
        model = kind(kernel=kernel).fit(points, z)
        assert model.converged_ and model.score(points, z) > 0.97


@pytest.mark.parametrize("C", [1e12, 1e16, np.inf])
@pytest.mark.parametrize("max_iter", [-1, 10**6])
def test_multipliers_that_cancel_under_a_huge_C_are_not_certified(C, max_iter):
    points = np.random.default_rng(0).normal(size=(20, 3))
    model = NuSVR(kernel="linear", C=C, max_iter=max_iter)
    proof = model.fit(points, points @ [1, 2, 3] + 1).certificate_
    assert model.converged_ and [proof.primal, proof.dual] == pytest.approx(
        [7, 7], rel=1e-3
    )
    assert (model.dual_coef_ @ model.support_vectors_)[0] == pytest.approx(
        [1, 2, 3], rel=1e-3
    )
