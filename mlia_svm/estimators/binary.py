"""Hand one two-class problem to a solver."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlia_svm.core import ConvergenceWarning, Linear, Problem, solve
from mlia_svm.core.checks import Array, Matrix
from mlia_svm.core.problem import MAX_GRAM_POINTS
from mlia_svm.core.steps import drain
from mlia_svm.estimators.pairs import PairFit
from mlia_svm.estimators.user_rows import UserRows
from mlia_svm.fast.blocks import Move
from mlia_svm.fast.kernel.gram import gram_of
from mlia_svm.fast.solver import Options, solve_dual
from mlia_svm.fast.verdict import Verdict

TUNED = "auto", "fast"


class Settings(NamedTuple):
    solver: str
    options: Options
    seed: int


def fit_pair(
    kernel: Any,
    X: Matrix,
    y: Array,
    C: Array,
    settings: Settings,
    progress: Callable[[int], object],
) -> PairFit:
    steps = 0

    def count(move: Move) -> None:
        nonlocal steps
        steps += move.steps
        progress(move.steps)

    if settings.solver in TUNED:
        found = drain(solve_dual(gram_of(kernel, X), y, C, settings.options), count)
    else:
        found, steps = _by_a_readable_solver(kernel, X, y, C, settings)
        progress(steps)
    alpha, b, certificate, w = found
    rows = np.flatnonzero(alpha)
    non_zeros = None if w is None else (np.flatnonzero(w), w[w != 0])
    return PairFit(rows, (alpha * y)[rows], b, non_zeros, certificate, steps)


def _by_a_readable_solver(
    kernel: Any, X: Matrix, y: Array, C: Array, settings: Settings
) -> tuple[Verdict, int]:
    name, (tol, cache_mb, shrinking, max_steps, _), seed = settings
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
    return Verdict(found.alpha, found.b, found.certificate, w), found.n_steps


def _on_row_numbers(kernel: Any, X: UserRows) -> Callable[[Array, Array], Array]:
    return lambda A, B: kernel(X[A[:, 0].astype(int)], X[B[:, 0].astype(int)])
