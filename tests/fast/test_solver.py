import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlia_svm import RBF, Linear, Problem, solve, trace
from mlia_svm.datasets import load_breast_cancer, make_blobs
from mlia_svm.fast.blocks import Blocks
from mlia_svm.fast.exact import finish_exactly
from mlia_svm.fast.kernel.gram import gram_of
from mlia_svm.fast.solver import Options, solve_dual
from tests.oracle import grid_problems, optimal_dual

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
    run = solve_dual(gram_of(RBF(0.5), X), y * 1.0, np.ones(40_000), Options(1e-3))
    exact = [move for move in run if move.reason != "a block of pair steps"]
    assert len(exact) < 1000  # there are over 20,000 support vectors to bring in


@given(grid_problems(), st.integers(0, 9), st.integers(0, 3))
def test_the_exact_methods_finish_from_anywhere_with_a_C_for_each_point(
    problem, seed, steps
):
    copies = np.random.default_rng(seed).integers(1, 4, problem.n)
    state = Blocks(
        gram_of(problem.kernel, problem.X), problem.y, problem.C * copies, 1, True, 16
    )
    state.step(steps)
    run = finish_exactly(state, 1e-7, 1)
    with pytest.raises(StopIteration) as end:
        while True:
            next(run)
    X, y = (np.repeat(part, copies, axis=0) for part in (problem.X, problem.y))
    optimum, proof = (
        optimal_dual(Problem(X, y, problem.C, problem.kernel)),
        end.value.value.certificate,
    )
    # With margin 1 and alpha = 0, an interior margin is off by the root of the gap.
    assert proof.relative_gap <= 1e-7 and proof.kkt_violation <= 1e-6
    assert [proof.primal, proof.dual] == pytest.approx([optimum] * 2, rel=2e-7)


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
