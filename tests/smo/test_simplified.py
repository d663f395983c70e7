from collections import Counter

import numpy as np
import pytest
from sklearn.svm import SVC

from mlia_svm import RBF, Problem, smo, solve
from mlia_svm.datasets import load_breast_cancer, make_blobs, standardise


@pytest.mark.parametrize("i", range(4))
def test_a_partner_can_be_any_other_row_with_equal_chance(i):
    rng = np.random.default_rng(0)
    drawn = Counter(smo.random_partner(i, 4, rng) for _ in range(3000))
    assert set(drawn) == set(range(4)) - {i}
    assert all(900 < count < 1100 for count in drawn.values())


@pytest.mark.parametrize("scale, C", [(1, 1e9), (1, 1e16), (1e6, 1), (1e-6, 1e15)])
@pytest.mark.parametrize("method", ["simplified", "second_order", "fast"])
def test_the_hard_margin_is_found_at_any_scale(scale, C, method):
    X, y = make_blobs(20, separation=8)
    expected = solve(Problem(X, y, C=100), "simplified", tol=1e-9).w
    np.testing.assert_allclose(
        scale * solve(Problem(scale * X, y, C), method).w, expected, rtol=1e-3
    )


@pytest.mark.parametrize("name", ["linear", "rbf"])
def test_defaults_converge_on_scaled_breast_cancer_and_agree_with_svc(name):
    data = load_breast_cancer()
    X, kernel = standardise(data.X), {"kernel": RBF(1 / 30)} if name == "rbf" else {}
    solution = solve(Problem(X, data.y, **kernel), "simplified")
    peer = SVC(kernel=name, gamma=1 / 30, tol=1e-8).fit(X, data.y)
    assert solution.converged
    np.testing.assert_allclose(
        solution.decision_function(X), peer.decision_function(X), atol=0.02, rtol=0.005
    )


def test_multipliers_made_of_rounding_error_do_not_stall_the_run():
    X = [(1, -1), (1, 1), (0, -1), (0, 2), (0, 0)]
    assert solve(
        Problem(X, [1, -1, 1, -1, 1], C=1 / 3), "simplified", seed=94, max_tries=1000
    ).converged
