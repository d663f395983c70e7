"""The warning for a fit that stops short of `tol`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import issparse

from mlia_svm.core.certificate import Certificate
from mlia_svm.core.kernels import Precomputed

SCALED = 3  # the root mean square of a column, up to which it counts as scaled


class ConvergenceWarning(UserWarning):
    """A solver stopped before its certificate met `tol`."""


def shortfall_message(
    who: str,
    tol: float,
    certificate: Certificate,
    scalable: bool,
    cures: Iterable[str],
    after: str = "",
) -> str:
    """`scalable` says whether scaling the features could help."""
    violation, rounding = certificate.kkt_violation, certificate.rounding
    text = (
        f"{who} stopped short of tol={tol:g}{after}: the duality gap is {certificate.gap:.3g} "
        f"({certificate.relative_gap:.3g} of the primal value) and the largest KKT violation is "
        f"{violation:.3g}."
    )
    if rounding > tol / 2:
        text += f" Rounding in the scores could add {rounding:.3g}."
    if certificate.feasible and violation < max(
        1e-12, rounding if rounding > tol else 0
    ):
        text += " That is as near as float64 can tell."
        cures = dict.fromkeys(["a larger tol", *cures])
    scaling = ["scaling the features to mean 0 and variance 1"] * scalable
    *others, last = *scaling, *cures
    return f"{text} Try {''.join(f'{cure}, ' for cure in others)}{'or ' * bool(others)}{last}."


def is_unscaled(X: Any, kernel: Any = None) -> bool:
    """Whether X is a matrix of features, of which some are large or far from 0."""
    numeric = issparse(X) or (isinstance(X, np.ndarray) and X.dtype.kind == "f")
    if not numeric or isinstance(kernel, Precomputed):
        return False
    with np.errstate(over="ignore"):
        squares = X.multiply(X) if issparse(X) else X * X
        return bool(squares.mean(axis=0).max() > SCALED**2)
