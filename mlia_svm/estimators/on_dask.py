"""Dask arrays for the linear estimators. This module is imported only when one is passed."""

from copy import copy
from typing import Any

import dask
import dask.array as da
import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_array

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.estimators.common import (
    checked_weights,
    seed_from,
    weighted_classes,
)
from mlia_svm.estimators.validation import INPUT, encoded_labels
from mlia_svm.fast import LinearOptions
from mlia_svm.fast.compiled.threads import threads_from_blas
from mlia_svm.fast.linear.cluster.shard import Outline, Shard
from mlia_svm.fast.linear.cluster.solver import ClusterData
from mlia_svm.fast.linear.cluster.tuning import shard_count
from mlia_svm.fast.linear.cluster.workers import held


def fit_on_dask(model: Any, X: Any, y: Any, sample_weight: Any) -> None:
    """`LinearSVC.fit`, with the rows left on the workers."""
    for name, needed in ("penalty", "l2"), ("warm_start", False):
        if (value := getattr(model, name)) != needed:
            raise ValueError(
                f"{name}={value!r} cannot train on a Dask array; "
                f"pass {name}={needed!r}, or X.compute() if the rows fit in memory"
            )
    X = _sized(_whole_rows(X))
    vars(model).pop("feature_names_in_", None)
    model.n_features_in_, model._multipliers = X.shape[1], []
    model._check_size(1)
    seed, squared = seed_from(model.random_state), model.loss == "squared_hinge"
    options = LinearOptions(float(model.tol), "l2", int(model.max_iter), seed)
    with held(_recipes(X, y, sample_weight)) as shards, threads_from_blas():
        outlines = shards.set_up(Shard.outline)
        model.classes_, bounds = _classes_and_bounds(model, outlines)
        model._check_size(len(bounds))
        intercept = bool(model.fit_intercept), model.intercept_scaling
        data = ClusterData(shards, outlines, model.classes_, *intercept)
        model._keep(
            lambda on_step: (
                data.solve(each, squared, options, on_step) for each in bounds
            ),
            len(bounds),
            np.sqrt(data.squares)[None],  # a usual row, for the advice in a warning
        )


def _recipes(X: Any, y: Any, sample_weight: Any) -> list[Any]:
    """For each shard, its delayed rows, labels and weights."""
    if not X.size:
        raise ValueError(
            f"X needs at least one row and one feature, but has shape {X.shape}"
        )
    if y is None:
        raise ValueError("a Dask array X needs its labels y")
    weights = 1.0 if sample_weight is None else sample_weight
    if np.isscalar(weights):
        weights = da.full(len(X), weights, chunks=X.chunks[:1])
    arrays = X, _beside(X, "y", y), _beside(X, "sample_weight", weights)
    blocks = [array.to_delayed().ravel() for array in arrays]
    used = np.flatnonzero(X.chunks[0])
    return [
        dask.delayed(_joined)(*(list(each[group]) for each in blocks))
        for group in np.array_split(used, shard_count(len(X), len(used)))
    ]


def _classes_and_bounds(
    model: Any, outlines: list[Outline]
) -> tuple[Array, list[Array]]:
    """For each model, y C for a row of each class at a weight of 1.

    They come from the problems that `model` poses when each class is a single, heavy row.
    """
    labels = np.concatenate([part.labels for part in outlines])
    weights = np.concatenate([part.weights for part in outlines])
    # Twice, or scikit-learn would warn that so many labels look like a regression's.
    twice = np.tile(labels, 2), np.tile(weights, 2)
    classes, factors, _ = weighted_classes(*twice, model.class_weight)
    totals = np.array([weights[labels == label].sum() for label in classes])
    problems = model._problems(np.arange(len(classes)), factors, factors * totals)
    stack = problems(slice(None))
    return classes, list((stack.low + stack.high) / totals)


def by_blocks(model: Any, name: str, X: Any) -> Any:
    """A lazy call of a method that gives a value, or a row of them, for each row of X."""
    X, method = (
        _whole_rows(X),
        getattr(copy(model), name),
    )  # a later fit must not change it
    width = model.n_features_in_ if np.isnan(X.shape[1]) else X.shape[1]
    sample = method(np.zeros((1, width)))
    return X.map_blocks(
        _unless_empty,
        method,
        sample[:0],
        chunks=(X.chunks[0], *((size,) for size in sample.shape[1:])),
        drop_axis=[1] if sample.ndim == 1 else [],
        meta=sample[:0],
    )


def _unless_empty(X: Matrix, method: Any, empty: Array) -> Any:
    return method(X) if X.shape[0] else empty


def _whole_rows(X: Any) -> Any:
    if not isinstance(X, da.Array):
        raise TypeError(
            f"X is a Dask {type(X).__name__}; pass X.to_dask_array(lengths=True)"
        )
    if X.ndim != 2:
        raise ValueError(f"X must be 2-D, one row per point, but has shape {X.shape}")
    return X.rechunk({1: -1}) if X.numblocks[1] > 1 else X


def _sized(array: Any) -> Any:
    """Finding unknown sizes costs a pass, and changes the array in place."""
    return array.copy().compute_chunk_sizes() if np.isnan(array.shape).any() else array


def _beside(X: Any, name: str, values: Any) -> Any:
    """One value for each row, in the blocks of X."""
    if hasattr(values, "to_dask_array"):
        values = values.to_dask_array(lengths=True)
    values = _sized(values) if isinstance(values, da.Array) else np.asarray(values)
    if values.shape not in ((len(X),), (len(X), 1)):
        raise ValueError(
            f"{name} must have shape ({len(X)},), one entry per row of X, not {values.shape}"
        )
    if isinstance(values, da.Array):
        return values.ravel().rechunk(X.chunks[:1])
    # A fresh name, or a task that Dask gave up in an earlier fit would fail this one.
    return da.from_array(values.ravel(), chunks=X.chunks[:1], name=False)


def _joined(
    blocks: list[Any], labels: list[Any], weights: list[Any]
) -> tuple[Any, ...]:
    """The checked rows of one shard."""
    X, *more = blocks = [check_array(X, input_name="X", **INPUT) for X in blocks]
    if more and any(map(sparse.issparse, blocks)):
        X = sparse.vstack([sparse.csr_array(X) for X in blocks], format="csr")
    elif more:
        X = np.concatenate(blocks)
    y = check_array(np.concatenate(labels), ensure_2d=False, dtype=None, input_name="y")
    encoded_labels(y)  # refuses the targets of a regression before they all travel
    return X, y, checked_weights(np.concatenate(weights), len(y))
