"""One against one: a two-class SVM for each pair of classes, in LIBSVM's layout."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.estimators.machines import Machines
from mlia_svm.fast import KernelMatrix, NoTable, Table, Tables, tuning


class Pairs(NamedTuple):
    """A stack of pairs of classes. A shorter pair is padded with its last row."""

    numbers: Array  # their places in `pairs_of`
    rows: Array
    y: Array  # -1 for the first class, and +1 for the second
    is_present: Array
    table: Table | None  # of all these rows, if that pays


@lru_cache(maxsize=1)
def pairs_of(k: int) -> tuple[Array, Array]:
    """The first class of each pair, and the second."""
    first, second = np.triu_indices(k, 1)
    return first, second


def stacked_pairs(K: KernelMatrix, codes: Array, k: int, folds: int) -> Iterator[Pairs]:
    """Every pair once. `codes` holds each row's class, or -1. A pair poses `folds` problems."""
    order = codes.argsort(kind="stable")
    counts = np.bincount(codes + 1, minlength=k + 1)
    starts, counts = counts.cumsum()[:-1], counts[1:]
    first, second = pairs_of(k)
    sizes = counts[first] + counts[second]
    weights = K.X.shape[1] // 32 if K.is_linear else 0  # a machine's w takes room too
    no_table = NoTable.instead(K, counts.sum(), sizes.repeat(folds))
    group = None if no_table else _groups(counts, Tables.group_rows(K))
    if group is None:
        tables = Tables(K, [order[starts[0] :]])
        turns = [(0, 0, (-sizes).argsort(kind="stable"))]
    else:
        group_of_row = np.append(group, -1)[codes[order]]
        tables = Tables(K, [order[group_of_row == g] for g in range(group.max() + 1)])
        turns = _by_table(group[first], group[second], sizes)
    for a, b, left in turns:
        table = no_table or tables.of(a, b, sizes[left].repeat(folds))
        while len(left):
            width = sizes[left[0]]
            count = tuning.STACK_ENTRIES // (folds * max(width, weights)) + 1
            own, left = left[:count], left[count:]
            i, j, size = first[own, None], second[own, None], sizes[own, None]
            place = np.minimum(np.arange(width), size - 1) - counts[i]
            rows = order[place + np.where(place < 0, starts[i] + counts[i], starts[j])]
            y = np.where(place < 0, -1.0, 1.0)
            yield Pairs(own, rows, y, np.arange(width) < size, table)


def _groups(counts: Array, most: int) -> Array | None:
    """Each class's group, unless one table will do. Classes of like size go together."""
    if len(counts) == 2 or counts.sum() <= 2 * most:
        return None
    group, number, filled = np.zeros(len(counts), int), -1, most
    for code in counts.argsort(kind="stable"):
        if filled + counts[code] > most:
            number, filled = number + 1, 0
        group[code], filled = number, filled + counts[code]
    return group


def _by_table(one: Array, other: Array, sizes: Array) -> list[tuple[int, int, Array]]:
    """For any two groups, the pairs that have a class in each, the longest first."""
    a, b = np.minimum(one, other), np.maximum(one, other)
    turn = np.lexsort((-sizes, b, a))
    edges = np.flatnonzero(np.diff(a[turn]) | np.diff(b[turn])) + 1
    return [(a[own[0]], b[own[0]], own) for own in np.split(turn, edges)]


def packed(machines: Machines, codes: Array, k: int) -> tuple[Array, Array]:
    """The support vectors by class, and for each its coefficients against the k - 1 others."""
    support = np.bincount(machines.rows).nonzero()[0]
    support = support[codes[support].argsort(kind="stable")]
    column_of = np.zeros(len(codes), int)
    column_of[support] = np.arange(len(support))
    i, j = (each[machines.owners] for each in pairs_of(k))
    table = np.zeros((k - 1, len(support)))
    others = np.where(codes[machines.rows] == i, j - 1, i)
    table[others, column_of[machines.rows]] = machines.coefficients
    return support, table


def owners_in(counts: Array) -> Array:
    """The machine of each entry in the table of `packed`, from each class's support vectors."""
    k = len(counts)
    (first, second), numbers = pairs_of(k), np.empty((k - 1, k), int)
    numbers[second - 1, first] = numbers[first, second] = np.arange(len(first))
    return numbers.repeat(counts, axis=1)
