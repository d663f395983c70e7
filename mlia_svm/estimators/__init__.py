"""scikit-learn estimators: input, labels, weights and classes. The solving is done elsewhere."""

from mlia_svm.estimators.classifiers import SVC, NuSVC
from mlia_svm.estimators.l1_bound import l1_min_c
from mlia_svm.estimators.linear import LinearSVC, LinearSVR
from mlia_svm.estimators.outliers import OneClassSVM
from mlia_svm.estimators.pegasos_classifier import PegasosClassifier
from mlia_svm.estimators.regressors import SVR, NuSVR
from mlia_svm.estimators.search.path_search import PathSearchCV

__all__ = [
    "SVC",
    "SVR",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "LinearSVC",
    "LinearSVR",
    "PegasosClassifier",
    "PathSearchCV",
    "l1_min_c",
]
