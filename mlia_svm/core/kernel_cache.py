"""Rows of the Gram matrix, computed when asked for and kept while there is room (chapter 10)."""

from collections import OrderedDict

import numpy as np

from mlia_svm.core.checks import Array, positive_number
from mlia_svm.core.problem import GeneralProblem, evaluate


class KernelCache:
    """It keeps as many rows as fit in `megabytes`, but at least two.

    It is asked about variables, and stores points, so a regression's two variables share a row.
    """

    def __init__(self, problem: GeneralProblem, megabytes: float = 200) -> None:
        room = positive_number("cache_mb", megabytes) * 1e6
        self.n, self.capacity = problem.n, max(2, int(room / (8 * problem.n)))
        self.rows: OrderedDict[int, Array] = OrderedDict()
        self._X, self._kernel = problem.points_and_kernel()
        self._points = problem.dual.points
        self._gathered = np.arange(self.n), self._X
        self.diagonal = np.array(
            [evaluate(self._kernel, x, x).item() for x in self._X[:, None]]
        )[self._points]
        self.evaluations = self.n
        self.reads = self.n

    def row(self, i: int, columns: Array) -> Array:
        """K[i, columns]. Only entries that are not yet stored are computed."""
        i, columns = int(self._points[i]), self._points[columns]
        if i not in self.rows:
            if len(self.rows) == self.capacity:
                self.rows.popitem(last=False)  # the least recently used row
            self.rows[i] = np.full(self.n, np.nan)
        self.rows.move_to_end(i)
        row = self.rows[i]
        missing = columns[np.isnan(row[columns])]
        if len(missing):
            missing = np.unique(missing)
            row[missing] = self._compute(i, missing)
        self.evaluations += len(missing)
        self.reads += len(columns)
        return row[columns]

    def _compute(self, i: int, columns: Array) -> Array:
        # Gathering the points can cost more than the kernel, and the columns seldom change.
        if not np.array_equal(columns, self._gathered[0]):
            self._gathered = columns, self._X[columns]
        return evaluate(self._kernel, self._X[i : i + 1], self._gathered[1])[0]
