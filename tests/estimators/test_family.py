"""NuSVC, SVR, NuSVR and OneClassSVM, against scikit-learn and known answers."""

import doctest
import inspect
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlia_svm import RBF, SVC, SVR, ConvergenceWarning, NuSVC, NuSVR, OneClassSVM
from mlia_svm.datasets import make_blobs
from mlia_svm.fast import to_dense
from tests.estimators.family import FAMILY, data_for, grape, scores, wine

OTHERS = FAMILY[1:]  # SVC has files of its own
X, y = make_blobs(120, separation=1)


def expected_failures(estimator):
    failures = {
        f"check_sample_weight_equivalence_on_{kind}_data": "they agree only within tol"
        for kind in ("dense", "sparse")
    }
    if isinstance(estimator, NuSVC):
        failures["check_class_weight_classifiers"] = "its weights make nu infeasible"
    return failures


@pytest.mark.filterwarnings("ignore::mlia_svm.ConvergenceWarning")
@parametrize_with_checks(
    [kind() for kind in OTHERS], expected_failed_checks=expected_failures
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", FAMILY)
def test_the_parameters_and_defaults_are_scikit_learns(kind):
    theirs, ours = getattr(svm, kind.__name__)().get_params(), kind().get_params()
    differ = {name for name, value in ours.items() if theirs.get(name, ...) != value}
    assert differ <= {"solver", "warm_start", "probability", "random_state"}
    assert kind(**theirs).fit(*data_for(kind)).converged_


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"kernel": "linear"},
        {"kernel": "poly", "coef0": 1, "degree": 2},
        {"kernel": "sigmoid", "gamma": 0.002},
    ],
    ids=str,
)
@pytest.mark.parametrize("kind", OTHERS)
def test_the_attributes_and_signs_are_scikit_learns(kind, options, form):
    points, targets = data_for(kind)
    points = points + (kind is OneClassSVM)  # or else the linear answer is w = 0
    weights = np.random.default_rng(0).uniform(0.5, 2, 178)
    given, new = (form(points), targets, weights), form(points[::-1] / 2)
    ours, theirs = (
        each(tol=1e-9, **options).fit(*given)
        for each in (kind, getattr(svm, kind.__name__))
    )
    names = "support_ support_vectors_ n_support_ dual_coef_ intercept_ offset_ coef_ classes_"
    for name in *names.split(), "shape_fit_", "n_iter_":
        mine, other = getattr(ours, name, None), getattr(theirs, name, None)
        assert type(mine) is type(other), name
        if other is not None:
            mine, other = np.array(to_dense(mine)), np.array(to_dense(other))
            assert (mine.shape, mine.dtype) == (other.shape, other.dtype), name
            if name != "n_iter_":
                assert_allclose(mine, other, rtol=2e-3, atol=2e-3, err_msg=name)
    assert_allclose(scores(ours, new), scores(theirs, new), rtol=1e-4, atol=1e-4)
    assert_allclose(ours.predict(new), theirs.predict(new), atol=1e-4)
    assert ours.predict(new).dtype == theirs.predict(new).dtype


@pytest.mark.parametrize("kind", OTHERS)
def test_weights_are_copies_for_named_called_and_precomputed_kernels(kind):
    (points, targets), copies, kernel = data_for(kind), np.arange(178) % 3, RBF(0.1)
    repeated = (np.repeat(part, copies, axis=0) for part in (points, targets))
    expected = scores(kind(gamma=0.1, tol=1e-9).fit(*repeated), points)
    for choice, rows in (
        (kernel, points),
        (lambda A, B: kernel(A, B), points),
        ("precomputed", kernel(points, points)),
    ):
        model = kind(kernel=choice, tol=1e-9).fit(rows, targets, copies)
        assert_allclose(scores(model, rows), expected, atol=1e-6)
        assert copies[model.support_].all()


@pytest.mark.parametrize("solver", ["second_order", "incas"])
@pytest.mark.parametrize("kind", FAMILY)
def test_the_readable_solvers_train_every_machine_with_weights(kind, solver):
    points, targets = (part[::3] for part in data_for(kind))
    given = sparse.csr_array(points), targets, np.arange(60) % 3
    readable, tuned = (kind(solver=s, tol=1e-6).fit(*given) for s in (solver, "auto"))
    assert_allclose(scores(readable, points), scores(tuned, points), atol=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {"gamma": 0},
        {"kernel": "poly", "degree": 0},
        {"kernel": "poly", "gamma": 0, "coef0": 2},
        {"kernel": "sigmoid", "gamma": 0, "coef0": 1},
    ],
    ids=str,
)
def test_a_gamma_or_degree_of_0_makes_the_kernel_constant(options):
    ours, theirs = (kind(**options).fit(X) for kind in (OneClassSVM, svm.OneClassSVM))
    assert_allclose(ours.score_samples(X), theirs.score_samples(X))
    assert (SVC(**options).fit(sparse.csr_array(wine), grape).predict(wine) == 1).all()


def test_a_class_weight_counts_in_nu():
    points, labels = np.arange(6)[:, None], [0, 0, 1, 0, 1, 1]
    model = NuSVC(kernel="linear", class_weight={1: 2}).fit(points, labels)
    assert [*model.coef_[0], *model.intercept_] == pytest.approx([0.5, -1], abs=1e-3)


def test_each_pair_of_nu_svc_is_an_svc():
    model = NuSVC(nu=0.3, gamma=0.1, tol=1e-9).fit(wine, grape)
    for pair, left_out in enumerate([2, 1, 0]):
        same = SVC(model.C_[pair], gamma=0.1, tol=1e-9)
        same.fit(wine, grape, grape != left_out)
        assert_allclose(
            scores(model, wine)[:, pair], -same.decision_function(wine), atol=1e-6
        )
        assert model.certificates_[pair].primal == pytest.approx(
            same.certificate_.primal
        )


def test_nu_svr_is_the_svr_of_its_own_tube():
    points, targets = data_for(SVR)
    model = NuSVR(nu=0.3, C=2, tol=1e-9).fit(points, targets)
    same = SVR(C=2, epsilon=model.epsilon_, tol=1e-9).fit(points, targets)
    assert_allclose(model.predict(points), same.predict(points), atol=1e-6)
    outside = np.abs(model.predict(points) - targets) > model.epsilon_ + 1e-6
    assert outside.mean() <= 0.3 <= len(model.support_) / 178


def test_an_infeasible_nu_is_refused_before_training_with_the_largest_of_all_pairs():
    labels, calls = np.repeat(["a", "b", "c", "d"], [30, 20, 10, 60]), []

    def kernel(A, B):
        calls.append(len(A))
        return RBF(5)(A, B)

    with pytest.raises(ValueError, match="infeasible.* 0.285714,.*'c'.*'d'"):
        NuSVC(nu=0.9, kernel=kernel).fit(X, labels)
    assert not calls
    # At that limit, some of the folds are more uneven still.
    labels[0] = "c"
    model = NuSVC(nu=22 / 71, kernel=kernel, probability=True).fit(X, labels)
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)


def test_nu_svc_names_the_overlap_that_leaves_it_no_margin():
    with pytest.warns(ConvergenceWarning, match=r"\['n', 'p'\].*no margin.*larger nu"):
        model = NuSVC(nu=0.1, kernel="linear").fit(X, np.where(y > 0, "p", "n"))
    assert not model.converged_ and np.isfinite(model.decision_function(X)).all()


def test_a_tiny_nu_keeps_the_middle_point_inside():
    model = OneClassSVM(gamma=0.1, nu=1e-4)
    assert model.fit_predict([[0], [1], [2]]).tolist() == [1, 1, 1]
    assert model.decision_function([[1]]) > 0


@pytest.mark.parametrize("nu", [0.01, 0.1, 0.5])
def test_nu_bounds_the_share_of_outliers(nu):
    model = OneClassSVM(nu=nu)
    assert (model.fit_predict(wine) < 0).mean() <= nu <= len(model.support_) / 178
    assert_allclose(
        model.score_samples(wine),
        RBF(model.gamma_)(wine, model.support_vectors_) @ model.dual_coef_[0],
    )


def test_a_score_of_0_is_an_inlier():
    model = OneClassSVM(kernel="linear").fit([[0.0], [0.0]])
    assert model.decision_function([[0]]) == 0 and model.predict([[0]]) == 1


@pytest.mark.parametrize("C", [1e12, np.inf])
def test_a_huge_c_keeps_every_row_in_the_tube(C):
    points, targets = data_for(SVR)
    errors = SVR(C=C).fit(points, targets).predict(points) - targets
    assert np.abs(errors).max() == pytest.approx(0.1, abs=1e-3)


@pytest.mark.parametrize("C", [1e12, np.inf])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_huge_c_shrinks_the_tube_of_nu_svr_to_nothing(kernel, C):
    points, targets = (part[:8] for part in data_for(SVR))
    model = NuSVR(C=C, kernel=kernel).fit(points, targets)
    assert model.epsilon_ == 0 and len(model.support_) == 8
    assert_allclose(model.predict(points), targets, atol=1e-3)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("kernel", ["linear", "rbf", lambda A, B: A @ B.T])
def test_a_tube_that_holds_everything_has_no_support_vector(kernel, form):
    model = SVR(kernel=kernel, epsilon=9).fit(form(X), y + 5)
    assert model.dual_coef_.shape == (1, 0)
    assert_array_equal(model.predict(form(X)), 5)


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: NuSVC(nu=0).fit(X, y), "nu must be"),
        (lambda: OneClassSVM(nu=5).fit(X), "at most 1"),
        (lambda: NuSVR(nu="half").fit(X, y), "nu must be"),
        (lambda: SVR(C=-1).fit(X, y), "C must be"),
        (lambda: SVR(epsilon=-1).fit(X, y), "epsilon must be"),
        (lambda: SVR(gamma=-1).fit(X, y), "gamma must be"),
        (lambda: SVR(kernel="poly", degree=2.5).fit(X, y), "degree must be"),
        (lambda: SVR(warm_start="yes").fit(X, y), "warm_start must be"),
        (lambda: SVR(solver="platt").fit(X, y), "only classification"),
        (lambda: SVR().fit(X, y * np.nan), "y contains NaN"),
        (lambda: SVR().fit(X, ["a", "b"] * 60), "y must be .* numbers"),
        (lambda: SVR().fit(X, X), "1d array"),
        (lambda: SVR().fit(X, y[1:]), "inconsistent numbers"),
        (lambda: SVR().fit(X, y * 1e200), "rescale y"),
        (lambda: SVR().fit(X, y, y), "must not be negative"),
        (lambda: OneClassSVM().fit(X, sample_weight=0 * y), "entry above zero"),
        (lambda: OneClassSVM().fit(X).predict(wine), "expecting 2 features"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("kind", FAMILY)
def test_the_docstring_explains_every_name_and_its_example_runs(kind):
    _, parameters, attributes, _ = re.split(r"\n\w+\n-{4,}\n", kind.__doc__)
    for name, parameter in inspect.signature(kind).parameters.items():
        default = re.search(rf"(?m)^{name} : .*default=(.*)\n    \S", parameters)
        assert default and eval(default[1]) == parameter.default, name
    model = kind(kernel="linear").fit(*data_for(kind))
    fitted = {name for name in dir(model) if re.fullmatch("[^_].*_", name)}
    fitted = {name for name in fitted if hasattr(model, name)}
    listed = ", ".join(re.findall(r"(?m)^(\S.*?) : .*\n    \S", attributes))
    assert set(listed.split(", ")) == fitted | {"feature_names_in_"}
    example = doctest.DocTestParser().get_doctest(kind.__doc__, {}, "", None, None)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed
