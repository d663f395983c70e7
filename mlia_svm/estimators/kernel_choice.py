"""From scikit-learn's kernel parameters to one of our kernels."""

from typing import Any

import numpy as np
from scipy import sparse

from mlia_svm.core import RBF, Linear, Polynomial, Precomputed, Sigmoid
from mlia_svm.core.checks import Matrix, positive_number
from mlia_svm.core.problem import check_gram, check_kernel, evaluate
from mlia_svm.estimators.user_rows import UserKernel
from mlia_svm.fast.kernel.gram import is_named

NAMES = ("linear", "poly", "rbf", "sigmoid", "precomputed")


def is_precomputed(kernel: Any) -> bool:
    return isinstance(kernel, Precomputed) or (
        isinstance(kernel, str) and kernel == "precomputed"
    )


def is_function(kernel: Any) -> bool:
    return callable(kernel) and not is_named(kernel)


def chosen_kernel(kernel: Any, degree: Any, gamma: Any, coef0: Any, X: Matrix) -> Any:
    if is_precomputed(kernel):
        check_kernel(Precomputed(), X)
        return Precomputed()
    if callable(kernel):
        check_kernel(kernel, X)
        kernel = kernel if is_named(kernel) else UserKernel(kernel)
        sample = X[:: 1 + X.shape[0] // 32]
        check_gram(evaluate(kernel, sample, sample))
        return kernel
    if not isinstance(kernel, str) or kernel not in NAMES:
        raise ValueError(
            f"unknown kernel {kernel!r}; choose from {NAMES}, or pass a function"
        )
    if kernel == "linear":
        return Linear()
    gamma = _gamma(gamma, X)
    if kernel == "rbf":
        return RBF(gamma)
    return (
        Polynomial(degree, gamma, coef0) if kernel == "poly" else Sigmoid(gamma, coef0)
    )


def _gamma(gamma: Any, X: Matrix) -> float:
    n, d = X.shape
    if not isinstance(gamma, str):
        return positive_number("gamma", gamma)
    if gamma not in ("scale", "auto"):
        raise ValueError(
            f"gamma must be 'scale', 'auto' or a positive number, got {gamma!r}"
        )
    if gamma == "auto":
        return 1 / d
    entries = X.data if sparse.issparse(X) else X.ravel("K")
    with np.errstate(over="ignore", invalid="ignore"):
        mean = entries.sum() / (n * d)
        parts = np.array_split(
            entries, 1 + len(entries) // 2**15
        )  # to stay in the cache
        total = sum(((part - mean) ** 2).sum() for part in parts)
        total += (n * d - len(entries)) * mean**2
    if not np.isfinite(total):
        raise ValueError("the variance of X overflows; scale the features")
    return n / total if total > 1e-290 else 1.0
