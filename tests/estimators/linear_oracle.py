"""The primal of LinearSVC and LinearSVR, by its definition and by Clarabel."""

import numpy as np
from scipy import sparse

from tests.oracle import _minimum


def targets(model, y, row=0):
    """The least and the greatest score at which each point has no loss."""
    if not hasattr(model, "penalty"):
        return y - model.epsilon, y + model.epsilon
    classes = np.unique(y)
    positive = y == classes[row if len(classes) > 2 else 1]
    return np.where(positive, 1, -np.inf), np.where(positive, np.inf, -1)


def objective(model, X, y, weights=1.0, row=0):
    """It suits scikit-learn's estimators too."""
    w = np.atleast_2d(model.coef_)[row]
    b = np.ravel(model.intercept_)[row] if model.fit_intercept else 0
    scores, (least, most) = X @ w + b, targets(model, y, row)
    if model.fit_intercept and model.intercept_scaling:
        w = np.r_[w, b / model.intercept_scaling]
    losses = np.maximum(least - scores, scores - most).clip(min=0)
    losses **= 2 if "squared" in model.loss else 1
    penalty = np.abs(w).sum() if getattr(model, "penalty", "") == "l1" else w @ w / 2
    return penalty + model.C * np.sum(weights * losses)


def optimum(model, X, y, weights=1.0):
    """The unknowns are w in units of each column's size, b, the slacks and a bound on each |w|."""
    free = model.fit_intercept and not model.intercept_scaling
    if model.fit_intercept and not free:
        X = np.c_[X, np.full(len(X), model.intercept_scaling)]
    X = X - free * X.mean(axis=0)
    (n, d), sizes = X.shape, np.abs(X).max(axis=0).clip(min=1)
    Z, (least, most) = np.c_[X / sizes, np.full(n, free)], targets(model, y)
    slack, pick, bound = -np.eye(n), np.eye(d, d + 1), -np.eye(d)
    A = sparse.block_array(
        [
            [sparse.coo_array(-Z), slack, None],
            [Z, slack, None],
            [None, slack, None],
            [pick, None, bound],
            [-pick, None, bound],
        ]
    ).toarray()
    limits = np.r_[-least, most, np.zeros(n + 2 * d)]
    l1, squared = getattr(model, "penalty", "") == "l1", "squared" in model.loss
    C = model.C * weights * np.ones(n)
    P = np.r_[(not l1) / sizes**2, 0, 2 * C * squared, np.zeros(d)]
    q = np.r_[np.zeros(d + 1), C * (not squared), l1 / sizes]
    kept = np.isfinite(limits)
    kept[3 * n :] = l1
    return _minimum(sparse.diags(P), q, A[kept], limits[kept], equalities=0)[0]
