"""Time NuSVC, SVR, NuSVR and OneClassSVM against scikit-learn's.

Usage: python benchmarks/family.py
"""

from collections.abc import Iterator
from functools import partial
from statistics import geometric_mean
from typing import Any

import numpy as np
from sklearn import datasets, svm
from sklearn.base import is_classifier
from sklearn.preprocessing import normalize, scale
from timing import print_table, timed

from mlia_svm import SVR, NuSVC, NuSVR, OneClassSVM
from mlia_svm.datasets import load_spam

MODELS = NuSVC(nu=0.3), SVR(), NuSVR(), OneClassSVM(nu=0.2)


def tasks() -> Iterator[tuple[str, Any, Any]]:
    """Each has real targets. The classifier learns which are above the median."""
    X, z = datasets.load_diabetes(return_X_y=True)
    yield "diabetes", scale(X), scale(z)
    X, z = datasets.make_friedman1(6000, 20, noise=1, random_state=0)
    yield "generated", scale(X), scale(z)
    words, rng = normalize(load_spam().X.log1p()), np.random.default_rng(0)
    z = scale(words @ rng.normal(size=words.shape[1]))
    z += 0.2 * rng.normal(size=len(z))
    for n in 300, 3000:
        yield "spam's words, sparse", words[:n], z[:n]


def race(model: Any, X: Any, z: Any) -> tuple[float, float, float]:
    """Our time to fit, and scikit-learn's time over ours to fit and to predict."""
    y, new = z > np.median(z) if is_classifier(model) else z, X[:2000]
    peer = getattr(svm, type(model).__name__)(cache_size=1000)
    if hasattr(model, "nu"):
        peer.set_params(nu=model.nu)
    ours, theirs = (timed(partial(each.fit, X, y))[0] for each in (model, peer))
    assert model.converged_
    predicting = [timed(partial(each.predict, new))[0] for each in (model, peer)]
    return ours, theirs / ours, predicting[1] / predicting[0]


if __name__ == "__main__":
    print("""## `NuSVC`, `SVR`, `NuSVR` and `OneClassSVM`

The kernel is RBF, with the defaults but for nu, and scikit-learn gets `cache_size=1000`. The last
two columns are its time over ours, so above 1 we are faster. Prediction is of up to 2,000 rows.
The targets of the sparse rows are a random linear function of them, with noise.
""")
    rows, leads = [], []
    for model in MODELS:
        for name, X, z in tasks():
            seconds, *ratios = race(model, X, z)
            shape, ours = "{:,} × {:,}".format(*X.shape), f"{1000 * seconds:.0f} ms"
            rows.append(
                [f"`{model}`", name, shape, ours, *(f"{r:.1f}" for r in ratios)]
            )
            leads.append(ratios)
    means = [f"**{geometric_mean(column):.1f}**" for column in zip(*leads, strict=True)]
    rows.append(["geometric mean", "", "", "", *means])
    print_table(["Estimator", "Data", "Shape", "Our fit", "Fit", "Predict"], rows)
