"""The search runs in float32. No answer and no certificate may show it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse

from mlia_svm import RBF, Polynomial, Sigmoid
from mlia_svm.core.formulations import c_svc, epsilon_svr, nu_svc, nu_svr, one_class
from mlia_svm.core.steps import drain
from mlia_svm.datasets import make_blobs
from mlia_svm.fast import KernelMatrix, Options, solve_dual
from mlia_svm.fast.smo.state import DecompositionState

X, Y = make_blobs(900, separation=2.5)
Z = np.sin(X[:, 0]) + Y / 4
DUALS = {
    "c_svc": c_svc(Y, 3),
    "nu_svc": nu_svc(Y, 0.4),
    "epsilon_svr": epsilon_svr(Z, 1, 0.2),
    "nu_svr": nu_svr(Z, 1, 0.3),
    "one_class": one_class(np.ones(900), 0.1),
}


@settings(max_examples=100)
@given(
    st.sampled_from([RBF, Sigmoid, lambda gamma: Polynomial(3, gamma, 1)]),
    st.sampled_from([1, 20, 1500]),
    st.sampled_from([0.1, 1]),
    st.sampled_from([0.1, 1, 30]),
    st.sampled_from([1e-30, 1, 1e30]),
    st.booleans(),
    st.integers(0, 99),
)
def test_no_error_passes_its_bound(kernel, d, density, reach, unit, is_equal, seed):
    """Equal entries and weights, in rows that repeat, make the roundings go the same way."""
    rng = np.random.default_rng(seed)
    points = rng.random() + (0 if is_equal else rng.normal(size=(8, d)))
    points = unit * np.tile(points * (rng.random((8, d)) < density), (10, 1))
    points[0, 0] = unit
    gamma = reach / (points**2).sum(axis=1).max()
    K = KernelMatrix(kernel(gamma), sparse.csr_array(points), C=1e-6)
    weights = unit * (np.full(40, 0.7) if is_equal else rng.normal(size=40))
    terms = np.arange(40), weights, np.arange(80)
    errors = np.abs(K.single.matvec(*terms) - K.matvec(*terms))
    assert errors.any() or len(np.unique(K.matvec(*terms))) == 1
    assert (errors <= K.single.worst_errors(*terms)).all()


@pytest.mark.parametrize("tol", [1e-3, 1e-8])
@pytest.mark.parametrize("name", DUALS)
def test_the_certificate_is_that_of_scores_which_are_all_in_float64(name, tol):
    dual, kernel = DUALS[name], RBF(1)
    K = KernelMatrix(kernel, X, balanced=dual.is_balanced)
    found = solve_dual(K, dual, Options(tol))
    values = (kernel(X, X) @ np.bincount(dual.points, found.c))[dual.points]
    proof = K.certified(dual, found.c, found.b, tol, values).certificate
    assert proof.meets(tol) and found.meets(tol)
    assert found.certificate.primal == pytest.approx(proof.primal, rel=1e-12)
    assert found.certificate.gap == pytest.approx(proof.gap, abs=1e-12 * proof.scale)


def test_a_wrong_guess_at_the_near_points_costs_no_digit():
    dual, options = DUALS["c_svc"], Options(1e-3, shrinking=False, block_size=32)
    state = DecompositionState(KernelMatrix(RBF(1), X), dual, options, dual.feasible())
    drain(state.iterate(state.seems_within, 0.05, lambda: np.inf), id)
    state.b_i = state.b_i - 100 * Y[state.active.variables] * (state.c == 0)
    scores, exact = state.reconstruct_gradient(), RBF(1)(X, X) @ state.c
    violates = Y * (exact + state.sets.b) < 1
    assert (violates & (state.c == 0)).any()
    assert np.abs(scores - exact)[violates].max() < 1e-12 < np.abs(scores - exact).max()


@pytest.mark.parametrize("gamma, C, stays", [(1, 3, True), (1e-7, 1e9, False)])
def test_it_leaves_float32_only_where_that_is_too_coarse(gamma, C, stays):
    state = DecompositionState(
        KernelMatrix(RBF(gamma), X), c_svc(Y, C), Options(1e-3), 0.0 * Y
    )
    drain(state.iterate(state.seems_within, 1e-3, lambda: 1e7), id)
    assert (state.single is not None) == stays


def test_a_held_matrix_gives_the_same_model_to_within_tol():
    K, dual = KernelMatrix(RBF(1), X), DUALS["c_svc"]
    computed = solve_dual(K, dual, Options(1e-6)).certificate
    table, count = K.hold().copy(), K.gram.evaluations
    held = solve_dual(K, dual, Options(1e-6)).certificate
    assert held.meets(1e-6) and held.dual == pytest.approx(computed.dual, rel=1e-6)
    assert K.gram.evaluations == count
    assert_array_equal(K.table, table)
