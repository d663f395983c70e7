"""The data of the wide table, by name. Each set is loaded when first needed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn import datasets
from sklearn.preprocessing import minmax_scale, normalize, scale

from mlia_svm import load_file
from mlia_svm.datasets import load_spam


class Data(NamedTuple):
    name: str
    X: Any
    y: Any

    def tenth(self) -> "Data":
        rows = np.random.default_rng(0).permutation(len(self.y))[: len(self.y) // 10]
        return Data(f"a tenth of {self.name}", self.X[rows], self.y[rows])


Pair = tuple[Any, Any]


def scaled(load: Callable[..., Pair]) -> Pair:
    X, y = load(return_X_y=True)
    return scale(X), y


def noisy(n: int, d: int) -> Pair:
    X, y = datasets.make_classification(
        n, d, n_informative=min(d, 15), n_redundant=0, flip_y=0.05, random_state=0
    )
    return X, y


def clusters(classes: int, each: int, d: int, spread: float) -> Pair:
    """Each class lies around a centre of its own."""
    rng = np.random.default_rng(classes)
    y = rng.permutation(np.repeat(np.arange(classes), each))
    return rng.normal(size=(classes, d))[y] + spread * rng.normal(size=(len(y), d)), y


def embeddings(n: int, d: int, classes: int) -> Pair:
    """Rows of length 1 in float32, near a space of 50 dimensions, as a text encoder gives."""
    topics, y = clusters(classes, n // classes, 50, 3)
    rng = np.random.default_rng(d)
    X = topics @ rng.normal(size=(50, d)) + 10 * rng.normal(size=(len(y), d))
    return normalize(X).astype(np.float32), y


def friedman(n: int, d: int) -> Pair:
    X, z = datasets.make_friedman1(n, d, noise=1, random_state=0)
    return scale(X), scale(z)


def spam() -> Pair:
    mail = load_spam()
    return sparse.csr_matrix(normalize(mail.X.log1p())), mail.y


def with_real_targets(X: Any, _: Any) -> Pair:
    """A random linear function of the rows, with noise."""
    rng = np.random.default_rng(0)
    z = scale(X @ rng.normal(size=X.shape[1]))
    return X, z + 0.2 * rng.normal(size=len(z))


def words(n: int, d: int, classes: int) -> Pair:
    """50 words in each row, with Zipf's frequencies."""
    rng = np.random.default_rng(0)
    columns = (d ** rng.random(50 * n)).astype(np.int32)
    X = sparse.csr_matrix((np.ones(50 * n), columns, 50 * np.arange(n + 1)), (n, d))
    X.sum_duplicates()
    X = normalize(X)
    scores = scale(X @ rng.normal(size=(d, classes)))
    return X, (scores + 0.3 * rng.normal(size=scores.shape)).argmax(axis=1)


ALWAYS: dict[str, Callable[[], Pair]] = {
    "iris": partial(datasets.load_iris, return_X_y=True),
    "iris, data frame": partial(datasets.load_iris, return_X_y=True, as_frame=True),
    "wine": partial(scaled, datasets.load_wine),
    "breast cancer": partial(scaled, datasets.load_breast_cancer),
    "digits": partial(datasets.load_digits, return_X_y=True),
    "diabetes": lambda: tuple(map(scale, datasets.load_diabetes(return_X_y=True))),
    "moons": partial(datasets.make_moons, 400, noise=0.3, random_state=0),
    "spam": spam,
    "spam, real targets": lambda: with_real_targets(*spam()),
    "words": partial(words, 50_000, 100_000, 2),
    "words, 20 classes": partial(words, 4000, 30_000, 20),
    "40 classes": partial(clusters, 40, 10, 100, 2),
    "100 classes": partial(clusters, 100, 30, 20, 1),
    "150 classes": partial(clusters, 150, 15, 128, 2),
    "300 classes": partial(clusters, 300, 10, 32, 1),
    "26 classes": partial(clusters, 26, 200, 16, 1),
    "embeddings": partial(embeddings, 5000, 768, 2),
    "embeddings, 8 classes": partial(embeddings, 4000, 768, 8),
    "longer embeddings": partial(embeddings, 3000, 1536, 3),
    "noisy, narrow": partial(noisy, 8000, 3),
    "noisy": partial(noisy, 8000, 30),
    "noisy, short": partial(noisy, 1500, 20),
    "noisy, long": partial(noisy, 100_000, 20),
    "noisy, wide": partial(noisy, 20_000, 300),
    "Friedman": partial(friedman, 6000, 20),
    "Friedman, narrow": partial(friedman, 10_000, 8),
    "Friedman, short": partial(friedman, 1000, 10),
}


def read(name: str, folder: Path, rows: int | None = None, dense: bool = True) -> Pair:
    X, y = load_file(folder / f"{name}.gz")
    return X[:rows].toarray() if dense else sparse.csr_matrix(X[:rows]), y[:rows]


def read_scaled(name: str, folder: Path) -> Pair:
    X, y = read(name, folder)
    return minmax_scale(X, (-1, 1)), y


def usps(folder: Path) -> Pair:
    X, y = load_file(folder / "usps.npz", part="train")
    return X, y


LIBSVM: dict[str, Callable[[Path], Pair]] = {
    "heart": partial(read, "heart_scale"),
    "svmguide1": partial(read_scaled, "svmguide1"),
    "a9a, part": partial(read, "a9a", rows=10_000),
    "w8a, part": partial(read, "w8a", rows=15_000),
    "phishing": partial(read, "phishing"),
    "ijcnn1": partial(read, "ijcnn1.val"),
    "usps": usps,
    "a1a": partial(read, "a1a", dense=False),
    "a9a": partial(read, "a9a", dense=False),
    "w8a": partial(read, "w8a", dense=False),
    "german": partial(read_scaled, "german.numer"),
    "splice": partial(read_scaled, "splice.t"),
    "mushrooms": partial(read, "mushrooms", dense=False),
}


def load(name: str, folder: Path | None) -> Data | None:
    """None for one of LIBSVM's sets, if there is no folder of them."""
    if name in ALWAYS:
        return Data(name, *ALWAYS[name]())
    return Data(name, *LIBSVM[name](folder)) if folder else None
