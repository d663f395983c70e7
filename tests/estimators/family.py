"""The five kernel estimators, each with real data that suits it."""

import numpy as np
from sklearn import datasets
from sklearn.base import is_classifier, is_regressor

from mlia_svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM
from mlia_svm.datasets import standardise

FAMILY = [SVC, NuSVC, SVR, NuSVR, OneClassSVM]

raw_wine, grape = datasets.load_wine(return_X_y=True)
wine = standardise(raw_wine)
raw_patients, progress = datasets.load_diabetes(return_X_y=True, scaled=False)
patients = standardise(raw_patients)


def data_for(kind):
    if is_regressor(kind()):
        return patients[:178], (progress[:178] - 150) / 75
    return wine, grape


def scores(model, X):
    """A column for each machine."""
    if is_classifier(model):
        model.decision_function_shape = "ovo"
    found = model.predict(X) if is_regressor(model) else model.decision_function(X)
    return np.reshape(found, (len(found), -1))
