"""The general dual: its formulas, its starts, and its certificate against Clarabel."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from mlia_svm.core import gap_shares, hinge, kkt_violation
from mlia_svm.core.certificate import Scores, certificate_of
from mlia_svm.core.formulations import c_svc, epsilon_svr, largest_nu, nu_svc, one_class
from mlia_svm.core.units import spread
from tests.oracle import feasible_alpha, grid_duals, grid_problems, optimal_value


def anywhere(dual, seed):
    return np.random.default_rng(seed).uniform(-2, 2, len(dual)) * dual.C


@given(grid_problems(), st.integers(0, 99))
def test_on_a_classification_the_formulas_are_the_books(problem, seed):
    y, C, alpha = problem.y, problem.C, feasible_alpha(problem, seed)
    alpha[:2] = 0, C
    m = np.random.default_rng(seed).normal(1, 1, problem.n)
    dual, r = c_svc(y, C), y * (1 - m)
    assert_allclose(dual.losses(r), C * hinge(m))
    assert_allclose(dual.gap_shares(y * alpha, r), gap_shares(alpha, m, C), atol=1e-14)
    assert_allclose(dual.violations(y * alpha, r), kkt_violation(alpha, m, C))


@given(grid_duals(), st.integers(0, 99))
def test_any_c_can_be_made_feasible_and_a_feasible_one_stays(case, seed):
    dual = case[2]
    for near in None, anywhere(dual, seed):
        c = dual.feasible(near)
        assert ((dual.low <= c) & (c <= dual.high)).all()
        assert_allclose(
            np.bincount(dual.group, c), dual.totals, atol=1e-12 * dual.C.max()
        )
        assert_allclose(dual.feasible(c), c, atol=1e-13 * dual.C.max())


def test_a_start_fills_whole_boxes_and_a_repair_moves_the_free_variables():
    dual = one_class(np.ones(5), nu=0.5)
    assert_array_equal(dual.feasible(), [1, 1, 0.5, 0, 0])
    assert_array_equal(dual.feasible(np.array([0, 1, 0.25, 0, 1])), [0, 1, 0.5, 0, 1])


@given(grid_duals(), st.integers(0, 99))
def test_the_optimum_lies_between_dual_and_primal(case, seed):
    X, kernel, dual = case
    K, c = kernel(X, X), dual.feasible(anywhere(dual, seed))
    b = np.random.default_rng(seed).normal(size=len(dual.totals))
    scores = Scores.of_kernel(c, K[np.ix_(dual.points, dual.points)] @ c)
    proof = certificate_of(dual, c, b, scores)
    assert proof.dual - 1e-7 <= optimal_value(K, dual) <= proof.primal + 1e-7
    assert proof.gap == pytest.approx(proof.primal - proof.dual, rel=1e-9, abs=1e-10)


def test_sums_that_cancel_across_groups_are_not_feasible():
    dual = nu_svc(np.array([1.0, 1, -1, -1]), nu=0.5)
    assert dual.is_feasible(np.array([1.0, 0, -0.5, -0.5]))
    assert not dual.is_feasible(np.array([0.5, 0, -0.5, 0]))


def test_a_points_two_variables_add_up_to_its_coefficient():
    dual = epsilon_svr(np.zeros(3), 1, 0).on(np.array([7, 2, 4]))
    rows, sums = dual.coefficients(np.array([0.5, 0.25, 0, -0.5, 0, -0.25]))
    assert (rows.tolist(), sums.tolist()) == ([2, 4], [0.25, -0.25])


@pytest.mark.parametrize("positives", [1, 2, 3])
def test_the_error_for_an_infeasible_nu_gives_one_that_works(positives):
    y = np.where(np.arange(7) < positives, 1.0, -1.0)
    with pytest.raises(ValueError, match="largest feasible nu") as error:
        nu_svc(y, 0.9)
    shown = float(str(error.value).split("feasible nu is ")[1].split(",")[0])
    assert shown == pytest.approx(largest_nu(y), rel=1e-5) == 2 * positives / 7
    assert nu_svc(y, shown).is_feasible(nu_svc(y, shown).feasible())


def test_the_spread_of_targets_follows_their_units_and_ignores_outliers_and_ties():
    z = np.random.default_rng(0).normal(size=200)
    assert spread(1e6 * z + 1e9) == pytest.approx(1e6 * spread(z))
    assert spread(np.r_[z, 1e15]) == pytest.approx(spread(z), rel=0.05)
    assert spread(np.r_[z, np.zeros(1000)]) == pytest.approx(spread(z), rel=0.05)
