"""Four labelled points with feasible multipliers and a bias, as in the middle of a run."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random
from typing import Any, NamedTuple

import numpy as np

from mlia_svm.core import Linear, weight_vector
from mlia_svm.core.checks import Array
from mlia_svm.course.sheets.citations import cite
from mlia_svm.course.sheets.latex import equation, table, tex, times
from mlia_svm.course.sheets.topics.numbers import NAMES, draw_points, tidy


class State(NamedTuple):
    X: Array
    y: Array
    K: Array
    C: Any
    alpha: Array
    w: Array
    b: Any


def states(rng: Random) -> Iterator[State]:
    """Random states without end. The fractions of one state share a denominator."""
    while True:
        denominator, top = rng.randint(2, 5), rng.randint(2, 4)
        y, numerators = rng.choice(_feasible(top))
        X, unit = draw_points(rng, len(NAMES)), Fraction(1, denominator)
        direction = weight_vector(X, y, numerators)
        # A long w would leave every point far from the margin band.
        if all(direction) and max(abs(direction)) <= 2 * denominator:
            b = rng.choice([-1, 1]) * rng.randint(1, 2 * denominator) * unit
            w = direction * unit
            if tidy(*w):
                yield State(X, y, Linear()(X, X), top * unit, numerators * unit, w, b)


@cache
def _feasible(top: int) -> list[tuple[Array, Array]]:
    """Labels, and whole multipliers from 0 to `top` that obey the equality constraint."""
    labels = np.array(list(product([-1, 1], repeat=len(NAMES))), dtype=object)
    wholes = np.array(list(product(range(top + 1), repeat=len(NAMES))), dtype=object)
    return [(y, a) for y in labels for a in wholes[wholes @ y == 0] if a.any()]


def points_table(X: Array, y: Array, more: dict[str, Array]) -> str:
    """A column for each point, and a further row for each symbol of `more`."""
    rows = [["$x_i$", *(f"${tex(x)}$" for x in X)], ["$y_i$", *(f"${v:+}$" for v in y)]]
    rows += [[f"${name}$", *(f"${tex(v)}$" for v in row)] for name, row in more.items()]
    return table(["$i$", *(f"${name}$" for name in NAMES[: len(y)])], rows)


def introduction(state: State) -> str:
    return (
        r"An SVM with the linear kernel has the decision function $f(x) = w \cdot x + b$, "
        f"with $b = {tex(state.b)}$. Its regularisation parameter is $C = {tex(state.C)}$."
    )


def weight_working(state: State) -> list[str]:
    rows = zip(state.alpha, state.y, state.X, strict=True)
    terms = " + ".join(times(*row) for row in rows if row[0])
    return [
        f"By {cite('eq-weight-vector')}, summing over the support vectors:",
        equation("w", r"\sum_i \alpha_i y_i x_i", terms, state.w),
    ]
