import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlia_svm import RBF, Linear, Problem, solve, trace
from mlia_svm.core.formulations import c_svc
from mlia_svm.core.steps import drain
from mlia_svm.datasets import load_breast_cancer, make_blobs
from mlia_svm.fast import KernelMatrix, Options, solve_dual
from mlia_svm.fast.finish import best_finish
from mlia_svm.fast.smo.state import DecompositionState
from tests.oracle import grid_duals, optimal_value

NOISY = Problem(*make_blobs(1500, separation=1.5), C=3, kernel=RBF(2))


@pytest.fixture(scope="module")
def reference():
    return solve(NOISY, "second_order", tol=1e-4).certificate


@pytest.mark.parametrize("kernel", [NOISY.kernel, lambda A, B: RBF(2)(A, B)])
@pytest.mark.parametrize(
    "options",
    [{}, {"block_size": 32}, {"shrinking": False}, {"block_size": 64, "cache_mb": 1}],
    ids=str,
)
def test_it_reaches_what_the_readable_solver_does(kernel, options, reference):
    proof = solve(
        Problem(NOISY.X, NOISY.y, 3, kernel), "fast", tol=1e-6, **options
    ).certificate
    assert proof.meets(1e-6) and reference.dual <= proof.primal
    assert proof.dual <= reference.primal


def test_a_long_run_that_is_making_progress_is_left_to_smo():
    X, y = make_blobs(40_000, separation=1)
    moves = []
    solve_dual(
        KernelMatrix(RBF(0.5), X), c_svc(y, 1), Options(1e-3), None, moves.append
    )
    exact = [move for move in moves if move.reason != "pair steps in a working set"]
    assert len(exact) < 1000  # there are over 20,000 support vectors to bring in


@settings(max_examples=200)
@given(grid_duals(), st.integers(1, 4))
def test_the_exact_methods_finish_any_formulation_from_anywhere(case, steps):
    X, kernel, dual = case
    K = KernelMatrix(kernel, X, balanced=dual.is_balanced)
    state = DecompositionState(K, dual, Options(1e-7, max_steps=steps), dual.feasible())
    state.solve_working_set()
    state.options = Options(1e-7)
    found, finished = drain(best_finish(state)[1](state, state.certified()), id)
    optimum, proof = optimal_value(kernel(X, X), dual), found.certificate
    assert finished and proof.dual == pytest.approx(optimum, rel=2e-7, abs=1e-8)
    if optimum < -1e-9 or dual.t.any():  # or else there may be no margin
        # With margin 1 and alpha = 0, an interior margin is off by the root of the gap.
        scores = kernel(X, X)[np.ix_(dual.points, dual.points)] @ found.c
        scores = scores if found.w is None else (X @ found.w)[dual.points]
        b = K.intercept(dual, found.c, found.b, found.w)
        r = dual.t - scores - dual.biases(b)
        size = dual.unit_at(found.c, r, b) if dual.is_homogeneous else dual.unit
        assert proof.relative_gap <= 1e-7
        assert dual.violations(found.c, r).max() <= 1e-6 * size


@pytest.mark.parametrize(
    "kernel, C, reason",
    [(Linear(), 100, "interior-point"), (RBF(1e-6), 1e8, "joined the free set")],
)
def test_a_stall_is_noticed_and_the_trace_follows_the_finish(kernel, C, reason):
    cancer = load_breast_cancer()
    run = trace(Problem(cancer.X, cancer.y, C, kernel), "fast")
    assert any(reason in step.reason for step in run)
    last = run.model_after(len(run))
    assert (last.alpha == run.solution.alpha).all()
    assert last.b == pytest.approx(run.solution.b, rel=1e-4)
    assert run.dual_values()[-1] == pytest.approx(run.solution.certificate.dual)


def test_a_cache_too_small_to_use_does_not_hold_up_shrinking():
    K = KernelMatrix(lambda A, B: RBF(2)(A, B), NOISY.X, cache_mb=0.3)  # 25 rows
    state = DecompositionState(K, NOISY.dual, Options(1e-3), NOISY.dual.feasible())
    drain(state.iterate(state.seems_within, 1e-3, lambda: np.inf), id)
    assert state.is_shrunk


def test_max_steps_holds_in_the_active_set_method_too():
    cancer = load_breast_cancer()
    K, dual = KernelMatrix(RBF(1e-6), cancer.X), c_svc(cancer.y, 1e8)
    most = solve_dual(K, dual, Options(1e-3)).n_iter - 20
    assert solve_dual(K, dual, Options(1e-3, max_steps=most)).n_iter == most
