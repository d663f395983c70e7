import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mlia_svm import smo
from mlia_svm.datasets import exact


def pairs(values):
    return st.tuples(*[st.sampled_from(values)] * 2)


@given(
    pairs([-1, 0, 2]),
    pairs([-1, 1]),
    pairs([1, 3]),
    pairs([0, 1, 4]),
    pairs([-3, 0, 1]),
)
def test_the_step_is_the_best_in_its_rectangle(x, y, C, quarters, E):
    K, y, C, E = exact(np.outer(x, x)), np.array(y), exact(C), exact(E)
    alpha = C * exact(quarters) / 4
    step = smo.weighted_step(K, y, C, alpha, 0, E)
    new = np.array([step.new_alpha1, step.new_alpha2])
    assert new @ y == alpha @ y and (new >= 0).all() and (new <= C).all()
    for new2 in C[1] * exact(range(25)) / 24:
        if 0 <= smo.recover_alpha1(*alpha, new2, *y) <= C[0]:
            assert smo.gain(new2 - alpha[1], y[1], *E, step.eta) <= step.gain
    if C[0] == C[1]:
        assert step == smo.take_step(K, y, C[0], alpha, 0, E, 0, 1)
