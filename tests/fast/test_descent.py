import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mlia_svm.fast.compiled.rows import shuffle
from mlia_svm.fast.linear.batch import Survey
from mlia_svm.fast.linear.pegasos import Pegasos
from mlia_svm.pegasos import sequential_pegasos


def data(seed, density):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(30, 20)) * (rng.random((30, 20)) < density)
    return X, rng.choice([-1.0, 1.0], 30), rng.integers(30, size=200, dtype=np.uint32)


@given(st.integers(0, 99), st.sampled_from([0.1, 1]), st.integers(1, 199))
def test_the_compiled_loop_takes_the_reference_steps_however_it_is_cut(
    seed, density, cut
):
    X, y, draws = data(seed, density)
    batch, descent = (
        Survey(0.1, False).prepare(X, np.ones(30)),
        Pegasos.start(20, 0.1, False, 0),
    )
    counts = np.zeros(30)
    for part in np.split(draws, [cut]):
        descent.step_through(batch, y, part, counts)
    steps = list(sequential_pegasos(X, y, 0.1, draws))
    iterates, cubes = [step.new_w for step in steps], np.arange(1, 201) ** 3
    assert_allclose(descent.w, iterates[-1], atol=1e-10)
    assert_allclose(descent.mean_w, np.average(iterates, 0, cubes), atol=1e-10)
    margin_errors = np.concatenate([step.margin_errors for step in steps])
    assert_allclose(counts, np.bincount(margin_errors, minlength=30))


@pytest.mark.parametrize("density", [0.1, 1])
def test_within_one_call_the_bias_is_a_constant_feature_on_centred_data(density):
    X, y, draws = data(0, density)
    X[:, 0] += 50
    batch, descent = (
        Survey(0.1, True).prepare(X, np.ones(30)),
        Pegasos.start(20, 0.1, True, 0),
    )
    descent.step_through(batch, y, draws, np.zeros(30))
    wider = np.c_[
        X - batch.data.frame.centre, np.full(30, np.sqrt(batch.mean_square + 0.1))
    ]
    iterates = [step.new_w for step in sequential_pegasos(wider, y, 0.1, draws)]
    mean = np.average(iterates, 0, np.arange(1, 201) ** 3)
    assert_allclose(X @ descent.w + descent.b, wider @ iterates[-1], atol=1e-9)
    assert_allclose(X @ descent.mean_w + descent.mean_b, wider @ mean, atol=1e-9)


def test_every_order_is_about_equally_likely():
    state, seen = np.array([1], np.uint64), []
    for _ in range(4800):
        shuffle(order := np.arange(4, dtype=np.uint32), state)
        seen.append(order)
    _, counts = np.unique(seen, axis=0, return_counts=True)
    assert len(counts) == 24 and abs(counts - 200).max() < 60
