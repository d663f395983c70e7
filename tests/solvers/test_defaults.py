"""`solve` and `trace` with no method named."""

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

from mlia_svm import (
    RBF,
    SVC,
    ConvergenceWarning,
    Linear,
    PegasosClassifier,
    Polynomial,
    Precomputed,
    Problem,
    solve,
    trace,
)
from mlia_svm.core import PairStep
from mlia_svm.datasets import load_breast_cancer, standardise

cancer = load_breast_cancer()
scaled = standardise(cancer.X)


@pytest.mark.parametrize("X", [cancer.X, scaled], ids=["raw", "scaled"])
@pytest.mark.parametrize("kernel", [Linear(), RBF(0.03), Polynomial(2)], ids=repr)
def test_solve_is_certified_on_real_data_scaled_or_not(X, kernel):
    assert solve(Problem(X, cancer.y, kernel=kernel)).converged


def test_german_credit(reference_data):
    X, y = load_svmlight_file(reference_data / "libsvm" / "german.numer.gz")
    raw, standard = (
        Problem(each, y) for each in (X.toarray(), standardise(X.toarray()))
    )
    assert solve(raw).converged and solve(standard).converged
    assert trace(standard).solution.converged


def test_trace_finishes_in_pair_steps_on_noisy_scaled_data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 20))
    run = trace(Problem(X, np.sign(X[:, 0] + 2 * rng.normal(size=400))))
    assert run.solution.converged and all(isinstance(step, PairStep) for step in run)


@pytest.mark.parametrize(
    "fit",
    [
        lambda X: trace(Problem(X, cancer.y), max_steps=5),
        lambda X: solve(Problem(X, cancer.y), "simplified", max_tries=5),
        lambda X: SVC(kernel="linear", max_iter=5).fit(X, cancer.y),
        lambda X: PegasosClassifier(max_iter=2).fit(X, cancer.y),
    ],
)
@pytest.mark.parametrize(
    "X, advised",
    [
        (cancer.X, True),
        (scaled + 100, True),
        (scaled, False),
        (cancer.X / cancer.X.max(axis=0), False),
    ],
)
def test_scaling_is_advised_only_for_what_is_not_scaled(fit, X, advised):
    with pytest.warns(ConvergenceWarning) as caught:
        fit(X)
    assert ("scaling" in str(caught[0].message)) == advised


def test_a_precomputed_kernel_has_no_features_to_scale():
    with pytest.warns(ConvergenceWarning, match="Try a smaller C"):
        solve(Problem(scaled @ scaled.T, cancer.y, kernel=Precomputed()), max_steps=5)
