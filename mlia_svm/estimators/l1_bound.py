"""Where the path of an L1-penalised model begins."""

from typing import Any

import numpy as np
from sklearn.preprocessing import label_binarize
from sklearn.utils.validation import check_X_y

from mlia_svm.core.checks import one_of, positive_number, switch
from mlia_svm.estimators.common import weighted_classes
from mlia_svm.estimators.validation import INPUT

SLOPES = {"squared_hinge": 2.0, "log": 0.5}  # of each loss at a margin of 0


def l1_min_c(
    X: Any,
    y: Any,
    *,
    loss: str = "squared_hinge",
    fit_intercept: bool = True,
    intercept_scaling: float | None = None,
) -> float:
    """The C up to which `LinearSVC(penalty="l1")` leaves every weight at 0.

    A weight leaves 0 once C times the loss's slope in it passes 1. `fit_intercept` and
    `intercept_scaling` mean what they do in `LinearSVC`, so a penalised intercept counts as a
    weight. `loss="log"` gives the bound for logistic regression.

    >>> from mlia_svm import l1_min_c
    >>> l1_min_c([[10], [12]], [0, 1])
    0.25
    """
    one_of("loss", loss, list(SLOPES))
    switch(fit_intercept=fit_intercept)
    X, y = check_X_y(X, y, **INPUT)
    classes = weighted_classes(y, None, None)[0]
    Y = 1.0 * label_binarize(y, classes=classes, neg_label=-1).T
    on_intercept = 0.0
    if fit_intercept and intercept_scaling is None:
        Y -= Y.mean(axis=1, keepdims=True)  # what the best intercept leaves
    elif fit_intercept:
        scaling = positive_number("intercept_scaling", intercept_scaling)
        on_intercept = scaling * np.abs(Y.sum(axis=1)).max()
    if not (steepest := max(np.abs(Y @ X).max(), on_intercept)):
        raise ValueError(
            "no feature tells the classes apart, so every C leaves all weights at 0"
        )
    return float(1 / (SLOPES[loss] * steepest))
