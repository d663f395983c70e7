import numpy as np

from mlia_svm import RBF
from mlia_svm.incas.free_set import FreeSet


def test_after_thousands_of_updates_the_factor_equals_a_fresh_one():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 5))
    K, S, anchors = RBF(0.2)(X, X), FreeSet(np.zeros(40, int)), set()
    for k in rng.integers(40, size=3000).tolist():
        if k in S.indices:
            S.remove(k)
        else:
            S.add(k, K[k], S.project(k, K[k]) if S else None)
        anchors.add(S.indices[0])
        block = K[np.ix_(S.indices, S.indices)]
        G = block[1:, 1:] - block[1:, :1] - block[:1, 1:] + block[0, 0]
        R = S.factor.R * np.sign(S.factor.R.diagonal())[:, None]
        np.testing.assert_allclose(R, np.linalg.cholesky(G, upper=True), atol=1e-12)
        assert (S.rows == K[S.indices]).all()
    assert len(anchors) > 20


def test_a_point_in_the_affine_hull_is_its_own_projection():
    X = np.array([[0.1, 0.2], [1.3, 0.1], [0.7, 1.9], [5.1, -3.3]])
    K, S = X @ X.T, FreeSet(np.zeros(4, int))
    for k in range(3):
        S.add(k, K[k], S.project(k, K[k]) if S else None)
    projection = S.project(3, K[3])
    assert projection.eta == 0
    np.testing.assert_allclose(
        [*projection.beta @ X[:3], projection.beta.sum()], [*X[3], 1]
    )


def test_two_groups_share_one_factor_and_each_has_its_anchor():
    rng = np.random.default_rng(0)
    X, group = rng.normal(size=(8, 10)), np.arange(8) % 2
    K, S = X @ X.T, FreeSet(group)
    for k in rng.integers(8, size=300).tolist():
        if k in S.indices:
            S.remove(k)
        else:
            S.add(k, K[k], S.project(k, K[k]) if S.has_anchor_for(k) else None)
        anchor = {group[j]: j for j in reversed(S.indices)}
        rest = [j for j in S.indices if j != anchor[group[j]]]
        sides = X[rest] - X[[anchor[group[j]] for j in rest]]
        np.testing.assert_allclose(
            S.factor.R.T @ S.factor.R, sides @ sides.T, atol=1e-10
        )
