"""What a fitted estimator holds, and that its scorer is never stale."""

import copy
import gc
import io
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn import svm

import mlia_svm
from mlia_svm import ConvergenceWarning
from tests.estimators.family import FAMILY, data_for, grape, scores, wine

pytestmark = pytest.mark.parametrize("kind", FAMILY)


def dots(A, B):
    return A @ B.T


class OnlyPublicNames(pickle.Unpickler):
    def find_class(self, module, name):
        found = super().find_class(module, name)
        if module.startswith("mlia_svm"):
            assert getattr(mlia_svm, name) is found
        else:
            assert module.startswith(("numpy", "scipy.sparse", __name__))
        return found


@pytest.mark.parametrize(
    "options, form",
    [
        ({}, np.array),
        (
            {"kernel": "linear"},
            lambda X: sparse.csr_array(np.pad(X + 1, [(0, 0), (0, 5000)])),
        ),
        ({"kernel": "poly", "gamma": 1, "degree": 2}, lambda X: X + 100),
        ({"kernel": "precomputed"}, lambda X: dots(X + 1, X + 1)),
        ({"kernel": dots}, lambda X: X + 1),
        ({"kernel": "poly", "degree": 0}, np.array),
    ],
)
@pytest.mark.filterwarnings("ignore:NuSVC stopped short")  # a constant has no margin
def test_a_pickle_names_only_public_objects_and_scores_alike(kind, options, form):
    X, y = data_for(kind)
    model = kind(**options).fit(X := form(X), y)
    expected = scores(model, X)
    loaded = OnlyPublicNames(io.BytesIO(pickle.dumps(model))).load()
    assert_array_equal(scores(loaded, X), expected)


def test_a_pickle_is_about_the_size_of_scikit_learns(kind):
    ours, theirs = (
        len(pickle.dumps(each().fit(*data_for(kind))))
        for each in (kind, getattr(svm, kind.__name__))
    )
    assert ours < 1.1 * theirs


def test_predicting_changes_nothing_and_holds_on_to_nothing(kind):
    X, y = data_for(kind)
    model = kind().fit(X, y)
    before = pickle.dumps(vars(model))
    model.predict(X)
    assert pickle.dumps(vars(model)) == before
    vectors = weakref.ref(model.support_vectors_)
    del model
    gc.collect(1)
    assert vectors() is None


def test_a_refit_and_a_copy_each_score_with_their_own_model(kind):
    X, y = data_for(kind)
    model = kind().fit(X, y)
    first, twin = scores(model, X), copy.copy(model)
    model.set_params(gamma=1, kernel="poly")
    assert_array_equal(scores(model, X), first)
    model.fit(X, y)
    assert_array_equal(scores(model, X), scores(copy.deepcopy(model), X))
    assert_array_equal(scores(twin, X), first)
    assert not np.allclose(scores(model, X), first)


def test_threads_may_predict_at_once(kind):
    X, y = data_for(kind)
    model, parts = kind().fit(X, y), np.array_split(X, 16)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda part: scores(model, part), parts))
    assert_array_equal(np.vstack(found), np.vstack([scores(model, p) for p in parts]))


def interrupt(A, B):
    if len(A) > 40:  # past the check of the kernel, and into training
        raise KeyboardInterrupt
    return dots(A, B)


@pytest.mark.parametrize(
    "options, error",
    [
        ({"max_iter": 1}, ConvergenceWarning),  # an error in these tests
        ({"kernel": interrupt}, KeyboardInterrupt),
        ({"kernel": "precomputed"}, ValueError),
    ],
)
@pytest.mark.parametrize("is_fitted", [False, True])
def test_a_failed_fit_leaves_the_estimator_as_it_was(kind, is_fitted, options, error):
    model = kind(warm_start=True)
    if is_fitted:
        model.fit(wine, grape).predict(wine)
    before = vars(model.set_params(**options)).copy()
    with pytest.raises(error):
        model.fit(wine[::-1, :5], grape + 1)
    assert vars(model).keys() == before.keys()
    assert all(vars(model)[name] is before[name] for name in before)
