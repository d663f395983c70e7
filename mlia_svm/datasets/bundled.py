"""The real data sets in data/. Its README gives their sources, licences and credit."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, issparse

from mlia_svm.core.checks import Array, Matrix, finite_matrix, finite_sparse
from mlia_svm.core.problem import checked_labels
from mlia_svm.datasets.files import load_table

_IN_WHEEL = Path(__file__).parent / "data"
DATA = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "data"

FEATURES = ("first feature", "second feature")
CLASSES = ("y = −1", "y = +1")

PENGUIN_SPECIES = ("Adelie", "Chinstrap", "Gentoo")
PENGUIN_FEATURES = {
    "bill_length_mm": "bill length (mm)",
    "bill_depth_mm": "bill depth (mm)",
    "flipper_length_mm": "flipper length (mm)",
    "body_mass_g": "body mass (g)",
}


@dataclass(frozen=True, eq=False)
class Dataset:
    """Points, labels, a name for each column, and the names of the classes -1 and +1.

    X is copied as float64. If it is sparse, in any format, the copy is a `csr_array`.
    """

    X: Matrix
    y: Array
    features: tuple[str, ...] = FEATURES
    classes: tuple[str, ...] = CLASSES

    def __post_init__(self) -> None:
        X = (finite_sparse if issparse(self.X) else finite_matrix)("X", self.X)
        vars(self).update(X=X.copy(), y=checked_labels(self.y, X.shape[0]).astype(int))


def load_penguins(
    species: Sequence[str] = ("Adelie", "Chinstrap"),
    features: Sequence[str] = ("bill_length_mm", "bill_depth_mm"),
) -> Dataset:
    """Two species of the Palmer penguins: the first is labelled -1 and the second +1.

    Two of the 344 birds were never measured, an Adelie and a Gentoo. They are left out.
    """
    if len(species) != 2 or len(set(species) & set(PENGUIN_SPECIES)) != 2:
        raise ValueError(f"species must be two of {PENGUIN_SPECIES}, got {species!r}")
    known = tuple(PENGUIN_FEATURES)
    if len(features) == 0 or not set(features) <= set(known):
        raise ValueError(f"features must be some of {known}, got {features!r}")
    birds = load_table(DATA / "penguins.csv").dropna(subset=list(features))
    birds = birds[birds.species.isin(species)]
    y = np.where(birds.species == species[1], 1, -1)
    names = tuple(PENGUIN_FEATURES[name] for name in features)
    return Dataset(birds[list(features)], y, names, classes=tuple(species))


def load_breast_cancer() -> Dataset:
    """The Wisconsin diagnostic set, unscaled: 569 samples, 30 features, +1 for malignant."""
    samples = load_table(DATA / "breast_cancer.csv")
    y = np.where(samples.pop("diagnosis") == "malignant", 1, -1)
    features = tuple(name.replace("_", " ") for name in samples)
    return Dataset(samples, y, features, classes=("benign", "malignant"))


def load_spam() -> Dataset:
    """Word counts of the SpamAssassin corpus: a sparse row for each e-mail, +1 for spam."""
    with np.load(DATA / "spam.npz") as file:
        y, words = file["y"], tuple(file["words"].tolist())
        stored = file["counts"], file["indices"], file["indptr"]
        X = csr_array(stored, shape=(len(y), len(words)))
    return Dataset(X=X, y=y, features=words, classes=("ham", "spam"))
