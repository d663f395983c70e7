"""Probabilities: Platt's sigmoid for each pair of classes."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from mlia_svm.core import Certificate
from mlia_svm.core.checks import Array
from mlia_svm.estimators.multiclass import pair_rows
from mlia_svm.estimators.training import Fit, Trainer

FOLDS = 5


def fit_sigmoids(
    trainer: Trainer,
    fit_pair: Callable[[Array, Array], Fit],
    codes: Array,
    k: int,
    weights: Array,
) -> tuple[Array, Array, Certificate]:
    """A and B for each pair. At a score f, its first class has probability 1 / (1 + exp(A f + B)).

    As in LIBSVM, f is positive for the first class. It comes from a model that never saw the row.
    `weights` are the sample weights alone: class weights would skew the probabilities.
    It also returns the worst certificate of those models.
    """
    fold, found, proofs = _folds(codes, k, trainer.seed), [], []
    is_alone = (np.bincount(codes + 1) == 1)[codes + 1]  # its class cannot spare it
    for rows, y in pair_rows(codes, k):
        f = np.zeros(len(rows))
        for each in np.unique(fold[rows]):
            held = fold[rows] == each
            rest = ~held | is_alone[rows]
            fit = fit_pair(rows[rest], y[rest])
            f[held] = -fit.scores(trainer.K, rows[held])
            proofs.append(fit.certificate)
        found.append(fit_sigmoid(f, y < 0, weights[rows]))
    A, B = np.array(found).T
    return A, B, max(proofs, key=lambda proof: proof.smallest_tol)


def _folds(codes: Array, k: int, seed: int) -> Array:
    """Each class is dealt out alike, so that every fold keeps the classes' proportions."""
    rng, fold = np.random.default_rng(seed), np.full(len(codes), -1)
    for code in range(k):
        rows = rng.permutation(np.flatnonzero(codes == code))
        fold[rows] = np.arange(len(rows)) % FOLDS
    return fold


def fit_sigmoid(f: Array, positive: Array, weights: Array) -> tuple[float, float]:
    """The A <= 0 and B with the least log loss, by Newton's method."""
    n_positive, n_negative = np.count_nonzero(positive), np.count_nonzero(~positive)
    # Platt's targets keep the sigmoid from turning into a step when the classes are apart.
    t = np.where(positive, (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2))
    shares = weights / weights.sum()
    rate, mean = shares @ t, shares @ f
    spread = np.sqrt(shares @ (f - mean) ** 2)
    line = np.array([0, np.log(rate / (1 - rate))])
    # Scores that fall as the class gets likelier are an accident of the folds.
    if spread <= 1e-12 * abs(mean) or shares @ ((f - mean) * (t - rate)) <= 0:
        return 0.0, -line[1]
    Z = np.c_[(f - mean) / spread, np.ones(len(f))]

    def loss(line: Array) -> float:
        return float(shares @ (np.logaddexp(0, Z @ line) - t * (Z @ line)))

    for _ in range(100):
        p = expit(Z @ line)
        gradient, hessian = (shares * (p - t)) @ Z, (Z.T * shares * p * (1 - p)) @ Z
        step = np.linalg.solve(hessian + 1e-14 * np.eye(2), gradient)
        if gradient @ step < 1e-14:
            break
        before = loss(line)
        while loss(line - step) > before:
            step /= 2
        line = line - step
    return -line[0] / spread, line[0] * mean / spread - line[1]
