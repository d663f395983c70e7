"""The order of the methods. The cheapest goes first, and the surest last."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlia_svm.core import Linear
from mlia_svm.core.checks import Matrix
from mlia_svm.core.polynomial import OVERFLOW
from mlia_svm.core.qp import DualProblem
from mlia_svm.fast.compiled.rows import to_csr, to_dense
from mlia_svm.fast.compiled.threads import interruptible
from mlia_svm.fast.finish.axes import origin_and_axes
from mlia_svm.fast.kernel.matrix import KernelMatrix
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.coordinate_descent import DualCoordinateDescent
from mlia_svm.fast.linear.data import Iterate, LinearData, widened
from mlia_svm.fast.linear.design import Design
from mlia_svm.fast.linear.l1 import L1Newton
from mlia_svm.fast.linear.losses import Losses
from mlia_svm.fast.linear.newton import Newton
from mlia_svm.fast.linear.shrinking import shrunk_newton
from mlia_svm.fast.options import Options
from mlia_svm.fast.solver import solve_dual


class LinearOptions(NamedTuple):
    tol: float
    penalty: str = "l2"  # "l1" needs a squared loss
    max_iter: int | None = None  # the methods' own limits add up to under 1,000
    seed: int = 0
    by_descent: bool = True  # False if the caller has already tried coordinate descent


def iterates(
    data: LinearData,
    problem: DualProblem,
    losses: Losses,
    options: LinearOptions,
    start: Iterate | None,
) -> Iterator[Iterate]:
    """Each method hands over to the next when it stalls."""
    tol, squared = options.tol, losses.is_squared
    if options.penalty == "l1":
        newton = L1Newton(data.design, losses, start)
        yield from newton.iterates(tol, tuning.PLAIN_L1_STEPS)
        newton = L1Newton(data.design, losses, None)
        newton.by_qr = True
        yield from newton.iterates(tol, 0)
        return
    if options.by_descent and not data.huge.any():
        if not (squared and tuning.is_narrow(data.solve_ns, data.pass_ns)):
            descent = _descent(data, losses, options.seed, start)
            yield from descent.iterates(problem, tol)
            start = Iterate(descent.w, descent.b, descent.c)
        elif not start and _is_worth_warming(data, problem):
            descent = _descent(data, losses, options.seed, None)
            descent.run(tuning.WARM_PASSES * data.n)
            start = Iterate(descent.w, descent.b, descent.c)
    plain_steps = tuning.PLAIN_STEPS if squared else 0
    yield from shrunk_newton(data, losses, start, tol, plain_steps)
    if not squared and data.squares.max() < OVERFLOW:  # a kernel would refuse more
        yield _by_dual_solver(data, problem, tol)
    yield from _on_principal_axes(data, losses, tol)


def _is_worth_warming(data: LinearData, problem: DualProblem) -> bool:
    """In regression most rows have curvature, so Newton's first step is nearly its last."""
    is_regression = len(problem) > data.n
    return not is_regression and tuning.is_worth_warming(data.solve_ns, data.pass_ns)


def _descent(
    data: LinearData, losses: Losses, seed: int, start: Iterate | None
) -> DualCoordinateDescent:
    descent = DualCoordinateDescent(data, losses, np.array([seed], np.uint64))
    if start and start.c.any():
        descent.restart_from(start.c, start.b)
    return descent


def _on_principal_axes(
    data: LinearData, losses: Losses, tol: float
) -> Iterator[Iterate]:
    """Near copies of a column leave the Hessian no digits. Turning the axes changes no |w|."""
    is_small = tuning.has_room(data.X.shape, data.X.size)
    turned = np.ones(data.d, bool) if is_small else data.huge
    X, origin, axes = data.X, np.zeros(0), np.zeros((0, 0))
    if turned.any():
        block = to_dense(X[:, turned])
        origin, axes = interruptible(origin_and_axes, block, data.free_bias)
        X = _stacked([(block - origin) @ axes, X[:, ~turned]], axis=1)
    k = axes.shape[1]
    design = Design(X, data.free_bias, np.arange(X.shape[1]) < k)
    for at in Newton(design, losses, None).iterates(tol, 0):
        w = np.empty(data.d)
        w[turned], w[~turned] = axes @ at.w[:k], at.w[k:]
        yield at._replace(w=w, b=at.b - float(origin @ w[turned]))


def _by_dual_solver(data: LinearData, problem: DualProblem, tol: float) -> Iterate:
    X = data.X
    if not data.free_bias:
        X, problem = _stacked([X, -X], axis=0), _mirrored(problem, data.n)
    K = KernelMatrix(Linear(), X)
    found = solve_dual(K, problem, Options(min(tol / 2, 0.1)))
    assert found.w is not None
    b = data.free_bias * K.intercept(problem, found.c, found.intercept, found.w)
    c = np.bincount(problem.points, found.c)
    c = c if data.free_bias else c[: data.n] - c[data.n :]
    return Iterate(widened(K.frame, found.w, data.d), b, c, is_settled=True)


def _mirrored(problem: DualProblem, n: int) -> DualProblem:
    """The dual solver needs a bias. Beside each row's mirror image, the best one is 0."""
    return replace(
        problem,
        points=np.r_[problem.points, problem.points + n],
        t=np.r_[problem.t, -problem.t],
        low=np.r_[problem.low, -problem.high] / 2,
        high=np.r_[problem.high, -problem.low] / 2,
        group=np.tile(problem.group, 2),
        totals=np.zeros(1),
    )


def _stacked(parts: list[Matrix], axis: int) -> Matrix:
    if all(not sparse.issparse(part) or not part.shape[1] for part in parts):
        return np.concatenate([to_dense(part) for part in parts], axis)
    stack = sparse.hstack if axis else sparse.vstack
    return to_csr(stack([sparse.csr_array(part) for part in parts]))
