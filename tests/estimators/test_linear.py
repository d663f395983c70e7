"""LinearSVC and LinearSVR reach the optimum of the problem as posed."""

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.datasets import load_diabetes, load_iris
from sklearn.preprocessing import normalize

from mlia_svm import SVC, ConvergenceWarning, Linear, LinearSVC, LinearSVR
from mlia_svm.datasets import load_breast_cancer, load_spam, standardise
from mlia_svm.fast.linear import methods, tuning
from tests.estimators.linear_oracle import objective, optimum
from tests.oracle import grid_problems

MACHINES = {
    "squared hinge": (LinearSVC, {}),
    "hinge": (LinearSVC, {"loss": "hinge"}),
    "l1": (LinearSVC, {"penalty": "l1"}),
    "tube": (LinearSVR, {}),
    "squared tube": (LinearSVR, {"loss": "squared_epsilon_insensitive"}),
}
INTERCEPTS = {
    "free": {},
    "penalised": {"intercept_scaling": 2},
    "none": {"fit_intercept": False},
}
each_machine = pytest.mark.parametrize("machine", MACHINES)
each_intercept = pytest.mark.parametrize("intercept", INTERCEPTS)

cancer = load_breast_cancer()
patients, progress = load_diabetes(return_X_y=True, scaled=False)


def made(machine, intercept="free", **options):
    kind, own = MACHINES[machine]
    return kind(**own, **INTERCEPTS[intercept], **options)


def assert_certified(model, X, y, weights=1.0):
    """The certificate is about the model that `predict` uses."""
    assert model.converged_ and model.certificate_.meets(model.tol)
    value = objective(model, X, y, weights)
    assert model.certificate_.primal == pytest.approx(value, rel=1e-5, abs=1e-12)


def assert_optimal(model, X, y, least, weights=1.0):
    assert_certified(model, X, y, weights)
    proof, slack = model.certificate_, 1e-6 * least + 1e-8
    assert proof.dual - slack <= least <= proof.primal + slack
    assert proof.primal <= least * (1 + 2 * model.tol) + slack


@each_machine
@each_intercept
@settings(max_examples=25)
@given(
    grid_problems([Linear()]),
    st.sampled_from([(1, 1), (1e4, 1), (1e-3, 1e3)]),
    st.sampled_from([0, 100]),
    st.integers(0, 99),
)
def test_it_agrees_with_clarabel_on_awkward_weighted_problems(
    machine, intercept, problem, units, offset, seed
):
    rng, X, y = np.random.default_rng(seed), problem.X * units + offset, problem.y
    weights, model = (
        rng.choice([0.1, 1, 20], len(y)),
        made(machine, intercept, C=problem.C),
    )
    if "tube" in machine:
        y, model.epsilon = rng.choice([-1, 0, 0.7, 3], len(y)), rng.choice([0, 0.1, 1])
    model.fit(X, y, weights)
    try:
        least = optimum(model, X, y, weights)
    except AssertionError:  # Clarabel gave up
        assert_certified(model, X, y, weights)
        reject()
    assert_optimal(model, X, y, least, weights)


@pytest.mark.parametrize("machine", ["hinge", "tube"])
@each_intercept
def test_the_dual_solver_finishes_what_newtons_method_leaves(
    machine, intercept, monkeypatch
):
    monkeypatch.setattr(tuning, "NEWTON_STEPS", 0)
    X, y = cancer.X[::5], cancer.y[::5]
    model = made(machine, intercept).fit(X, y)
    assert_optimal(model, X, y, optimum(model, X, y))


def test_the_intercept_bears_no_penalty_unless_asked():
    model = LinearSVC().fit([[10], [12]], [0, 1])
    assert_allclose([model.coef_[0, 0], model.intercept_[0]], [0.8, -8.8])
    assert model.predict([[10], [12]]).tolist() == [0, 1]
    model.set_params(intercept_scaling=1).fit([[10], [12]], [0, 1])
    assert model.predict([[10], [12]]).tolist() == [1, 1]


@pytest.mark.parametrize("C, primal", [(1, 48.875726), (100, 2892.0885)])
def test_the_hinge_is_the_problem_of_svc(C, primal):
    model = LinearSVC(loss="hinge", C=C, tol=1e-7).fit(cancer.X, cancer.y)
    assert model.certificate_.primal == pytest.approx(primal, rel=1e-6)
    other = SVC(kernel="linear", C=C, tol=1e-7).fit(cancer.X, cancer.y)
    assert_allclose(model.coef_, other.coef_, atol=1e-3)


@each_machine
@pytest.mark.parametrize("bias", [{"intercept_scaling": 1}, {"fit_intercept": False}])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3, 2: 0.5}])
def test_it_poses_scikit_learns_problem(machine, bias, class_weight):
    (X, y), (kind, options) = load_iris(return_X_y=True), MACHINES[machine]
    X, y = standardise(X)[30:], y[30:]
    weights = np.random.default_rng(0).integers(1, 4, len(y))
    own = {"class_weight": class_weight} if kind is LinearSVC else {"epsilon": 0.1}
    options = options | bias | own | {"C": 0.1, "tol": 1e-8, "random_state": 0}
    ours = kind(**options).fit(X, y, weights)
    if options.get("class_weight") == "balanced":  # scikit-learn 1.6 counts rows
        totals = np.bincount(y, weights)
        options["class_weight"] = dict(enumerate(totals.mean() / totals))
    theirs = getattr(svm, kind.__name__)(**options, max_iter=10**6).fit(X, y, weights)
    for name in "coef_", "intercept_":
        assert np.shape(getattr(ours, name)) == np.shape(getattr(theirs, name))
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-4)


def unscaled_tables():
    rng, scaled = np.random.default_rng(0), standardise(cancer.X)
    people = np.c_[rng.uniform(18, 80, 569), rng.lognormal(10.5, 0.6, 569)]
    times = rng.integers(1.7e12, 1.73e12, 569).astype(float)
    outlier = scaled.copy()
    outlier[3, 2] = 1e9
    return {
        "breast cancer": cancer.X,
        "ages and incomes": people,
        "milliseconds": np.c_[scaled, times],
        "nanoseconds": np.c_[cancer.X, 1e6 * times],
        "starts and ends": np.c_[
            cancer.X, times, times, times + rng.integers(1e5, size=569)
        ],
        "repeated and constant columns": np.c_[cancer.X, cancer.X, np.ones(569)],
        "all huge": 1e10 * scaled,
        "an outlier": outlier,
    }


TABLES = unscaled_tables()


@each_machine
@each_intercept
@pytest.mark.parametrize("name", TABLES)
def test_unscaled_tables_end_certified(machine, intercept, name):
    X = TABLES[name]
    assert_certified(made(machine, intercept).fit(X, cancer.y), X, cancer.y)


def test_l1_tells_apart_huge_columns_that_nearly_repeat():
    X, model = TABLES["starts and ends"], made("l1", "none", C=1000)
    assert_certified(model.fit(X, cancer.y), X, cancer.y)


@each_machine
@pytest.mark.parametrize("timestamp", [False, True])
def test_word_counts_end_certified(machine, timestamp):
    spam = load_spam()
    X, y = spam.X[::20], spam.y[::20]
    times = 1.7e12 + np.random.default_rng(0).uniform(0, 3e10, (len(y), 1))
    X = sparse.hstack([X, times], "csr") if timestamp else X
    assert_certified(made(machine).fit(X, y), X, y)


@pytest.mark.parametrize("machine", ["squared hinge", "hinge", "tube", "squared tube"])
def test_with_no_room_for_a_factor_the_heavy_rows_precondition(machine, monkeypatch):
    monkeypatch.setattr(tuning, "MOST_DIRECT_COLUMNS", 20)
    monkeypatch.setattr(tuning, "STALLED_AFTER_STEPS", 5)
    monkeypatch.setattr(tuning, "HEAVY_ROWS", 100)
    spam = load_spam()
    X, y = spam.X[::20], spam.y[::20]
    assert_certified(made(machine).fit(X, y), X, y)


@each_machine
def test_wide_dense_data_with_correlated_columns(machine):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 400)).cumsum(axis=1).cumsum(axis=1)
    y = np.sign(X[:, 100] - X[:, 99] + rng.normal(size=40))
    assert_certified(made(machine).fit(X, y), X, y)


@pytest.mark.parametrize("machine, power", [("tube", 1), ("squared tube", 0)])
@pytest.mark.parametrize("unit, offset", [(1e-9, 0), (1e9, 0), (1, 1e9), (1e-3, -5)])
def test_the_targets_unit_and_offset_change_nothing(machine, power, unit, offset):
    plain = made(machine, epsilon=5).fit(patients, progress)
    model = made(machine, epsilon=5 * unit, C=unit**power)
    model.fit(patients, unit * progress + offset)
    found = (model.predict(patients) - offset) / unit
    assert_allclose(found, plain.predict(patients), atol=0.05)


@pytest.mark.parametrize("machine", ["tube", "squared tube"])
def test_constant_targets_and_a_single_row(machine):
    for X in patients, patients[:1]:
        model = made(machine).fit(X, np.full(len(X), 3.0))
        assert not model.coef_.any() and model.intercept_ == 3


def test_l1_gives_exact_zeros_where_the_gradient_is_within_the_penalty():
    X, y = cancer.X, cancer.y
    model = LinearSVC("l1", C=0.1).fit(X, y)
    c = 2 * model.C * y * (1 - y * model.decision_function(X)).clip(min=0)
    assert_array_equal(model.coef_[0] == 0, np.abs(c @ X) < 0.999)
    assert 0 < np.count_nonzero(model.coef_) < 15
    assert not model.set_params(C=1e-7).fit(X, y).coef_.any()


def uneven_rows():
    """Wide enough to interpolate, with lengths from about 0.3 to 200."""
    rng = np.random.default_rng(0)
    X = normalize(sparse.random(1000, 4000, 0.005, format="csr", random_state=0))
    z = X @ rng.normal(size=4000) + 0.3 * rng.normal(size=1000)
    return sparse.diags(rng.lognormal(2, 1, 1000)) @ X, z


@pytest.mark.parametrize(
    "machine, most", [("squared hinge", 5), ("hinge", 6), ("tube", 20)]
)
def test_a_few_long_rows_do_not_hold_the_others_still(machine, most):
    X, z = uneven_rows()
    model = made(machine).fit(X, z if machine == "tube" else z > 0)
    assert model.converged_ and model.n_iter_ <= most


@pytest.mark.parametrize("intercept", INTERCEPTS)
def test_newton_can_meet_the_fine_unit_of_an_interpolating_fit(intercept, monkeypatch):
    monkeypatch.setattr(tuning, "MOST_DESCENT_PASSES", 0)
    monkeypatch.setattr(tuning, "MOST_DIRECT_COLUMNS", 20)
    monkeypatch.delattr(methods, "_by_dual_solver")
    assert LinearSVR(**INTERCEPTS[intercept]).fit(*uneven_rows()).converged_


def test_one_outlier_does_not_slow_l1_near_a_hard_margin():
    spam = load_spam()
    X, y = normalize(spam.X[::4]), spam.y[::4]
    X, y = sparse.vstack([X, X[:1]]), np.r_[y, -y[0]]
    model = LinearSVC("l1", C=10_000).fit(X, y)
    assert model.converged_ and model.n_iter_ < 100


def test_features_too_large_for_the_dual_solver_get_a_warning_that_names_them():
    X, z = load_iris(return_X_y=True)
    with pytest.warns(ConvergenceWarning, match="scal"):
        LinearSVR().fit(X * 1e100, z)
