"""Time Pegasos's round and `LinearSVC`'s fit on Dask workers, and print Markdown tables.

Usage: python benchmarks/cluster_rounds.py
"""

from functools import partial

import dask.array as da
import numpy as np
from distributed import wait
from timing import print_table, timed

from mlia_svm import LinearSVC
from mlia_svm.pegasos import (
    local_client,
    mapreduce_pegasos,
    minibatch_pegasos,
    random_batches,
    spread,
)

N, D, LAM = 200_000, 100, 0.01
FIT_ROWS, FIT_FEATURES, FIT_BLOCKS = 3_000_000, 50, 4
LOSSES = "squared_hinge", "hinge"


def pegasos_rounds() -> None:
    blocks = da.random.default_rng(0).normal(size=(N, D), chunks=(N // 2, D))
    X, rows = blocks.compute(), []
    with local_client(2) as client, spread(blocks, blocks[:, 0] > 0, client) as data:
        for k in 1, 1000, 100_000, 1_000_000:
            runs = (
                minibatch_pegasos(X, np.sign(X[:, 0]), LAM, random_batches(N, k)),
                mapreduce_pegasos(data, LAM, random_batches(N, k)),
            )
            alone, shared = (timed(partial(next, run), 9)[0] for run in runs)
            times = [f"{1000 * seconds:.3g} ms" for seconds in (alone, shared)]
            rows.append([f"{k:,}", *times, f"{shared / alone:.3g}"])
    print("## A round on Dask\n")
    print(f"One step on {N:,} rows of {D} features, in two shards on one machine.\n")
    print_table(["Batch size", "One process", "Two workers", "Ratio"], rows)


def correlated(n: int) -> tuple[da.Array, da.Array]:
    rng, d = da.random.default_rng(0), FIT_FEATURES
    own = rng.normal(size=(n, d + 2), chunks=(n // FIT_BLOCKS, -1))
    X = own[:, :d] + own[:, [d]]
    return X, X[:, :5].sum(axis=1) + 3 * own[:, -1] > 1


def fit_seconds(workers: int) -> list[float]:
    """For each loss. The rows are on the workers, and the loops are loaded."""
    with local_client(workers, threads=1) as client, client.as_current():
        LinearSVC(loss="hinge").fit(*correlated(10_000))
        wait(data := client.persist(correlated(FIT_ROWS)))
        fits = [timed(partial(LinearSVC(loss=loss).fit, *data), 1) for loss in LOSSES]
    assert all(model.converged_ for _, model in fits)
    return [seconds for seconds, _ in fits]


def linear_fits() -> None:
    X, y = da.compute(*correlated(FIT_ROWS))
    LinearSVC(loss="hinge").fit(X[:10_000], y[:10_000])
    alone = [timed(partial(LinearSVC(loss=loss).fit, X, y), 1)[0] for loss in LOSSES]
    del X, y
    times = zip(LOSSES, alone, fit_seconds(1), fit_seconds(2), strict=True)
    rows = [
        [loss, *(f"{each:.3g} s" for each in seconds), f"{seconds[1] / seconds[2]:.2f}"]
        for loss, *seconds in times
    ]
    print("## `LinearSVC` on Dask\n")
    print(
        f"{FIT_ROWS:,} rows of {FIT_FEATURES} correlated features. A worker has one thread.\n"
    )
    print_table(
        ["Loss", "In memory", "One worker", "Two workers", "One over two"], rows
    )


if __name__ == "__main__":
    pegasos_rounds()
    linear_fits()
