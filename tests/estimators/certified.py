"""What a user can check of a fitted SVC, from its attributes and its scores."""

import numpy as np
from scipy import sparse

from mlia_svm.core import gap_shares, kkt_violation


def multipliers(model):
    alpha = np.zeros(model.shape_fit_[0])
    alpha[model.support_] = abs(sparse.csr_array(model.dual_coef_).toarray()[0])
    return alpha


def measured_tol(model, X, y):
    """The smallest tol that the scores of `decision_function` meet."""
    alpha, m = multipliers(model), y * model.decision_function(X)
    gap = abs(gap_shares(alpha, m, model.C)).sum() / model.certificate_.primal
    return max(gap, kkt_violation(alpha, m, model.C).max())
