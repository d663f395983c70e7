"""The estimates of rounding error, against sums in exact fractions."""

from fractions import Fraction

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mlia_svm.core.rounding import kernel_rounding, linear_rounding

as_fractions = np.frompyfunc(Fraction, 1, 1)


@settings(max_examples=40)
@given(
    st.integers(0, 999),
    st.sampled_from([2, 30, 1000]),
    st.sampled_from([0, 1e3]),
    st.sampled_from([1, 1e12]),
)
def test_they_cover_the_true_error_in_the_worst_order_and_not_by_far(
    seed, n, offset, size
):
    rng = np.random.default_rng(seed)
    K, c = (
        size * rng.normal(offset, 1, (8, n)),
        rng.uniform(1, 2, n) * np.repeat([-1, 1], n // 2),
    )
    exact = as_fractions(K) @ as_fractions(c)
    one_by_one = (K * c).cumsum(axis=1)[:, -1]
    errors = np.array([as_fractions(f) - exact for f in (one_by_one, K @ c)], float)
    assert (abs(errors) <= kernel_rounding(K, c)).all()
    assert (abs(errors) <= linear_rounding(K, c)).all()
    assert size == 1 or kernel_rounding(K, c).max() < 50 * abs(errors).max()
