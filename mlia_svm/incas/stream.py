"""Incremental and decremental learning: optimal as points come and go (chapter 11)."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from mlia_svm.core.centring import origin_of
from mlia_svm.core.checks import (
    Array,
    Values,
    check_columns,
    column_names,
    finite_matrix,
    positive_number,
    step_limit,
)
from mlia_svm.core.kernels import Kernel, Linear, Precomputed
from mlia_svm.core.model import Model
from mlia_svm.core.problem import Problem, check_kernel, checked_labels, checked_points
from mlia_svm.core.running import finished, warned_if_short
from mlia_svm.core.solution import Solution
from mlia_svm.core.steps import SetStep
from mlia_svm.incas.changing_set import ChangingSet
from mlia_svm.incas.solver import ADVICE, polish

REFRESH = 1000  # steps between recomputing the errors, or n if that is more
DOUBT = 1e-7  # with rounding errors this large, every change is certified


class Stream:
    """Add and remove points. After each change the model is that of a fit from scratch.

    That holds for a positive semidefinite kernel; with an indefinite one it is a KKT point.

    `X`, `y` and `ids` describe the points that are in. A change that fails or is interrupted
    leaves them as they were.
    """

    def __init__(
        self, C: float = 1.0, kernel: Kernel = Linear(), tol: float = 1e-3
    ) -> None:
        if isinstance(kernel, Precomputed):
            raise ValueError(
                "a stream must compute kernel values, so it cannot use Precomputed()"
            )
        self.X, self.y, self.ids = np.empty((0, 0)), np.empty(0), np.empty(0, int)
        check_kernel(kernel, self.X)
        self._C, self._kernel, self._tol = (
            positive_number("C", C),
            kernel,
            positive_number("tol", tol),
        )
        self.n_steps = self.kernel_evaluations = 0
        self._next_id = self._last_refresh = 0
        self._origin: Values = 0.0
        self._columns = column_names(self.X)
        self._state: ChangingSet | None = None
        # A solution for the current points, if rounding made one necessary.
        self._certified: Solution | None = None

    @property
    def C(self) -> float:
        return self._C

    @property
    def kernel(self) -> Kernel:
        return self._kernel

    def __len__(self) -> int:
        return len(self.ids)

    def add(self, X: ArrayLike, y: ArrayLike) -> Array:
        """Learn the rows of X. Return the ids by which they can be removed."""
        points = checked_points(X)
        self._check_features(X, points)
        labels = checked_labels(y, len(points))
        ids = self._next_id + np.arange(len(points))
        if not len(self):
            self._origin = origin_of(points, self._kernel)
            self.X, self._columns, self._state = points[:0], column_names(X), None
        with self._changing() as state:
            state.append(points - self._origin, labels)
            self._take(self._settle(state))
            self.X, self.y, self.ids = (
                np.vstack([self.X, points]),
                state.y,
                np.append(self.ids, ids),
            )
            self._next_id += len(ids)
        self._check()
        return ids

    def remove(self, ids: ArrayLike | set[int]) -> None:
        """Forget the points with these ids."""
        wanted = np.ravel(list(ids) if isinstance(ids, set) else ids)
        if wanted.dtype == bool or len(unknown := wanted[~np.isin(wanted, self.ids)]):
            culprit = wanted if wanted.dtype == bool else unknown
            raise ValueError(
                f"no point has the id {culprit.tolist()[0]!r}; see stream.ids"
            )
        gone = np.isin(self.ids, wanted)
        with self._changing() as state:
            for k in np.flatnonzero(gone)[::-1].tolist():
                self._take(state.drive_out(k))
                state.delete(k)
            self._take(self._settle(state))
            self.X, self.y, self.ids = self.X[~gone], state.y, self.ids[~gone]
        self._check()

    def decision_function(self, X: ArrayLike) -> Array:
        """The decision values of X. While only one class is in, each is that label."""
        points = finite_matrix("X", X)
        self._check_features(X, points)
        if not len(self):
            raise ValueError("the stream is empty; add points before asking for scores")
        if not self._has_both_classes():
            return np.full(len(points), self.y[0])
        if self._certified is not None:
            return self._certified.decision_function(points)
        with self._changing() as state:
            state.centre_bias()
            centred = Problem(state.X, state.y, self._C, self._kernel)
        return Model(centred, state.alpha, state.b.item()).decision_function(
            points - self._origin
        )

    def predict(self, X: ArrayLike) -> Array:
        return np.where(self.decision_function(X) > 0, 1, -1)

    def solution(self) -> Solution:
        """A snapshot with its certificate. Its rows are in the order of `ids`."""
        if not self._has_both_classes():
            raise ValueError(
                "a solution needs both classes; add points labelled -1 and +1"
            )
        problem = Problem(self.X, self.y, self._C, self._kernel)
        with self._changing() as state:
            self._take(polish(state, problem, self._tol))
        b = Model.with_final_bias(problem, state.alpha).b
        solution = Solution(
            problem,
            state.alpha,
            b,
            "incas",
            self._tol,
            self.n_steps,
            self.kernel_evaluations,
        )
        return warned_if_short(finished(solution), ADVICE)

    def _has_both_classes(self) -> bool:
        return len(self) > 0 and bool(self.y.min() < self.y.max())

    def _check_features(self, X: ArrayLike, points: Array) -> None:
        check_columns(X, self._columns if len(self) else None)
        if len(self) and points.shape[1] != self.X.shape[1]:
            raise ValueError(
                f"X has {points.shape[1]} features, but the stream has {self.X.shape[1]}"
            )

    @contextmanager
    def _changing(self) -> Iterator[ChangingSet]:
        """Lend out the state. If it does not come back whole, it is rebuilt from the points."""
        state, self._state = self._state, None
        if state is None:
            state = ChangingSet(self.X - self._origin, self.y, self._C, self._kernel)
            self._take(self._settle(state))
        yield state
        self.kernel_evaluations += state.kernel_evaluations
        state.kernel_evaluations = 0
        self._state = state

    def _settle(self, state: ChangingSet) -> Iterator[SetStep]:
        if self.n_steps - self._last_refresh > max(REFRESH, len(self)):
            self._last_refresh = self.n_steps
            yield from state.correct()
        yield from state.settle()

    def _take(self, steps: Iterator[SetStep]) -> None:
        self.n_steps += sum(1 for _ in islice(steps, step_limit(len(self), None)))

    def _check(self) -> None:
        """Where the running errors cannot vouch for the model, ask the certificate."""
        state, self._certified = self._state, None
        if state and self._has_both_classes():
            doubt = max(
                state.noise().max(), np.abs(state.E[state.S.indices]).max(initial=0)
            )
            if doubt > DOUBT or state.worst_violator() is not None:
                self._certified = self.solution()
