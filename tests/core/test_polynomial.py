"""The expansions of the polynomial kernel, against the kernel itself in exact fractions."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mlia_svm import Model, Polynomial, Problem
from mlia_svm.core.polynomial import Expansion
from mlia_svm.datasets import exact


@st.composite
def far_points(draw, constants=(0, 1)):
    rng, d = np.random.default_rng(draw(st.integers(0, 999))), draw(st.integers(1, 4))
    X = rng.choice([2020, -1013, 290], d) + rng.integers(-9, 10, (8, d)) * 1.0
    degree, coef0 = draw(st.integers(1, 5)), draw(st.sampled_from(constants))
    return X, Polynomial(degree, Fraction(1, 4), coef0)


def exact_kernel(kernel, A, B):
    return kernel(exact(A.astype(int)), exact(B.astype(int)))


@given(far_points())
def test_the_feature_map_gives_the_kernel(case):
    X, kernel = case
    features = Expansion(kernel, X.mean(axis=0), explicit=True).points(X)
    expected = exact_kernel(kernel, X, X).astype(float)
    assert_allclose(features @ features.T, expected, rtol=1e-13)


@given(far_points(constants=(-1, 0, 1)))
def test_the_centred_kernel_keeps_its_digits(case):
    X, kernel = case
    expansion, K = Expansion(kernel, X[0], explicit=False), exact_kernel(kernel, X, X)
    points = expansion.points(X)
    found = expansion.kernel(points, points)
    # Terms in one point alone change nothing, so take them out of both.
    found, K = (each - each[:1] - each[:, :1] + each[0, 0] for each in (found, K))
    assert_allclose(found, K.astype(float), atol=1e-13 * float(abs(K).max()))


@given(far_points(), st.integers(0, 4))
def test_the_lower_features_and_higher_terms_add_up(case, order):
    X, kernel = case
    expansion = Expansion(kernel, X.mean(axis=0), explicit=False)
    points, centred, order = (
        expansion.points(X),
        expansion.kernel,
        order % kernel.degree,
    )
    lower, K = centred.lower_features(points, order), centred(points, points)
    parts = lower @ lower.T + centred.higher_terms(points, points, order)
    assert_allclose(parts, K, atol=1e-13 * abs(K).max())


@pytest.mark.parametrize("explicit", [True, False])
@pytest.mark.parametrize("alpha", [[1, 2, 2, 1], [1, 2, 0, 0]])
def test_a_model_is_the_same_function_in_either_form(explicit, alpha):
    X, y = (
        np.array([[101, 99], [100, 98], [97, 103], [102, 100]]),
        np.array([1, 1, -1, -1]),
    )
    problem = Problem(X, y, C=2, kernel=Polynomial(3))
    vars(problem)["expansion"] = replace(problem.expansion, explicit=explicit)
    expected = problem.kernel(X + 1, X) @ (alpha * y) + 5  # whole numbers, so exact
    assert_allclose(
        Model(problem, alpha, 5).decision_function(X + 1), expected, rtol=1e-11
    )
