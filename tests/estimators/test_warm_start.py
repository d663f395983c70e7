import copy
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone

from mlia_svm import SVC, SVR, ConvergenceWarning, NuSVC, NuSVR, OneClassSVM
from tests.estimators.family import FAMILY, data_for, grape, scores, wine

PARAMETERS = {
    "C": st.sampled_from([1e-3, 1, 3, 1e4]),
    "nu": st.sampled_from([1e-9, 0.1, 0.5]),
    "epsilon": st.sampled_from([0, 0.1, 5]),
    "gamma": st.sampled_from([0.05, 0.5]),
}
CHANGES = {
    "nothing": lambda X, y: (X, y),
    "the weights": lambda X, y: (X, y, np.arange(len(y)) % 3),
    "the labels": lambda X, y: (X, y[::-1]),
    "the points": lambda X, y: (sparse.csr_array(X[::-1, :7] + 100), y),
    "the number of rows": lambda X, y: (X[5:], y[5:]),
    "the classes": lambda X, y: (X, y > 0),
}


@settings(max_examples=60)
@given(st.sampled_from(FAMILY), st.data())
def test_whatever_has_changed_the_answer_is_that_of_a_cold_fit(kind, data):
    model, (X, y) = kind(tol=1e-7, warm_start=True), data_for(kind)
    choices = {
        name: PARAMETERS[name] for name in model.get_params() if name in PARAMETERS
    }
    for _ in range(2):
        given = CHANGES[data.draw(st.sampled_from(list(CHANGES)))](X[::3], y[::3])
        model.set_params(**data.draw(st.fixed_dictionaries(choices))).fit(*given)
    expected = scores(clone(model).fit(*given), given[0])
    size = max(abs(expected).max(), abs(model.intercept_).max())
    assert_allclose(scores(model, given[0]), expected, atol=1e-4 * size)


@pytest.mark.parametrize(
    "model, name, values",
    [
        (SVC(), "C", np.geomspace(0.1, 10, 12)),
        (SVC(kernel="linear"), "C", np.geomspace(1, 0.01, 12)),
        (SVR(), "C", np.geomspace(0.1, 3, 12)),
        (NuSVR(), "C", np.geomspace(0.1, 3, 12)),
        (NuSVC(), "nu", np.linspace(0.7, 0.4, 12)),
        (OneClassSVM(), "nu", np.linspace(0.3, 0.6, 12)),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_path_takes_fewer_steps(model, name, values):
    def steps(model):
        given = data_for(type(model))
        return np.sum(
            [model.set_params(**{name: v}).fit(*given).n_iter_ for v in values]
        )

    assert steps(clone(model).set_params(warm_start=True)) < 0.85 * steps(clone(model))


@pytest.mark.parametrize("kind", FAMILY)
def test_a_pickled_optimum_needs_no_more_steps(kind):
    given = *data_for(kind), np.arange(178) % 3
    model = pickle.loads(pickle.dumps(kind(tol=1e-8).fit(*given)))
    model.set_params(warm_start=True, tol=1e-3).fit(*given)
    assert np.sum(model.n_iter_) == 0 and model.converged_


def test_incas_starts_warm_too():
    model = SVR(solver="incas", warm_start=True)
    cold, warm = (model.fit(*data_for(SVR)).n_iter_ for _ in range(2))
    assert warm < cold / 2


@pytest.mark.parametrize("kind", FAMILY)
def test_the_arrays_of_the_last_fit_are_left_alone(kind):
    X, y = data_for(kind)
    model = kind(warm_start=True).fit(X, y)
    held = {k: v for k, v in vars(model).items() if isinstance(v, np.ndarray)}
    before = copy.deepcopy(held)
    model.set_params(gamma=0.3).fit(X, y)
    for name, array in held.items():
        assert_array_equal(array, before[name])
        assert not np.shares_memory(array, getattr(model, name))


@pytest.mark.parametrize("first, second", [(1, np.inf), (np.inf, 1)])
def test_a_leap_to_or_from_an_infinite_c(first, second):
    model = SVC(first, tol=1e-6, warm_start=True).fit(wine, grape)
    model.set_params(C=second).fit(wine, grape)
    cold = clone(model).fit(wine, grape)
    assert_allclose(scores(model, wine), scores(cold, wine), atol=1e-4)
    assert model.n_iter_.sum() < 2 * cold.n_iter_.sum()


def test_an_indefinite_kernel_starts_cold_so_as_to_find_the_same_local_optimum():
    model = SVC(100, "sigmoid", gamma=1, warm_start=True).fit(wine[::-1], grape)
    assert_array_equal(
        model.fit(wine, grape).dual_coef_, clone(model).fit(wine, grape).dual_coef_
    )


def test_a_fit_that_max_iter_cut_short_goes_on():
    model = SVR(max_iter=40, warm_start=True)
    with pytest.warns(ConvergenceWarning):
        duals = [model.fit(*data_for(SVR)).certificate_.dual for _ in range(3)]
    assert duals[0] < duals[1] < duals[2]
