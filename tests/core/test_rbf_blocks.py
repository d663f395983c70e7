import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mlia_svm import RBF
from mlia_svm.core.rbf_blocks import rbf_blocks


@settings(max_examples=40)
@given(
    st.sampled_from([1e-4, 0.1, 0.6, 100]),
    st.sampled_from([0, 1e9]),
    st.sampled_from([1, 1e6, 1e200]),
    st.integers(0, 99),
)
def test_products_agree_with_the_kernel_beside_offsets_and_outliers(
    gamma, offset, outlier, seed
):
    X = np.random.default_rng(seed).normal(size=(400, 10))
    X[::7, 0] = outlier  # they are near to each other
    X += offset
    K = np.concatenate([block for _, block in rbf_blocks(RBF(gamma), X, X[:300])])
    assert_allclose(K, RBF(gamma)(X, X[:300]), rtol=2e-14, atol=0)
