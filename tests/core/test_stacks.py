"""A stack of padded problems gives what each problem gives alone."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mlia_svm import RBF
from mlia_svm.core.certificate import Scores, certified
from mlia_svm.core.formulations import c_svc, epsilon_svr, nu_svc, nu_svr, one_class
from mlia_svm.core.stacks import median, upper_quartile

POSED = {
    "c_svc": lambda y, z, s: c_svc(y, 2, s),
    "hard": lambda y, z, s: c_svc(y, 1e9, s),
    "nu_svc": lambda y, z, s: nu_svc(y, 0.02, s),
    "one_class": lambda y, z, s: one_class(s, 0.4),
    "epsilon_svr": lambda y, z, s: epsilon_svr(z, 2, 0.1, s),
    "nu_svr": lambda y, z, s: nu_svr(z, 2, 0.4, s),
}


def judged(dual, K, near, b):
    c = dual.feasible(near)
    values = (K[dual.points[..., None], dual.points[..., None, :]] @ c[..., None])[
        ..., 0
    ]
    return certified(dual, c, b, Scores.of_kernel(c, values, 1e-13), 1e-3)


@pytest.mark.parametrize("kind", POSED)
@given(seed=st.integers(0, 999))
def test_each_answer_and_certificate_is_that_of_its_problem_alone(kind, seed):
    rng, shape = np.random.default_rng(seed), (3, 9)
    X, y, z = (
        rng.normal(size=(9, 2)),
        np.resize([1.0, -1], shape),
        rng.normal(size=shape),
    )
    s = rng.uniform(0.5, 2, shape) * ((rng.random(shape) < 0.7) | (np.arange(9) < 2))
    stack, K = POSED[kind](y, np.where(s > 0, z, 1e6), s), RBF(1)(X, X)
    near, b = rng.normal(size=stack.t.shape), rng.normal(size=stack.totals.shape)
    found = judged(stack, K, near, b)
    for p, proof in enumerate(found.certificate.each()):
        rows, own = np.flatnonzero(s[p]), stack.is_present[p]
        dual = POSED[kind](y[p, rows], z[p, rows], s[p, rows]).on(rows)
        alone = judged(dual, K, near[p, own], b[p])
        assert proof.feasible and not found.c[p, ~own].any()
        assert_allclose(found.c[p, own], alone.c, atol=1e-12)
        assert_allclose(proof.fields, alone.certificate.fields, rtol=1e-6, atol=1e-9)


@given(st.integers(0, 999), st.integers(1, 8))
def test_ranks_are_numpys_for_the_entries_that_count(seed, n):
    rng = np.random.default_rng(seed)
    x, counted = rng.normal(size=8), rng.permutation(8) < n
    assert median(x, counted) == np.median(x[counted])
    assert upper_quartile(x, counted) == np.quantile(x[counted], 0.75, method="lower")
    assert median(x, np.zeros(8, bool)) == np.inf
