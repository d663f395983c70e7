"""Problems small enough to solve by hand, held in exact fractions."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from mlia_svm.core import Linear, Precomputed, Problem
from mlia_svm.core.checks import Array


def exact(values: Any) -> Array:
    """An array of Fractions from numbers or strings: `exact([0, "1/10", 0.2])`."""
    # Through str, 0.2 becomes 1/5 and not the nearest binary fraction.
    fraction = np.frompyfunc(lambda value: Fraction(str(value)), 1, 1)
    return fraction(np.array(values, dtype=object))


@dataclass(frozen=True, eq=False)
class Example:
    """X, y, C and the Gram matrix K in exact numbers, and the same as a `Problem` in floats."""

    X: Array
    y: Array
    C: Any
    K: Array
    names: str
    problem: Problem
    pairs: tuple[tuple[int, int], ...]  # SMO steps from alpha = 0 to the optimum


def running_example() -> Example:
    """The book's six points p, q, r, s, u and v, with a linear kernel and C = 1/5."""
    X = exact([(0, 0), (0, 2), (2, 0), (3, 2), (4, 0), (4, 3)])
    y = exact([-1, -1, -1, 1, 1, 1])
    p, q, r, s, u, _ = range(6)
    pairs, problem = ((p, u), (r, s), (p, q), (q, u)), Problem(X, y, C=1 / 5)
    return Example(X, y, Fraction(1, 5), Linear()(X, X), "pqrsuv", problem, pairs)


def keerthi_example() -> Example:
    """Three points on which the midpoint of b1 and b2 is wrong (Keerthi et al. 2001).

    They are given by their Gram matrix alone, so X is K.
    """
    K = exact([[1, 0, 0], [0, 1, 2], [0, 2, 6]])
    y = exact([-1, 1, 1])
    problem = Problem(K, y, C=1 / 4, kernel=Precomputed())
    return Example(K, y, Fraction(1, 4), K, "123", problem, pairs=((0, 1),))
