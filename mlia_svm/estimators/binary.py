"""Hand one two-class problem to a solver."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlia_svm.core import ConvergenceWarning, Linear, Precomputed, Problem, solve
from mlia_svm.core.checks import Array, Matrix
from mlia_svm.core.formulations import c_svc
from mlia_svm.core.problem import MAX_GRAM_POINTS
from mlia_svm.core.qp import DualSolution
from mlia_svm.estimators.pairs import PairFit
from mlia_svm.estimators.user_rows import UserRows
from mlia_svm.fast import KernelMatrix, Options, solve_dual

TUNED = "auto", "fast"


class Settings(NamedTuple):
    solver: str
    options: Options
    seed: int


def fit_pair(
    K: KernelMatrix,
    rows: Array,
    y: Array,
    C: Array,
    settings: Settings,
    progress: Callable[[int], object],
) -> PairFit:
    dual = c_svc(y, 1.0, C).on(rows)
    if settings.solver in TUNED:
        found = solve_dual(K, dual, settings.options, None, lambda m: progress(m.steps))
    else:
        is_table = isinstance(K.frame.kernel, Precomputed)
        X = K.X[np.ix_(rows, rows) if is_table else rows]
        found = _by_a_readable_solver(K.frame.kernel, X, y, C, settings, K.cache_mb)
    c, b, certificate, steps, w = found
    non_zeros = None if w is None else (np.flatnonzero(w), w[w != 0])
    intercept = K.intercept(dual, c, b[0], w)
    return PairFit(
        *dual.coefficients(c), b[0], intercept, non_zeros, certificate, steps
    )


def _by_a_readable_solver(
    kernel: Any, X: Matrix, y: Array, C: Array, settings: Settings, cache_mb: float
) -> DualSolution:
    name, (tol, shrinking, max_steps, _), seed = settings
    if C.min() != C.max():
        raise ValueError(
            f"solver={name!r} has one C for all points, so it cannot take unequal class or "
            "sample weights; use solver='auto'"
        )
    if sparse.issparse(X):
        if X.shape[0] * X.shape[1] > MAX_GRAM_POINTS**2:
            raise ValueError(
                f"solver={name!r} needs dense rows, which would take over 2 GiB; use solver='auto'"
            )
        X = X.toarray()
    if isinstance(X, UserRows):
        kernel, X = _on_row_numbers(kernel, X), np.arange(len(y))[:, None]
    options: dict[str, Any] = {
        "max_tries" if name == "simplified" else "max_steps": max_steps
    }
    if name == "second_order":
        options |= {"cache_mb": cache_mb, "shrinking": shrinking}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        found = solve(
            Problem(X, y, C[0], kernel), name, tol, seed, **options
        )  # SVC warns
    w = found.w if isinstance(kernel, Linear) else None
    return DualSolution(
        found.alpha * y, np.array([found.b]), found.certificate, found.n_steps, w
    )


def _on_row_numbers(kernel: Any, X: UserRows) -> Callable[[Array, Array], Array]:
    return lambda A, B: kernel(X[A[:, 0].astype(int)], X[B[:, 0].astype(int)])
