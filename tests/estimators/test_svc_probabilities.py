import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit
from sklearn import datasets, svm
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

from mlia_svm import SVC
from mlia_svm.datasets import make_blobs, standardise
from mlia_svm.estimators import training
from mlia_svm.estimators.calibration import fit_sigmoid
from mlia_svm.estimators.voting import coupled

X, y = make_blobs(120, separation=2)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "data",
    [
        datasets.load_breast_cancer(return_X_y=True),
        datasets.load_digits(return_X_y=True),
        datasets.make_blobs(1000, 10, centers=40, cluster_std=3, random_state=0),
    ],
    ids=["2 classes", "10 classes", "40 classes"],
)
def test_held_out_log_loss_is_within_five_per_cent_of_libsvms(data):
    points, labels = standardise(data[0]), data[1]
    train, test, known, unseen = train_test_split(
        points, labels, stratify=labels, test_size=0.4, random_state=0
    )
    ours, theirs = (
        kind(probability=True, random_state=0).fit(train, known).predict_proba(test)
        for kind in (SVC, svm.SVC)
    )
    assert log_loss(unseen, ours) <= 1.05 * log_loss(unseen, theirs)
    assert_allclose(ours.sum(axis=1), 1)
    assert ours.min() > 1e-7 and np.abs(ours - theirs).mean() < 0.01


@pytest.mark.parametrize("factor", [0.01, 1, 1000])
def test_a_factor_on_the_weights_that_is_taken_from_c_changes_nothing(factor):
    model = SVC(1 / factor, "linear", probability=True)
    model.fit([[0], [1], [10], [11]], [0, 0, 1, 1], [factor] * 4)
    assert model.predict_proba([[11]])[0, 1] == pytest.approx(0.78, abs=0.01)
    labels, weights = np.digitize(X[:, 0], [-1, 1]), 1 + np.arange(120) % 3
    plain, scaled = (
        SVC(1 / by, probability=True, tol=1e-9).fit(X, labels, by * weights)
        for by in (1, factor)
    )
    assert_allclose(plain.predict_proba(X), scaled.predict_proba(X), atol=1e-6)


def test_the_true_rate_is_kept_under_class_weights_and_a_lone_row_is_allowed():
    rare = np.arange(120) % 10 == 0
    model = SVC(probability=True, class_weight="balanced").fit(X, rare)
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(0.1, abs=0.04)
    assert SVC(probability=True).fit(X, [2, *y[1:]]).predict_proba(X).shape == (120, 3)


def test_only_the_model_itself_is_fitted_to_all_the_rows(monkeypatch):
    sizes, solve = [], training.Trainer.solve

    def counted(trainer, stack):
        sizes.extend(stack.is_present.sum(axis=1))
        return solve(trainer, stack)

    monkeypatch.setattr(training.Trainer, "solve", counted)
    model = SVC(probability=True).fit(X, y)
    assert sizes == [120] + [96] * 5
    first = 1 / (1 + np.exp(-model.probA_ * model.decision_function(X) + model.probB_))
    assert_allclose(model.predict_proba(X)[:, 0], first)


def test_a_refit_leaves_no_sigmoid_of_an_earlier_model():
    model = SVC(probability=True).fit(X, y).set_params(probability=False).fit(X, -y)
    with pytest.raises(ValueError, match="not fitted"):
        model.set_params(probability=True).predict_proba(X)


@given(
    st.integers(0, 999), st.sampled_from([0, 1, 30]), st.sampled_from([1e-6, 1, 1e6])
)
def test_the_sigmoid_is_the_best_that_a_general_optimiser_finds(seed, apart, unit):
    rng, positive = np.random.default_rng(seed), np.arange(30) < 8
    f, weights = rng.normal(apart * positive), rng.uniform(0.1, 2, 30)
    t = np.where(positive, 9 / 10, 1 / 24)

    def loss(line):
        z = -(line[0] * f + line[1])
        return weights @ (np.logaddexp(0, z) - t * z)

    A, B = fit_sigmoid(unit * f, positive, weights)
    best = minimize(loss, [0, 0], bounds=[(None, 0), (None, None)])
    assert A <= 0 and loss([A * unit, B]) <= best.fun + 1e-9


@given(st.integers(0, 999), st.integers(3, 12))
def test_coupling_recovers_probabilities_from_their_own_pairs(seed, k):
    p, (i, j) = (
        expit(np.random.default_rng(seed).normal(0, 4, (3, k))),
        np.triu_indices(k, 1),
    )
    found = coupled(p[:, i] / (p[:, i] + p[:, j]), k)
    assert_allclose(found, p / p.sum(axis=1, keepdims=True), rtol=1e-6, atol=1e-12)


def test_a_fold_that_stops_short_warns_even_if_the_model_does_not():
    points = np.random.default_rng(0).normal(size=(300, 3))
    labels = points[:, 0] + points[::-1, 1] > 0
    model = SVC(probability=True, warm_start=True).fit(points, labels)
    with pytest.warns(UserWarning, match="in a fold for the probabilities"):
        assert model.set_params(max_iter=10).fit(points, labels).converged_
