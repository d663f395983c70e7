"""`PathSearchCV` gives the results of `GridSearchCV`."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import config_context, svm
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.exceptions import FitFailedWarning, UndefinedMetricWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import hinge_loss, make_scorer
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, TargetEncoder

import mlia_svm
from mlia_svm import SVC, SVR, NuSVC, PathSearchCV
from mlia_svm.estimators.search import tuning

X, y = make_classification(
    72, 5, n_informative=3, n_classes=3, weights=[0.5, 0.3], random_state=0
)
X = X * [1, 2, 3, 1, 5] + 1
z = X[:, 0] + np.sin(X[:, 1])
weights = np.random.default_rng(0).integers(0, 4, len(X))
GRID = {"C": [3, 0.3, 1], "gamma": ["scale", 0.1]}
TOL = 1e-8
EXACT = SVC(tol=TOL)


@pytest.fixture
def plain_fits(monkeypatch):
    """The fits that were left to scikit-learn."""
    cells, original = [], PathSearchCV._plain_fits

    def record(self, search, grid, left):
        cells.extend(left)
        return original(self, search, grid, left)

    monkeypatch.setattr(PathSearchCV, "_plain_fits", record)
    return cells


@pytest.fixture
def all_shared(plain_fits):
    """A fault in the shared work would otherwise hide behind a plain fit."""
    yield
    assert not plain_fits


def compare(model, grid, X=X, y=y, params=None, peer=None, atol=1e-5, **options):
    options = {"cv": 3, "return_train_score": True} | options
    ours = PathSearchCV(model, grid, **options).fit(X, y, **params or {})
    theirs = GridSearchCV(peer or model, grid, **options).fit(X, y, **params or {})
    assert list(ours.cv_results_) == list(theirs.cv_results_)
    for key, wanted in theirs.cv_results_.items():
        if key.startswith("param"):
            assert list(map(repr, ours.cv_results_[key])) == list(map(repr, wanted))
        elif not key.endswith("_time") and not key.startswith("rank"):
            np.testing.assert_allclose(ours.cv_results_[key], wanted, atol=atol)
    public = [{k for k in vars(s) if k[0] != "_"} for s in (ours, theirs)]
    assert public[0] == public[1]
    if hasattr(theirs, "best_score_"):
        assert ours.best_score_ == pytest.approx(
            theirs.best_score_, abs=atol, nan_ok=True
        )
    return ours


def in_last_step(grid, name="svc"):
    return {f"{name}__{key}": values for key, values in grid.items()}


def mean_score(y, scores):
    return np.tanh(scores).mean()


SMOOTH = make_scorer(mean_score, response_method="decision_function")
CASES = {
    "SVC": (GRID | {"class_weight": [None, "balanced"]}, y, SMOOTH),
    "NuSVC": ({"nu": [0.3, 0.1], "gamma": ["scale", 0.1]}, y, SMOOTH),
    "SVR": ({"C": [3, 0.3], "epsilon": [0.5, 0.1]}, z, None),
    "NuSVR": ({"C": [3, 0.3], "nu": [0.6, 0.3]}, z, None),
    "OneClassSVM": ({"nu": [0.5, 0.2], "gamma": ["scale", 0.1]}, y, SMOOTH),
    "LinearSVC": ({"C": [1, 0.1], "loss": ["hinge", "squared_hinge"]}, y, SMOOTH),
    "LinearSVR": ({"C": [1, 0.1], "epsilon": [0, 0.2]}, z, None),
}


@pytest.mark.usefixtures("all_shared")
class TestSharedWork:
    @pytest.mark.parametrize("is_scaled", [False, True])
    @pytest.mark.parametrize("name", CASES)
    def test_each_estimator(self, name, is_scaled):
        model, (grid, target, scoring) = getattr(mlia_svm, name)(tol=TOL), CASES[name]
        if is_scaled:
            model = make_pipeline(StandardScaler(), model)
            grid = in_last_step(grid, name.lower())
        compare(model, grid, y=target, scoring=scoring, atol=1e-4)

    def test_pegasos_draws_the_same_rows_in_every_fit(self):
        state = np.random.RandomState(0)
        model = mlia_svm.PegasosClassifier(tol=None, max_iter=3, random_state=state)
        compare(model, {"lam": [0.1, 0.01]}, scoring=SMOOTH, atol=0)

    def test_against_libsvm(self):
        compare(EXACT, GRID, peer=svm.SVC(tol=TOL))
        compare(SVR(tol=TOL), GRID, y=z, peer=svm.SVR(tol=TOL))

    @settings(max_examples=8, deadline=None, derandomize=True)
    @given(
        st.lists(st.sampled_from([0.01, 0.2, 1, 5, 40]), min_size=1, max_size=5),
        st.sampled_from(["linear", "poly", "rbf"]),
        st.sampled_from([1, 2, 7, 100]),
    )
    def test_any_order_of_C_in_calls_of_any_size(self, C, kernel, room):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(tuning, "lines_per_call", lambda *_: room)
            model = SVR(kernel=kernel, tol=TOL)
            compare(model, {"C": C, "epsilon": [0.1, 0.4]}, y=z, atol=1e-4)

    def test_a_list_of_grids(self):
        grids = [GRID, {"kernel": ["linear", "sigmoid"], "gamma": [0.001, 0.002]}]
        compare(EXACT, grids)

    def test_an_indefinite_kernel_reaches_the_optimum_of_a_plain_fit(self):
        grid = {"C": [0.5, 5], "gamma": [0.1, 0.5, 2]}
        compare(SVC(kernel="sigmoid"), grid, X - 1, scoring=SMOOTH, atol=0)

    @pytest.mark.parametrize(
        "cv",
        [
            ShuffleSplit(2, train_size=30, test_size=10, random_state=0),
            TimeSeriesSplit(2),
            [(np.arange(90) % 50, np.arange(50, 72))],
            [(np.arange(72) < 50, np.arange(72) >= 50)],
            [(np.flatnonzero(y != k), np.arange(30)) for k in (0, 1, 5)],
        ],
        ids=["some rows", "growing", "repeats", "masks", "a class is missing"],
    )
    def test_splits(self, cv):
        compare(SVC(tol=TOL, class_weight="balanced"), GRID, cv=cv)

    def test_groups_and_weights(self):
        params = {"groups": np.arange(72) % 7, "sample_weight": weights}
        compare(EXACT, GRID, params=params, cv=GroupKFold(3))
        model = make_pipeline(StandardScaler(), SVR(tol=TOL))
        params = {f"{name}__sample_weight": weights for name in model.named_steps}
        compare(model, in_last_step(GRID, "svr"), y=z, params=params)

    @pytest.mark.parametrize("is_scaled", [False, True])
    @pytest.mark.parametrize(
        "kind", [pd.DataFrame, sparse.csr_matrix, np.ndarray.tolist]
    )
    def test_kinds_of_data(self, kind, is_scaled):
        labels, data = pd.Series(np.array(list("abc"))[y], y[::-1]), kind(X)
        if kind is pd.DataFrame:
            data.columns = list("vwxyz")
        model = make_pipeline(StandardScaler(with_mean=False), EXACT)
        case = (model, in_last_step(GRID)) if is_scaled else (EXACT, GRID)
        compare(*case, data, labels)

    def test_kernels_of_the_user(self):
        grid = {"C": [0.1, 1]}
        compare(SVC(kernel="precomputed", tol=TOL), grid, X @ X.T, scoring=SMOOTH)
        compare(SVC(kernel=lambda A, B: A @ B.T, tol=TOL), grid, scoring=SMOOTH)

    @pytest.mark.parametrize(
        "scoring, target",
        [
            (["accuracy", "f1_macro", "f1_weighted", "balanced_accuracy"], y),
            (["f1", "roc_auc"], y % 2),
            (["f1", "roc_auc"], y % 2 + 1),
            (["precision", "recall", "average_precision", "matthews_corrcoef"], y % 2),
            (["precision", "average_precision"], y % 2 + 1),
            (["recall_macro", "recall_weighted", "f1_micro", "matthews_corrcoef"], y),
            (["precision_macro", "precision_weighted", "precision_micro"], y),
            ({"a": "accuracy", "h": make_scorer(hinge_loss)}, y % 2),
            (["r2", "neg_mean_squared_error", "neg_root_mean_squared_error"], z),
            (["neg_mean_absolute_error"], z),
        ],
    )
    def test_scorers(self, scoring, target):
        model, params = (
            SVR(tol=TOL) if target is z else EXACT,
            {"sample_weight": weights + 1},
        )
        options = {"scoring": scoring, "refit": next(iter(scoring))}
        with warnings.catch_warnings(action="ignore", category=UndefinedMetricWarning):
            compare(model, {"C": [0.001, 1, 9]}, y=target, params=params, **options)

    def test_an_undefined_score_warns_once(self):
        search = PathSearchCV(SVC(), {"C": [0.001, 9]}, cv=3, scoring="precision")
        with pytest.warns(UndefinedMetricWarning) as caught:
            search.fit(X, y % 2)
        assert len(caught) == 3

    @pytest.mark.parametrize("scoring", ["neg_log_loss", "accuracy"])
    def test_probabilities(self, scoring):
        compare(SVC(probability=True, tol=TOL), {"C": [1, 3]}, scoring=scoring)

    def test_a_function_scores_the_whole_fitted_pipeline(self):
        def scoring(model, X, y):
            found = {"size": len(model[-1].support_), "mean": model[0].mean_[0]}
            return found | {"right": model.score(X, y)}

        model = make_pipeline(StandardScaler(copy=False), EXACT)
        options = {"refit": False, "return_train_score": False}
        compare(model, in_last_step(GRID), scoring=scoring, **options)

    def test_a_function_scores_a_pipeline_on_a_precomputed_kernel(self):
        model = make_pipeline(SVC(kernel="precomputed", tol=TOL))
        compare(
            model, {"svc__C": [0.1, 1]}, X @ X.T, scoring=lambda m, X, y: m.score(X, y)
        )

    def test_a_function_chooses_the_best(self):
        assert compare(EXACT, GRID, refit=lambda _: 2).best_estimator_.C == 0.3

    def test_a_linear_machine_starts_warm_but_keeps_its_parameters(self):
        def scoring(model, X, y):
            assert not model.warm_start
            return model.n_iter_

        search = PathSearchCV(mlia_svm.LinearSVC(), {"C": [1, 1]}, scoring=scoring)
        cold, warm = search.fit(X, y).cv_results_["mean_test_score"]
        assert warm < cold

    def test_earlier_steps_see_each_fold_once_and_nothing_held_out(self):
        seen = []

        class Scaler(StandardScaler):
            def fit(self, X, y=None):
                seen.append(X)
                return super().fit(X)

        model = make_pipeline(Scaler(), EXACT)
        PathSearchCV(model, in_last_step(GRID), cv=KFold(3), refit=False).fit(X, y)
        np.testing.assert_array_equal(seen, [X[rows] for rows, _ in KFold(3).split(X)])

    def test_the_grid_varies_earlier_steps(self):
        model = Pipeline([("first", PCA()), ("svc", EXACT)])
        last = {"svc__C": [1, 3]}
        steps = [StandardScaler(), FunctionTransformer(np.tanh), "passthrough"]
        grids = [{"first": steps} | last, {"first__n_components": [1, 3]} | last]
        compare(model, grids, scoring=SMOOTH)

    def test_training_rows_are_scored_by_transform(self):
        model = make_pipeline(TargetEncoder(target_type="continuous"), SVR(tol=TOL))
        np.random.seed(0)  # noqa: NPY002
        search = PathSearchCV(model, {"svr__C": [1, 2]}, return_train_score=True)
        search.set_params(cv=[(np.arange(60), np.arange(60, 72))]).fit(X.round(), z)
        np.random.seed(0)  # noqa: NPY002
        wanted = model.fit(X.round()[:60], z[:60]).score(X.round()[:60], z[:60])
        found = search.cv_results_["mean_train_score"][0]
        assert found == pytest.approx(wanted, abs=1e-5)

    def test_a_fit_that_falls_short_warns(self):
        with pytest.warns(mlia_svm.ConvergenceWarning, match="max_iter") as caught:
            PathSearchCV(SVC(max_iter=2), {"C": [1, 2]}, cv=3, refit=False).fit(X, y)
        assert len(caught) == 6

    def test_clone_pickle_and_nesting(self):
        search = PathSearchCV(EXACT, GRID, cv=3)
        copied = pickle.loads(pickle.dumps(clone(search).fit(X, y)))
        np.testing.assert_array_equal(copied.predict(X), search.fit(X, y).predict(X))
        ours, theirs = (
            cross_val_score(kind(SVR(tol=TOL), GRID, cv=2), X, z, cv=2)
            for kind in (PathSearchCV, GridSearchCV)
        )
        np.testing.assert_allclose(ours, theirs, atol=1e-5)

    @pytest.mark.parametrize("scoring", ["r2", "f1_macro", "roc_auc"])
    def test_a_held_out_part_with_one_target(self, scoring):
        model = SVR(tol=TOL) if scoring == "r2" else EXACT
        cv = [(np.arange(72), np.flatnonzero(y == 0))]
        with warnings.catch_warnings(action="ignore"):
            compare(model, {"C": [1, 2]}, y=y % 2, cv=cv, scoring=scoring, refit=False)

    def test_verbose(self, capsys):
        PathSearchCV(SVC(), GRID, cv=3, verbose=2).fit(X, y)
        out, err = capsys.readouterr()
        assert "totalling 18 fits" in out and out.count("END C=") == 18 and not err


class TestFailures:
    def test_only_the_fits_that_fail_get_the_error_score(self, plain_fits):
        grid = {"nu": [0.1, 0.99, -1]}
        with pytest.warns(FitFailedWarning, match="nu is infeasible"):
            compare(NuSVC(tol=TOL), grid, error_score=-7)
        assert {candidate for candidate, _ in plain_fits} == {1, 2}

    def test_a_bad_row_fails_where_it_would(self):
        bad = np.where(np.arange(72)[:, None] == 0, np.nan, X)
        with warnings.catch_warnings(action="ignore"):
            compare(EXACT, GRID, bad, refit=False, cv=KFold(3), error_score=-7)

    @pytest.mark.parametrize(
        "grid, options, params, words",
        [
            ({"C": [1, -1]}, {"error_score": "raise"}, {}, "C must be"),
            ({"c": [1, 2]}, {}, {}, "Invalid parameter 'c'"),
            ({"gamma": [-1, -2]}, {}, {}, "All the 10 fits failed"),
            (GRID, {}, {"weight": weights}, "unexpected keyword"),
            (GRID, {"scoring": "nonsense"}, {}, "'scoring' parameter"),
            (GRID, {"cv": []}, {}, "No fits were performed"),
        ],
    )
    def test_errors(self, grid, options, params, words):
        with pytest.raises(ValueError, match=words):
            PathSearchCV(SVC(), grid, **options).fit(X, y, **params)


class TestThePlainWay:
    def test_other_estimators(self, plain_fits):
        compare(svm.SVC(), GRID, atol=0)
        compare(PCA(), {"n_components": [1, 2]}, y=None, atol=0)
        plain_fits.clear()
        model = make_pipeline(StandardScaler(), EXACT)
        compare(model, {"svc": [EXACT, LogisticRegression()], "svc__C": [1, 2]})
        assert {candidate for candidate, _ in plain_fits} == {2, 3}

    def test_only_some_kernels_are_precomputed(self):
        model = make_pipeline(SVC(kernel="precomputed", tol=TOL))
        grid = in_last_step({"kernel": ["precomputed", "rbf"]})
        compare(model, grid, X @ X.T, scoring=SMOOTH)

    def test_a_subclass(self):
        class Shuffled(SVC):
            def fit(self, X, y):
                return super().fit(X, y[::-1])

        compare(Shuffled(), {"C": [1, 2]}, atol=0)

    def test_routed_metadata(self):
        with config_context(enable_metadata_routing=True):
            model = SVC().set_fit_request(sample_weight="w")
            model.set_score_request(sample_weight=False)
            compare(model, {"C": [1, 2]}, params={"w": weights}, atol=0)
