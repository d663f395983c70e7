"""From scikit-learn's kernel parameters to one of our kernels."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from mlia_svm.core import RBF, Linear, Polynomial, Precomputed, Sigmoid
from mlia_svm.core.checks import Array, Matrix, finite_number
from mlia_svm.core.pieces import pieces
from mlia_svm.core.problem import check_gram, check_kernel, check_square, evaluate
from mlia_svm.estimators.user_rows import UserKernel
from mlia_svm.fast import is_named

NAMES = ("linear", "poly", "rbf", "sigmoid", "precomputed")


@dataclass(frozen=True)
class Constant:
    """What a kernel becomes with gamma or degree 0. A grid of parameters may well hold those."""

    value: float

    def __call__(self, A: Matrix, B: Matrix) -> Array:
        return np.full((A.shape[0], B.shape[0]), self.value)


def is_precomputed(kernel: Any) -> bool:
    return isinstance(kernel, Precomputed) or (
        isinstance(kernel, str) and kernel == "precomputed"
    )


def is_function(kernel: Any) -> bool:
    return callable(kernel) and not is_named(kernel)


def may_be_indefinite(kernel: Any) -> bool:
    """As far as its formula tells. The dual may then have several local optima."""
    return isinstance(kernel, Sigmoid) or (
        isinstance(kernel, Polynomial) and kernel.coef0 < 0
    )


def usable(kernel: Any) -> Any:
    """From the kernel that an estimator stores to one that the solvers can call."""
    if isinstance(kernel, tuple):
        return Constant(kernel[1])
    return UserKernel(kernel) if is_function(kernel) else kernel


def gamma_of(kernel: Any) -> float | None:
    if isinstance(kernel, tuple):
        return kernel[0]
    return getattr(kernel, "gamma", None) if is_named(kernel) else None


def chosen_kernel(kernel: Any, degree: Any, gamma: Any, coef0: Any, X: Matrix) -> Any:
    """One of our kernels, the user's function, or (gamma, value) for a constant."""
    if is_precomputed(kernel):
        check_square(X)  # `KernelMatrix` checks the values, as it reads them all anyway
        return Precomputed()
    if callable(kernel):
        check_kernel(kernel, X)
        sample = X[:: 1 + X.shape[0] // 32]
        check_gram(evaluate(usable(kernel), sample, sample))
        return kernel
    if not isinstance(kernel, str) or kernel not in NAMES:
        raise ValueError(
            f"unknown kernel {kernel!r}; choose from {NAMES}, or pass a function"
        )
    if kernel == "linear":
        return Linear()
    gamma = _gamma(gamma, X)
    if kernel == "rbf":
        return RBF(gamma) if gamma else (gamma, 1.0)
    coef0 = finite_number("coef0", coef0)
    if kernel == "sigmoid":
        return Sigmoid(gamma, coef0) if gamma else (gamma, math.tanh(coef0))
    if not isinstance(degree, Integral) or degree < 0:
        raise ValueError(f"degree must be an integer, 0 or more, got {degree!r}")
    if gamma and degree:
        return Polynomial(int(degree), gamma, coef0)
    return gamma, coef0 ** int(degree)


def _gamma(gamma: Any, X: Matrix) -> float:
    n, d = X.shape
    if not isinstance(gamma, str) and finite_number("gamma", gamma) >= 0:
        return float(gamma)
    if gamma not in ("scale", "auto"):
        raise ValueError(
            f"gamma must be 'scale', 'auto' or a number, 0 or more, got {gamma!r}"
        )
    if gamma == "auto":
        return 1 / d
    entries = X.data if sparse.issparse(X) else X.ravel("K")
    with np.errstate(over="ignore", invalid="ignore"):
        mean = np.einsum("i->", entries) / (n * d)
        total = (n * d - len(entries)) * mean**2
        for piece in pieces(len(entries), 2**15):  # to stay in the cache
            deviations = entries[piece] - mean
            total += np.einsum("i,i", deviations, deviations)
    if not math.isfinite(total):
        raise ValueError("the variance of X overflows; scale the features")
    return n / total if total > 1e-290 else 1.0
