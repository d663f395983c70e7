"""The certificate is about the model that the user gets, and anyone can recompute it."""

import warnings

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import normalize

from mlia_svm import SVC, ConvergenceWarning, Polynomial, Problem, certify, solve, trace
from mlia_svm.core import polynomial
from mlia_svm.datasets import load_breast_cancer, load_spam, standardise
from tests.estimators.certified import measured_tol, multipliers
from tests.oracle import optimal_objective

cancer = load_breast_cancer()
YEARS = np.array([[2021.0], [2019], [2020], [2019], [2021], [2020]])
SIGNS = np.array([-1, 1, 1, 1, 1, -1])


def readings(n, d, mean=1013, deviation=8, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(mean, deviation, (n, d))
    noisy = X[:, 0] - (X[:, 1] if d > 1 else mean) + rng.normal(0, deviation / 3, n)
    return X, np.where(noisy > np.median(noisy), 1, -1)


def problem_of(model, X, y):
    return Problem(X, y, model.C, Polynomial(model.degree, model.gamma_, model.coef0))


def test_a_column_of_years_gets_the_scores_of_the_optimum():
    # Two years have both labels, which costs 4 whatever the model. The constant 1 costs no more.
    model = SVC(kernel="poly").fit(YEARS, SIGNS)
    assert_allclose(model.decision_function(YEARS), 1, atol=1e-3)
    problem = problem_of(model, YEARS, SIGNS)
    assert_allclose(solve(problem).decision_function(YEARS), 1, atol=1e-3)
    proof = certify(problem, multipliers(model), model.intercept_[0])
    assert proof.meets(1e-3) and proof.primal == pytest.approx(4, rel=1e-3)


def test_two_pressures_reach_the_optimum_of_an_independent_solver():
    X, y = readings(5000, 2)
    model = SVC(kernel="poly").fit(X, y)
    assert measured_tol(model, X, y) <= 1e-3 and model.score(X, y) > 0.92
    assert certify(
        problem_of(model, X, y), multipliers(model), *model.intercept_
    ).meets(1e-3)
    a, b = np.sqrt(model.gamma_) * X.T
    features = np.c_[a**3, 3**0.5 * a * a * b, 3**0.5 * a * b * b, b**3]
    features -= features.mean(axis=0)
    features = features @ np.linalg.svd(features, full_matrices=False)[2].T
    optimum = 5000 * optimal_objective(features, y, 1 / 5000)[0]
    assert model.certificate_.primal == pytest.approx(optimum, rel=1e-3)


@settings(max_examples=40)
@example((2020, 1), 200, 8, {"degree": 5, "coef0": 1, "C": 0.1}, 0)
@given(
    st.sampled_from([(2015, 6), (1013, 8), (290, 10), (37, 0.5), (101_325, 800)]),
    st.sampled_from([6, 40, 200]),
    st.sampled_from([1, 2, 3, 6]),
    st.fixed_dictionaries(
        {
            "degree": st.integers(2, 5),
            "coef0": st.sampled_from([0, 1]),
            "gamma": st.sampled_from(["scale", "auto"]),
            "C": st.sampled_from([0.1, 1, 100]),
        }
    ),
    st.integers(0, 99),
)
def test_a_polynomial_kernel_far_from_0_is_certified(kind, n, d, options, seed):
    X, y = readings(n, d, *kind, seed)
    model = SVC(kernel="poly", **options).fit(X, y)
    assert measured_tol(model, X, y) <= 1e-3
    solution = solve(problem_of(model, X, y))
    assert_allclose(solution.certificate.primal, model.certificate_.primal, rtol=2e-3)


@pytest.mark.parametrize("coef0, form", [(0, np.array), (1, sparse.csr_array)])
def test_the_centred_kernel_finds_what_the_feature_map_does(coef0, form, monkeypatch):
    (X, y), new = readings(300, 6), readings(50, 6, seed=1)[0]
    explicit = SVC(kernel="poly", coef0=coef0, tol=1e-4).fit(X, y)
    monkeypatch.setattr(polynomial, "FEW_MONOMIALS", 0)
    monkeypatch.setattr(polynomial, "MOST_ENTRIES", X.size)
    model = SVC(kernel="poly", coef0=coef0).fit(form(X), y)
    assert measured_tol(model, X, y) <= 1e-3
    assert_allclose(
        model.decision_function(new), explicit.decision_function(new), atol=0.1
    )
    problem = problem_of(model, X, y)
    assert not problem.expansion.explicit and solve(problem).converged
    assert certify(problem, multipliers(model), *model.intercept_).meets(1e-3)


def test_a_negative_constant_ends_at_a_kkt_point():
    X, y = readings(300, 6)
    assert measured_tol(SVC(kernel="poly", coef0=-1).fit(X, y), X, y) <= 1e-3


def test_a_row_of_weight_0_is_absent_however_large():
    model = SVC(kernel="poly").fit([[1e300], *YEARS], [1, *SIGNS], np.arange(7) > 0)
    assert_allclose(model.decision_function(YEARS), 1, atol=1e-3)


def test_too_many_monomials_to_write_out():
    X, y = readings(600, 70)
    assert measured_tol(SVC(kernel="poly").fit(X, y), X, y) <= 1e-3


def test_several_classes_and_probabilities_far_from_0():
    X, _ = readings(300, 2)
    labels = np.digitize(X[:, 0] - X[:, 1], [-5, 5])
    model = SVC(kernel="poly", probability=True).fit(X, labels)
    assert model.score(X, labels) == 1 and not hasattr(model, "coef_")
    assert (model.predict_proba(X).argmax(axis=1) == labels).mean() > 0.97


@pytest.mark.parametrize("solver", ["auto", "incas", "second_order"])
@pytest.mark.parametrize("table", [False, True])
def test_scores_made_of_rounding_error_are_not_certified(solver, table):
    kernel = Polynomial(3, 1.5, 0)
    given, name = (
        (kernel(YEARS, YEARS), "precomputed")
        if table
        else (YEARS, lambda A, B: kernel(A, B))
    )
    with pytest.warns(ConvergenceWarning):
        assert (
            not SVC(kernel=name, solver=solver, max_iter=2000)
            .fit(given, SIGNS)
            .converged_
        )


@settings(max_examples=60)
@given(st.integers(0, 999), st.floats(1, 5), st.sampled_from([np.float32, np.float64]))
def test_with_any_kernel_converged_means_that_the_scores_meet_tol(seed, digits, dtype):
    rng = np.random.default_rng(seed)
    X = (np.round(10**digits) + rng.integers(-2, 3, (12, 2))).astype(dtype)
    y = rng.permutation([-1, 1] * 6)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = SVC(kernel=lambda A, B: (A @ B.T) ** 2, max_iter=20_000).fit(X, y)
    assert not model.converged_ or measured_tol(model, X, y) <= 1e-3


def test_a_table_that_is_asymmetric_by_rounding_is_judged_as_it_is_scored():
    X = (standardise(cancer.X) + 30).astype(np.float32)
    K = rbf_kernel(X, gamma=0.03) + np.random.default_rng(0).normal(0, 1e-4, (569, 569))
    model = SVC(100, "precomputed").fit(K, cancer.y)
    assert measured_tol(model, K, cancer.y) == pytest.approx(
        model.certificate_.smallest_tol
    )


def timestamps(n, unit):
    return unit * (1.7e9 + np.random.default_rng(0).uniform(0, 3e7, n))


@pytest.mark.parametrize("unit", [1, 1e3, 1e6, 1e9])
def test_svc_solve_and_certify_agree_beside_a_timestamp(unit):
    X, y = np.c_[standardise(cancer.X), timestamps(569, unit)], cancer.y
    model, problem = SVC(10, "linear").fit(X, y), Problem(X, y, 10)
    solution, answer = solve(problem, "fast"), (multipliers(model), *model.intercept_)
    for proof in (
        solution.certificate,
        certify(Problem(X, y, 10), solution),
        certify(problem, solution.alpha, solution.b),
        certify(problem, *answer),
        certify(problem, *answer, model.coef_),
    ):
        assert proof.meets(1e-6)
        assert proof.primal == pytest.approx(model.certificate_.primal, rel=1e-9)
    assert_allclose(
        solution.decision_function(X), model.decision_function(X), atol=1e-9
    )
    assert not certify(problem, *answer, 1.01 * model.coef_).meets(1e-3)
    assert not certify(problem, 0.99 * answer[0], answer[1]).meets(1e-3)


def test_solve_takes_the_same_rounds_as_svc_for_words_beside_a_timestamp():
    spam = load_spam()
    words, y = normalize(spam.X.log1p())[::8, :2000].toarray(), spam.y[::8]
    X = np.c_[words, timestamps(len(y), 1e3)]
    model, run = SVC(kernel="linear").fit(X, y), trace(Problem(X, y), "fast")
    assert run[0].reason == "a proximal round"
    assert run.dual_values()[-1] == pytest.approx(model.certificate_.dual, rel=1e-3)
    assert certify(run.solution.problem, multipliers(model), *model.intercept_).meets(
        1e-3
    )
