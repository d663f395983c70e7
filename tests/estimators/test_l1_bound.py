import doctest

import numpy as np
import pytest
from scipy import sparse
from sklearn import svm
from sklearn.datasets import load_wine

import mlia_svm
from mlia_svm import LinearSVC, l1_min_c
from mlia_svm.estimators import l1_bound

X, y = load_wine(return_X_y=True)


@pytest.mark.parametrize("labels", [y, y == 1], ids=["three classes", "two"])
@pytest.mark.parametrize(
    "intercept", [{}, {"fit_intercept": False}, {"intercept_scaling": 1}]
)
def test_the_first_weight_leaves_0_at_the_bound(labels, intercept):
    C = l1_min_c(sparse.csr_array(X), labels, **intercept)
    below, above = (
        LinearSVC("l1", C=share * C, tol=1e-8, **intercept).fit(X, labels).coef_
        for share in (0.999, 1.001)
    )
    assert not below.any() and above.any()


@pytest.mark.parametrize("loss", ["squared_hinge", "log"])
@pytest.mark.parametrize("scaling", [1, 1e4])
def test_with_a_penalised_intercept_it_is_scikit_learns(loss, scaling):
    options = {"loss": loss, "intercept_scaling": scaling}
    assert l1_min_c(X, y, **options) == pytest.approx(svm.l1_min_c(X, y, **options))


def test_data_with_no_path_is_refused():
    with pytest.raises(ValueError, match="no feature tells"):
        l1_min_c(np.ones((4, 2)), [0, 1, 0, 1])


def test_its_example_runs():
    assert doctest.testmod(l1_bound) == (0, 2)


def test_every_name_of_sklearn_svm_is_here():
    assert all(getattr(mlia_svm, name) for name in svm.__all__)
