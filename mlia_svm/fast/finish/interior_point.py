"""A linear machine by an interior-point method, which does not care how features are scaled.

Newton's method follows the KKT conditions, with "alpha or the surplus is 0" relaxed to "their
product is mu", and likewise for C - alpha and the slack. Some tens of steps bring mu to nothing.
Each costs n d^2. The step is Mehrotra's: try for mu = 0, then aim by how far that got.
"""

import math
import operator
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import linalg

from mlia_svm.core.centring import uncentred
from mlia_svm.core.checks import Array
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.core.rounding import EPSILON
from mlia_svm.fast import tuning
from mlia_svm.fast.compiled.rows import to_dense
from mlia_svm.fast.compiled.threads import interruptible
from mlia_svm.fast.finish.axes import origin_and_axes
from mlia_svm.fast.finish.crossover import constraint_matrix, crossover
from mlia_svm.fast.kernel.matrix import KernelMatrix
from mlia_svm.fast.options import Move
from mlia_svm.fast.smo.state import DecompositionState


def cost(K: KernelMatrix, problem: DualProblem) -> float:
    if not K.is_linear:
        return math.inf
    (rows, d), n = K.X.shape, len(problem)
    return tuning.interior_point_ns(n, d, K.X.size * n / rows, K.cache_mb)


def finish(
    state: DecompositionState, best: DualSolution
) -> Generator[Move, None, tuple[DualSolution, bool]]:
    if exact := solved(state.K, state.problem, state.options.tol):
        yield Move.to(exact, "an interior-point solution")
    return best.or_better(exact), True


def solved(
    K: KernelMatrix, problem: DualProblem, tol: float, outliers: bool = True
) -> DualSolution | None:
    """For a linear K, whose columns may have `outliers`. None if no run nears the optimum."""
    X, best = to_dense(K.features(problem.points)), None
    for surplus in starts(X) if outliers else [np.ones(len(X))]:
        best = _best_of_a_run(K, problem, X, tol, surplus, best)
        if best and best.certificate.is_final(tol):
            break
    return best


def _best_of_a_run(
    K: KernelMatrix,
    problem: DualProblem,
    X: Array,
    tol: float,
    surplus: Array,
    best: DualSolution | None,
) -> DualSolution | None:
    with np.errstate(all="ignore"):  # a step that overflows gives an answer that loses
        for w, b, c in interior_point(X, problem, surplus):
            found = K.certified(problem, c, b, tol, w=w)
            best = found if found.meets(tol) else found.or_better(best)
            if found.certificate.has_no_margin:
                break
            # Go on until c alone is as good as w, if floats allow it.
            if found.meets(tol) and K.certified(problem, c, b, tol).meets(
                min(tol, 1e-6)
            ):
                break
    return best


def interior_point(
    X: Array, problem: DualProblem, surplus: Array
) -> Iterator[tuple[Array, Array, Array]]:
    """Yield ever better (w, b, c), with each variable that is nearing a bound put on it.

    X has a row for each variable, and `surplus` is one of `starts(X)`.
    """
    large = X.size > tuning.INTERRUPTIBLE_FROM_ENTRIES
    call: Any = interruptible if large else operator.call
    origin, basis = call(origin_and_axes, X, problem.is_balanced)
    Z, d = constraint_matrix(problem, (X - origin) @ basis), basis.shape[1]
    y, C = problem.y, problem.C
    # At the largest nu a group's boxes are all full, and there is no interior to move in.
    most = (1 - 1e-9) * np.bincount(problem.group, C)
    totals = problem.totals.clip(-most, most)
    unit, level = _unit_and_level(problem, Z[:, :d])
    # In a tube of no width, nothing would draw a point's two variables away from C / 2.
    margins = y * (problem.t - level) - 1e-14 * unit * problem.is_regression
    noise = EPSILON * np.abs(totals).sum() * np.abs(Z[:, :d]).mean(axis=0)  # of w
    penalty, linear_term = np.r_[np.ones(d), 0 * totals], np.r_[np.zeros(d), totals]
    wb = np.zeros(Z.shape[1])  # w, then b
    # Row 0 pairs alpha with the surplus of the margin, and row 1 pairs C - alpha with the slack.
    room = np.array([C / (2 * surplus), C - C / (2 * surplus)])
    slack = np.array([surplus * unit - margins.clip(max=0), unit + margins.clip(min=0)])
    vanished = 1e-13
    for _ in range(tuning.INTERIOR_POINT_STEPS):
        primal_residual = Z @ wb + slack[1] - slack[0] - margins
        dual_residual = penalty * wb + linear_term - room[0] @ Z
        d_wb, d_room, d_slack = call(
            _newton, Z, penalty, primal_residual, dual_residual, room, slack
        )
        if not np.isfinite(d_slack).all():
            return
        at_bound = d_room / room < d_slack / slack - 0.5  # it falls much the faster
        length = 0.995 * min(_reach(room, d_room), _reach(slack, d_slack))
        wb = wb + length * d_wb
        room, slack = room + length * d_room, slack + length * d_slack
        w, b = wb[:d], wb[d:]
        unit = problem.unit_at(y * room[0], y * (slack[1] - slack[0]), b)
        primal = w @ w / 2 + C @ slack[1] + b @ totals
        share = (room * slack).sum() / problem.scale(primal, b, unit)
        if problem.is_homogeneous and (np.abs(w) < noise).all():
            # The gap can be no share of a w that is 0, so it gets a few tries.
            share = vanished = vanished / 100
        if share < 1e-4:
            c = call(crossover, problem, Z, w, room, at_bound)
            yield basis @ w, uncentred(b + level, origin, basis @ w), c
        if share < 1e-18 or (share < 1e-13 and length < 0.5):
            return


def _unit_and_level(problem: DualProblem, X: Array) -> tuple[float, float]:
    """A first guess at the size of the residuals, and at what the targets have in common."""
    if callable(problem.unit):  # too large is the lesser evil
        return float(problem.C.sum() * (X**2).sum(axis=1).mean()) or 1.0, 0.0
    middle = float(np.median(problem.t))
    return problem.unit, middle * (abs(middle) > problem.unit)


def starts(X: Array) -> list[Array]:
    """Each row's first surplus, in the order to try.

    A surplus shrinks easily but grows slowly, so an outlier starts with a large one. That guess is
    wrong where outliers of both classes cancel, and then all rows must start alike.
    """
    surplus = np.ones(len(X))
    for column in np.abs(X.T):
        if column.any():
            surplus = np.maximum(surplus, column / (30 * np.median(column[column > 0])))
    return [surplus, np.ones(len(X))] if surplus.max() > 1 else [surplus]


def _newton(
    Z: Array,
    penalty: Array,
    primal_residual: Array,
    dual_residual: Array,
    room: Array,
    slack: Array,
) -> tuple[Array, Array, Array]:
    scaling = 1 / (slack / room).sum(axis=0)
    factor = (
        _factor(np.vstack([Z * np.sqrt(scaling)[:, None], np.diag(penalty)])),
        False,
    )

    def towards(change: Array) -> tuple[Array, Array, Array]:
        """The move that changes the products room * slack by `change`, to first order."""
        wanted = change[0] / room[0] - change[1] / room[1] - primal_residual
        d_wb = linalg.cho_solve(
            factor, (scaling * wanted) @ Z - dual_residual, check_finite=False
        )
        d_alpha = scaling * (wanted - Z @ d_wb)
        d_room = np.array([d_alpha, -d_alpha])
        return d_wb, d_room, (change - slack * d_room) / room

    products = room * slack
    _, d_room, d_slack = towards(-products)
    length = min(_reach(room, d_room), _reach(slack, d_slack))
    reached = ((room + length * d_room) * (slack + length * d_slack)).mean()
    mu = products.mean() * (reached / products.mean()) ** 3
    return towards(mu - products - length * d_room * d_slack)


def _factor(A: Array) -> Array:
    """R with R^T R = A^T A. Forming that product is quick, but near the end it loses R's digits."""
    product = A.T @ A
    with suppress(linalg.LinAlgError):
        R = linalg.cholesky(product, check_finite=False)
        if (R.diagonal() ** 2 > 1e-8 * product.diagonal()).all():
            return R
    return np.asarray(np.linalg.qr(A, mode="r"))


def _reach(values: Array, move: Array) -> float:
    """The share of the move, at most all of it, that keeps the values positive."""
    return 1 / max(1, (-move / values).max())
