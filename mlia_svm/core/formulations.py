"""Five machines, as five ways to fill in one `DualProblem` (Chang and Lin 2011).

y holds labels of -1 and +1, z real targets, and s a positive weight for each point.
With a leading axis on these, each function poses a stack of problems, and a weight of 0 pads one.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from mlia_svm.core.checks import Array, Values
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.core.stacks import across, plain
from mlia_svm.core.units import depth, margin, spread


def c_svc(y: Array, C: float, s: Values = 1.0) -> DualProblem:
    """Classification. Each score should reach its label."""
    return _dual(_points(y), t=y, bound=y * C * s)


def epsilon_svr(z: Array, C: float, epsilon: float, s: Values = 1.0) -> DualProblem:
    """Regression. One variable of each point pulls its score up, and one down."""
    points, bound = _two_for_each_point(z, C * s)
    t = np.concatenate([z - epsilon, z + epsilon], axis=-1)
    return _dual(points, t, bound, unit=spread(z, s))


def one_class(s: Array, nu: float, K_ii: float = 1.0) -> DualProblem:
    """Novelty detection. K_ii is a typical kernel value, by which `tol` knows 0."""
    totals = nu * s.sum(axis=-1, keepdims=True)
    return _dual(_points(s), 0 * s, s, totals, unit=partial(depth, K_ii))


def nu_svc(y: Array, nu: Values, s: Values = 1.0) -> DualProblem:
    """Classification with a margin of its own choosing. Each class is a group."""
    bound = y * s
    _check_nu(nu, largest_nu(y, s))
    totals = _either_side(nu * np.abs(bound).sum(axis=-1) / 2)
    return _dual(_points(y), 0 * y, bound, totals, unit=margin)


def nu_svr(z: Array, C: float, nu: float, s: Values = 1.0) -> DualProblem:
    """Regression with a tube of its own choosing. Each side of the tube is a group."""
    points, bound = _two_for_each_point(z, C * s)
    totals = _either_side(nu * np.abs(bound).sum(axis=-1) / 4)
    return _dual(points, np.concatenate([z, z], axis=-1), bound, totals, spread(z, s))


def largest_nu(y: Array, s: Values = 1.0) -> Values:
    """Each class must supply nu / 2 of the total weight."""
    plus, minus = (s * (y > 0)).sum(axis=-1), (s * (y < 0)).sum(axis=-1)
    return plain(2 * np.minimum(plus, minus) / (plus + minus))


def as_c_svc(found: DualSolution) -> tuple[Values, DualSolution]:
    """Divided by its margin rho, a solution of `nu_svc` solves `c_svc` with C = 1 / rho.

    It returns that C and that solution. With no margin, C is inf and nothing is divided.
    Only an indefinite kernel has a KKT point with rho below 0. LIBSVM divides by that too.
    """
    rho, proof = (found.b[..., 1] - found.b[..., 0]) / 2, found.certificate
    is_lost = (rho <= 0) & ~np.less(proof.kkt_violation, 1) | proof.has_no_margin
    rho = np.where(is_lost, 1.0, rho)
    primal = np.where(is_lost, proof.primal, proof.scale)
    dual = np.where(is_lost, proof.dual, proof.scale - proof.gap)
    proof, by = replace(proof, primal=plain(primal), dual=plain(dual)), plain(1 / rho)
    return plain(np.where(is_lost, math.inf, by)), DualSolution(
        found.c / across(rho),
        across(found.intercept / rho),
        proof.times(by).times(by),
        found.n_iter,
        None if found.w is None else found.w / across(rho),
    )


def tube_width(found: DualSolution) -> Values:
    """The epsilon that a solution of `nu_svr` has chosen."""
    return plain(np.maximum((found.b[..., 0] - found.b[..., 1]) / 2, 0.0))


def _points(like: Array) -> Array:
    return np.arange(like.shape[-1]) + np.zeros(like.shape, int)


def _two_for_each_point(z: Array, C: Values) -> tuple[Array, Array]:
    points, bound = _points(z), C * np.ones(z.shape)
    return np.concatenate([points, points], -1), np.concatenate([bound, -bound], -1)


def _either_side(half: Values) -> Array:
    return across(half) * np.array([1.0, -1.0])


def _dual(
    points: Array,
    t: Array,
    bound: Array,
    totals: Array | None = None,
    unit: Values = 1.0,
) -> DualProblem:
    """Each c lies between 0 and its bound. With two totals, the negative c are group 1."""
    totals = np.zeros((*t.shape[:-1], 1)) if totals is None else totals
    low, high = np.minimum(bound, 0.0), np.maximum(bound, 0.0)
    group = (bound < 0) * (totals.shape[-1] - 1)
    return DualProblem(points, 1.0 * t, low, high, group, totals, unit)


def _check_nu(nu: Values, largest: Values) -> None:
    if np.greater(nu, largest * (1 + 1e-12)).any():
        nu, largest = np.max(nu), np.min(largest)
        step = 10.0 ** (math.floor(math.log10(largest)) - 5)
        # Rounded down, so that it works.
        shown = math.floor(largest / step + 1e-7) * step
        raise ValueError(
            f"specified nu is infeasible: nu={nu:g}, but the largest feasible nu is "
            f"{shown:.6g}, twice the smaller class's share of the total weight"
        )
