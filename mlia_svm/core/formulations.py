"""Five machines, as five ways to fill in one `DualProblem` (Chang and Lin 2011).

y holds labels of -1 and +1, z real targets, and s a positive weight for each point.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from mlia_svm.core.checks import Array, Values
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.core.units import depth, margin, spread


def c_svc(y: Array, C: float, s: Values = 1.0) -> DualProblem:
    """Classification. Each score should reach its label."""
    return _dual(np.arange(len(y)), t=y, bound=y * C * s, totals=[0])


def epsilon_svr(z: Array, C: float, epsilon: float, s: Values = 1.0) -> DualProblem:
    """Regression. One variable of each point pulls its score up, and one down."""
    points, bound = _two_for_each_point(C * s * np.ones(len(z)))
    t = np.r_[z - epsilon, z + epsilon]
    return _dual(points, t, bound, totals=[0], unit=spread(z))


def one_class(s: Array, nu: float, K_ii: float = 1.0) -> DualProblem:
    """Novelty detection. K_ii is a typical kernel value, by which `tol` knows 0."""
    points, unit = np.arange(len(s)), partial(depth, K_ii)
    return _dual(points, t=0 * s, bound=s, totals=[nu * s.sum()], unit=unit)


def nu_svc(y: Array, nu: float, s: Values = 1.0) -> DualProblem:
    """Classification with a margin of its own choosing. Each class is a group."""
    bound = y * s
    _check_nu(nu, largest_nu(y, s))
    half = nu * np.abs(bound).sum() / 2
    return _dual(np.arange(len(y)), 0 * y, bound, totals=[half, -half], unit=margin)


def nu_svr(z: Array, C: float, nu: float, s: Values = 1.0) -> DualProblem:
    """Regression with a tube of its own choosing. Each side of the tube is a group."""
    points, bound = _two_for_each_point(C * s * np.ones(len(z)))
    half = nu * np.abs(bound).sum() / 4
    return _dual(points, z[points], bound, totals=[half, -half], unit=spread(z))


def largest_nu(y: Array, s: Values = 1.0) -> float:
    """Each class must supply nu / 2 of the total weight."""
    weights = s * np.ones(len(y))
    return float(2 * min(weights[y > 0].sum(), weights[y < 0].sum()) / weights.sum())


def as_c_svc(found: DualSolution) -> tuple[float, DualSolution]:
    """Divided by its margin rho, a solution of `nu_svc` solves `c_svc` with C = 1 / rho.

    It returns that C and that solution. With no margin, C is inf and nothing is divided.
    Only an indefinite kernel has a KKT point with rho below 0. LIBSVM divides by that too.
    """
    rho, proof = float(found.b[1] - found.b[0]) / 2, found.certificate
    if rho <= 0 and not proof.kkt_violation < 1 or proof.has_no_margin:
        return math.inf, found._replace(b=np.array([found.intercept]))
    proof = replace(proof, primal=proof.scale, dual=proof.scale - proof.gap)
    return 1 / rho, DualSolution(
        found.c / rho,
        np.array([found.intercept / rho]),
        proof.times(1 / rho).times(1 / rho),
        found.n_iter,
        None if found.w is None else found.w / rho,
    )


def tube_width(found: DualSolution) -> float:
    """The epsilon that a solution of `nu_svr` has chosen."""
    return max(float(found.b[0] - found.b[1]) / 2, 0.0)


def _two_for_each_point(bound: Array) -> tuple[Array, Array]:
    return np.tile(np.arange(len(bound)), 2), np.r_[bound, -bound]


def _dual(
    points: Array, t: Array, bound: Array, totals: list[float], unit: Values = 1.0
) -> DualProblem:
    """Each c lies between 0 and its bound. With two totals, the negative c are group 1."""
    low, high = np.minimum(bound, 0.0), np.maximum(bound, 0.0)
    group = (bound < 0) * (len(totals) - 1)
    return DualProblem(points, 1.0 * t, low, high, group, np.array(totals, float), unit)


def _check_nu(nu: float, largest: float) -> None:
    if nu > largest * (1 + 1e-12):
        step = 10.0 ** (math.floor(math.log10(largest)) - 5)
        # Rounded down, so that it works.
        shown = math.floor(largest / step + 1e-7) * step
        raise ValueError(
            f"specified nu is infeasible: nu={nu:g}, but the largest feasible nu is "
            f"{shown:.6g}, twice the smaller class's share of the total weight"
        )
