"""Small random points, and the limits that keep a calculation fit for a pencil."""

from itertools import product
from random import Random
from typing import Any

import numpy as np

from mlia_svm.core.checks import Array

NAMES = "pqrs"  # not digits, as subscripts 1 and 2 mean the working set
GRID = [point for point in product(range(-3, 4), repeat=2) if any(point)]


def draw_points(rng: Random, n: int) -> Array:
    """Distinct points, in Python's integers so that they mix exactly with Fractions."""
    return np.array(rng.sample(GRID, n), dtype=object)


def tidy(*values: Any) -> bool:
    return all(v.denominator <= 12 and abs(v.numerator) <= 30 for v in values)


def tidy_products(*values: Any) -> bool:
    """Squares and objectives multiply two fractions, so they are allowed more."""
    return all(v.denominator <= 50 and abs(v.numerator) <= 99 for v in values)
