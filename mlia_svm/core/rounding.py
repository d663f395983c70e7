"""How far float64 rounding can move a score or a weight, and the weights that it hides."""

import numpy as np

from mlia_svm.core.checks import Array, Matrix, Values
from mlia_svm.core.pieces import row_blocks

EPSILON = float(np.finfo(np.float64).eps)
HARMLESS = 1e-9  # an error in a score that is not worth correcting


def sum_rounding(magnitude: Values, terms: Values) -> Values:
    """The error of a sum whose terms' absolute values add up to `magnitude`.

    Errors add like a random walk. This is four standard deviations for the worst order, which is
    one class first and then the other.
    """
    return EPSILON * (1 + terms**0.5 / 4) * magnitude


def rough_rounding(magnitude: Values, terms: int, precision: float) -> Values:
    """A quick bound on `kernel_rounding`, from the sum of |c| times the largest kernel value."""
    return (sum_rounding(1.0, terms) + 2 * precision) * magnitude


def kernel_rounding(K: Array, c: Array, precision: float = EPSILON) -> Array:
    """The error of each score K @ c, if the kernel values have this relative error."""
    bound = sum_rounding(np.abs(K) @ np.abs(c), len(c))
    if precision <= EPSILON and bound.max(initial=0) < HARMLESS:
        return np.asarray(bound)
    # Kernel values of both signs keep the partial sums, and so their errors, far smaller.
    by_class = np.argsort(c > 0, kind="stable")
    terms = K[:, by_class] * c[by_class]
    in_sums = EPSILON * np.linalg.norm(terms.cumsum(axis=1), axis=1)
    return np.asarray(
        in_sums + 2 * (EPSILON + precision) * np.linalg.norm(terms, axis=1)
    )


def linear_rounding(X: Matrix, w: Array) -> Array:
    """The error of each w . x."""
    n, terms = X.shape[0], X.size // X.shape[0] + 1
    magnitudes = [abs(X[rows]) @ np.abs(w) for rows in row_blocks(n, terms)]
    return sum_rounding(np.concatenate(magnitudes), terms)


def offset_rounding(centre: Array, w: Array) -> Values:
    """The error that a score gains when it is computed from points that are not centred."""
    return sum_rounding(2 * np.abs(w) @ np.abs(centre), len(centre) + 1)


def summed_weights(X: Matrix, c: Array) -> tuple[Array, Array]:
    """sum_i c_i x_i, and how far a change in the last digits of c or X could move each entry."""
    rows = np.flatnonzero(c)
    X, c = X[rows], c[rows]
    return c @ X, 9 * EPSILON * (np.abs(c) @ abs(X))


def sum_nearest(X: Matrix, c: Array, w: Array) -> Array:
    """sum_i c_i x_i, with w's own entry wherever the two differ only by rounding.

    For a huge feature that sum is nothing but rounding error, and would ruin the dual value.
    """
    total, noise = summed_weights(X, c)
    return np.where(np.abs(total - w) <= noise, w, total)


def recovered_weights(
    w: Array, noise: Array, X: Array, free: Array, targets: Array
) -> Array:
    """Weights within `noise` of w that bring X[free] @ w nearer to the targets.

    The free support vectors lie on their margins, and that fixes the digits which the sum for a
    huge feature has lost. Each step is damped by the misfit, so no other weight moves.
    """
    sizes = np.abs(X).max(axis=0)
    lost = np.flatnonzero(noise * sizes > HARMLESS)
    if not len(lost):
        return w
    found, X, reach = np.where(np.abs(w) <= noise, 0, w), X[free], (noise * sizes)[lost]
    for _ in range(5):
        misfit = targets - X @ found
        damping = np.diag(np.linalg.norm(misfit) / reach)
        system = np.vstack([X[:, lost] / sizes[lost], damping])
        step = np.linalg.lstsq(system, np.r_[misfit, 0 * reach], rcond=EPSILON)[0]
        found[lost] += step / sizes[lost]
    return np.asarray(found.clip(w - noise, w + noise))
