"""The warning for a fit that stops short of `tol`."""

import inspect
import math
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import issparse

from mlia_svm.core.certificate import Certificate
from mlia_svm.core.kernels import Precomputed

SCALED = 3  # the root mean square of a column, up to which it counts as scaled
LIBRARIES = "mlia_svm", "sklearn", "joblib"  # a warning points past their lines
NO_MARGIN = (
    "the answer has no margin (rho <= 0). Even the optimum has none if the classes' reduced "
    "convex hulls overlap."
)


class ConvergenceWarning(UserWarning):
    """A solver stopped before its certificate met `tol`."""


def warn_unconverged(
    who: str,
    tol: float,
    certificate: Certificate,
    scalable: bool,
    cures: Iterable[str],
    after: str = "",
    category: type[Warning] = ConvergenceWarning,
) -> None:
    """Say how far a fit is from `tol`. `scalable` says whether scaling the features could help."""
    if certificate.kkt_violation == math.inf and math.isfinite(certificate.primal):
        state, first = NO_MARGIN, ["a larger nu"]
    else:
        state, first = _shortfall(tol, certificate)
        first = ["scaling the features to mean 0 and variance 1"] * scalable + first
    *others, last = dict.fromkeys([*first, *cures])
    advice = f"{''.join(f'{cure}, ' for cure in others)}{'or ' * bool(others)}{last}"
    message = f"{who} stopped short of tol={tol:g}{after}: {state} Try {advice}."
    warnings.warn(message, category, stacklevel=_users_level())


def _users_level() -> int:
    """The `stacklevel`, for this function's caller, of the nearest line outside the libraries."""
    level, frame = 0, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").split(".")[0] in LIBRARIES:
        level, frame = level + 1, frame.f_back
    return level


def _shortfall(tol: float, certificate: Certificate) -> tuple[str, list[str]]:
    """Where the fit stands, and any cure that this suggests."""
    violation, rounding = certificate.kkt_violation, certificate.rounding
    whole = (
        "the primal value"
        if certificate.scale == abs(certificate.primal)
        else "its scale"
    )
    text = (
        f"the duality gap is {certificate.gap:.3g} ({certificate.relative_gap:.3g} of {whole}) "
        f"and the largest KKT violation is {violation:.3g}."
    )
    if rounding > tol / 2:
        text += f" Rounding in the scores could add {rounding:.3g}."
    if certificate.feasible and violation < max(
        1e-12, rounding if rounding > tol else 0
    ):
        return f"{text} That is as near as float64 can tell.", ["a larger tol"]
    return text, []


def is_unscaled(X: Any, kernel: Any = None) -> bool:
    """Whether X is a matrix of features, of which some are large or far from 0."""
    numeric = issparse(X) or (isinstance(X, np.ndarray) and X.dtype.kind == "f")
    if not numeric or isinstance(kernel, Precomputed):
        return False
    with np.errstate(over="ignore"):
        squares = X.multiply(X) if issparse(X) else X * X
        return bool(squares.mean(axis=0).max() > SCALED**2)
