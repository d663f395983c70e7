"""Support vector machine solvers that read like their derivation and prove their answers."""

import pkgutil
from typing import TYPE_CHECKING, Any

from mlia_svm.core import (
    RBF,
    Certificate,
    ConvergenceWarning,
    GeneralProblem,
    Linear,
    Model,
    Polynomial,
    Precomputed,
    Problem,
    Sigmoid,
    Solution,
    Trace,
    certify,
    solve,
    trace,
)

if TYPE_CHECKING:
    from mlia_svm.datasets import load_file, load_table
    from mlia_svm.estimators import (
        SVC,
        SVR,
        LinearSVC,
        LinearSVR,
        NuSVC,
        NuSVR,
        OneClassSVM,
        PathSearchCV,
        PegasosClassifier,
        l1_min_c,
    )

# These load on first use. The estimators bring in scikit-learn and Numba, which takes a second.
_ON_FIRST_USE = {
    "SVC": "mlia_svm.estimators",
    "NuSVC": "mlia_svm.estimators",
    "SVR": "mlia_svm.estimators",
    "NuSVR": "mlia_svm.estimators",
    "OneClassSVM": "mlia_svm.estimators",
    "LinearSVC": "mlia_svm.estimators",
    "LinearSVR": "mlia_svm.estimators",
    "PegasosClassifier": "mlia_svm.estimators",
    "PathSearchCV": "mlia_svm.estimators",
    "l1_min_c": "mlia_svm.estimators",
    "load_file": "mlia_svm.datasets",
    "load_table": "mlia_svm.datasets",
}

__all__ = [
    "RBF",
    "SVC",
    "SVR",
    "Certificate",
    "ConvergenceWarning",
    "GeneralProblem",
    "Linear",
    "LinearSVC",
    "LinearSVR",
    "Model",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "PathSearchCV",
    "PegasosClassifier",
    "Polynomial",
    "Precomputed",
    "Problem",
    "Sigmoid",
    "Solution",
    "Trace",
    "certify",
    "l1_min_c",
    "load_file",
    "load_table",
    "solve",
    "trace",
]


def __getattr__(name: str) -> Any:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name(f"{_ON_FIRST_USE[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
