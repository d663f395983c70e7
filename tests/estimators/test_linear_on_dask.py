"""`LinearSVC` on Dask arrays, against the fit in memory. The last tests use worker processes."""

import gc
import os
import signal
import weakref

import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from mlia_svm import LinearSVC
from mlia_svm.datasets import load_breast_cancer
from mlia_svm.fast.linear.cluster import tuning, workers
from mlia_svm.fast.linear.cluster.shard import Shard
from mlia_svm.pegasos import local_client

LOSSES = "hinge", "squared_hinge"
rng = np.random.default_rng(0)
X = rng.normal(size=(300, 5)) @ rng.normal(size=(5, 5)) + 4
y = np.where(X[:, 0] + rng.normal(size=300) > 4.5, "yes", "no")
BLOCKS = da.from_array(X, chunks=(80, 3))


def objective(model, X, y):
    """From the formula, for two classes."""
    signs = np.where(y == model.classes_[1], 1, -1)
    short = (1 - signs * model.decision_function(X)).clip(min=0)
    losses = short if model.loss == "hinge" else short**2
    return (model.coef_**2).sum() / 2 + model.C * losses.sum()


def assert_same_optimum(model, other):
    assert model.converged_
    assert_array_equal(model.classes_, other.classes_)
    for ours, theirs in zip(model.certificates_, other.certificates_, strict=True):
        assert ours.dual <= theirs.primal * (1 + 1e-9)
        assert theirs.dual <= ours.primal * (1 + 1e-9)
        assert ours.gap == pytest.approx(
            ours.primal - ours.dual, abs=1e-8 * ours.primal
        )


def test_a_constant_model_is_certified_where_a_shard_has_no_loss():
    rows, labels = np.tile([[0.0], [7.0]], (6, 1)), np.arange(12) >= 10
    model = LinearSVC(loss="hinge", C=0.1)
    on_dask = clone(model).fit(da.from_array(rows, chunks=4), labels)
    assert_same_optimum(on_dask, model.fit(rows, labels))


def test_a_hard_margin_in_a_huge_column_is_certified():
    times = 1.7e9 + 1e6 * X[:, :1]
    labels, model = X[:, 0] > 4, LinearSVC(loss="hinge")
    on_dask = clone(model).fit(da.from_array(times, chunks=100), labels)
    assert_same_optimum(on_dask, model.fit(times, labels))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 1000),
    classes=st.integers(2, 4),
    rows=st.integers(7, 60),
    options=st.fixed_dictionaries(
        {
            "loss": st.sampled_from(LOSSES),
            "C": st.sampled_from([1e-3, 1, 100]),
            "class_weight": st.sampled_from([None, "balanced", {0: 3.0}]),
            "fit_intercept": st.booleans(),
            "intercept_scaling": st.sampled_from([None, 2.0]),
        }
    ),
)
def test_it_finds_the_optimum_of_the_fit_in_memory(seed, classes, rows, options):
    rng = np.random.default_rng(seed)
    y = np.sort(np.arange(60) % classes)  # most blocks hold one class
    X = rng.normal(size=(60, 4)) + rng.normal(size=(classes, 4))[y]
    weights = rng.integers(0, 4, 60) * (
        np.arange(60) >= 7
    )  # a whole block may not count
    model = LinearSVC(**options).fit(
        da.from_array(X, chunks=(rows, 4)),
        da.from_array(y, chunks=25),
        da.from_array(weights, chunks=11),
    )
    assert_same_optimum(model, LinearSVC(**options).fit(X, y, weights))


@pytest.mark.parametrize("loss", LOSSES)
def test_unscaled_features_give_the_same_model(loss):
    X, y = load_breast_cancer().X, load_breast_cancer().y
    model = LinearSVC(loss=loss, tol=1e-7).fit(da.from_array(X, chunks=(40, 30)), y)
    other = LinearSVC(loss=loss, tol=1e-7).fit(X, y)
    assert model.certificate_.primal == pytest.approx(objective(model, X, y), rel=1e-9)
    assert_allclose(model.decision_function(X), other.decision_function(X), atol=1e-3)


def test_the_intercept_crosses_a_stretch_with_no_curvature():
    model = LinearSVC(loss="hinge", C=1e-8)
    assert_same_optimum(model.fit(BLOCKS, y), clone(model).fit(X, y))


def wide():
    rng = np.random.default_rng(1)
    X = sparse.csr_matrix(sparse.random(400, 3000, 0.01, random_state=1) / 3)
    y = X @ rng.normal(size=3000) > 0.2
    return X, y, da.from_array(X, chunks=(100, 3000), asarray=False)


@pytest.mark.parametrize(
    ("loss", "rounds"), [("squared_hinge", 0), ("hinge", 500), ("hinge", 3)]
)
def test_wide_sparse_blocks(loss, rounds, monkeypatch):
    X, y, blocks = wide()
    monkeypatch.setattr(tuning, "COCOA_ROUNDS", rounds)
    if rounds == 500:  # the local passes must get there alone
        monkeypatch.setattr("mlia_svm.fast.linear.tuning.NEWTON_STEPS", 0)
    model = LinearSVC(loss=loss).fit(blocks, y)
    assert model.certificate_.primal == pytest.approx(objective(model, X, y), rel=1e-9)
    monkeypatch.undo()
    assert_same_optimum(model, LinearSVC(loss=loss).fit(X, y))
    assert_array_equal(model.predict(blocks).compute(), model.predict(X))


def test_blocks_of_unknown_size_and_empty_ones():
    kept = (np.arange(300) >= 80) & (X[:, 1] > 3)
    mask = da.from_array(kept, chunks=80)
    blocks = BLOCKS[mask]
    model = LinearSVC().fit(blocks, da.from_array(y, chunks=80)[mask])
    assert_same_optimum(model, LinearSVC().fit(X[kept], y[kept]))
    assert np.isnan(blocks.shape[0])
    assert_array_equal(model.predict(blocks).compute(), model.predict(X[kept]))


@pytest.mark.parametrize("labels", [y, np.arange(300) % 3])
@pytest.mark.parametrize("method", ["predict", "decision_function"])
def test_predictions_stay_lazy(labels, method):
    model = LinearSVC().fit(X, labels)
    lazy, wanted = getattr(model, method)(BLOCKS), getattr(model, method)(X)
    model.fit(-X, labels)
    assert (lazy.shape, lazy.dtype) == (wanted.shape, wanted.dtype)
    assert lazy.compute() == pytest.approx(wanted)
    with pytest.raises(ValueError, match="has 4 features"):
        getattr(model, method)(BLOCKS[:, :4])


def test_the_rows_are_freed_without_the_garbage_collector(monkeypatch):
    seen, plain = [], Shard.pose

    def pose(shard, *arguments):
        seen.append(weakref.ref(shard.data.X))
        plain(shard, *arguments)

    monkeypatch.setattr(Shard, "pose", pose)
    LinearSVC(loss="hinge").fit(BLOCKS, y)  # compiling makes cycles of its own
    seen.clear()
    gc.disable()
    try:
        LinearSVC(loss="hinge").fit(BLOCKS, y)
        assert [rows() is None for rows in seen] == [True] * 4
    finally:
        gc.enable()


@pytest.mark.parametrize("steps", [0, 2])
def test_a_fit_that_stops_short_warns(steps):
    with pytest.warns(ConvergenceWarning, match="a larger max_iter"):
        model = LinearSVC(loss="hinge", max_iter=steps).fit(BLOCKS, y)
    assert not model.converged_ and model.n_iter_ == steps
    assert model.certificate_.primal == pytest.approx(objective(model, X, y))


@pytest.mark.parametrize(
    ("options", "given", "message"),
    [
        ({"penalty": "l1"}, (BLOCKS, y), "penalty='l1' cannot train on a Dask"),
        ({"warm_start": True}, (BLOCKS, y), "warm_start=True cannot"),
        ({}, (BLOCKS[:, 0], y), "must be 2-D"),
        ({}, (BLOCKS[:0], y[:0]), "at least one row"),
        ({}, (BLOCKS, None), "needs its labels"),
        ({}, (BLOCKS, y[1:]), r"y must have shape \(300,\)"),
        ({}, (BLOCKS, X[:, 0]), "continuous"),
        ({}, (BLOCKS, np.ones(300)), "one class"),
        ({}, (BLOCKS * np.nan, y), "NaN"),
        ({}, (BLOCKS * 1e200, y), "squares overflow"),
        ({}, (BLOCKS, y, X[:, 0] - 4), "must not be negative"),
    ],
)
def test_bad_input_is_refused(options, given, message):
    model = LinearSVC(**options)
    with pytest.raises(ValueError, match=message):
        model.fit(*given)
    assert not hasattr(model, "n_features_in_")


@pytest.fixture(scope="module")
def cluster():
    with local_client(workers=2) as client:
        yield client


@pytest.fixture
def client(cluster):
    with cluster.as_current():
        yield cluster
    assert not any(cluster.run(shards_held).values())


def shards_held():
    return sum(map(len, workers._HELD.values()))


def before_each_round(monkeypatch, action):
    plain = workers.RemoteShards._round

    def watched(shards, which, job, arguments):
        action(job.__name__)
        return plain(shards, which, job, arguments)

    monkeypatch.setattr(workers.RemoteShards, "_round", watched)


def test_workers_share_the_rows_and_tasks_do_not_pile_up(client, monkeypatch):
    tasks, held = [], []

    def count(job):
        if job == "_move":
            tasks.append(len(client.cluster.scheduler.tasks))
            held[:] = held or client.run(shards_held).values()

    before_each_round(monkeypatch, count)
    model = LinearSVC(loss="hinge").fit(BLOCKS, y)
    assert held == [2, 2] and len(tasks) > 10 and max(tasks) <= 12
    monkeypatch.setattr(workers, "_current_client", lambda: None)
    assert_array_equal(model.coef_, LinearSVC(loss="hinge").fit(BLOCKS, y).coef_)


def test_an_error_on_a_worker_reaches_the_user(client):
    with pytest.raises(ValueError, match="NaN"):
        LinearSVC().fit(da.concatenate([BLOCKS[:-1], BLOCKS[-1:] * np.nan]), y)


def test_it_survives_the_loss_of_workers(client, monkeypatch):
    fatal = ["prepare", "_move"]  # while it sets up, and while it trains

    def kill(job):
        if fatal and job == fatal[0]:
            held = client.run(shards_held)
            pids = client.run(os.getpid, workers=[max(held, key=held.get)])
            os.kill(*pids.values(), signal.SIGKILL)
            del fatal[0]

    before_each_round(monkeypatch, kill)
    model = LinearSVC().fit(BLOCKS, y)
    assert not fatal
    assert_same_optimum(model, LinearSVC().fit(X, y))
