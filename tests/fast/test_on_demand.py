import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mlia_svm import RBF, Polynomial
from mlia_svm.core.formulations import c_svc, nu_svc
from mlia_svm.fast import KernelMatrix, NoTable, Options, solve_stack


@settings(max_examples=40)
@given(
    st.sampled_from([RBF(0.1), Polynomial(2, 0.1, 1)]),
    st.sampled_from([0.15, 1]),
    st.sampled_from([lambda y: c_svc(y, 2), lambda y: nu_svc(y, 0.6)]),
    st.sampled_from([(130, 4), (64, 9), (257, 2)]),
    st.integers(0, 99),
)
def test_rows_on_demand_solve_each_problem_of_a_stack(
    kernel, density, pose, shape, seed
):
    rng, (size, count) = np.random.default_rng(seed), shape
    X = rng.normal(size=(400, 30)) * (rng.random((400, 30)) < density)
    X[:, 0] = rng.normal(size=400)
    y = np.where(X[:, 0] + rng.normal(size=400) / 3 > 0, 1.0, -1.0)
    rows = np.array([rng.permutation(400)[:size] for _ in range(count)])
    K, stack = KernelMatrix(kernel, X), pose(y[rows]).on(rows)
    found, is_left = solve_stack(NoTable(K, K.single), stack, Options(1e-4))
    assert not is_left.any()
    for p, own in enumerate(rows):
        dual, c, b = stack.some(p), found.c[p], found.b[p]
        r = dual.t - kernel(X[own], X[own]) @ c - dual.biases(b)
        assert dual.is_feasible(c)
        assert dual.violations(c, r).max() <= 1e-4 * dual.unit_at(c, r, b)
