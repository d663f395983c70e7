"""An independent answer to the dual, and small awkward problems to ask it about."""

import clarabel
import numpy as np
from hypothesis import reject
from hypothesis import strategies as st
from scipy import sparse

from mlia_svm import RBF, Linear, Polynomial, Problem, Sigmoid
from mlia_svm.core.formulations import (
    c_svc,
    epsilon_svr,
    largest_nu,
    nu_svc,
    nu_svr,
    one_class,
)

VALID_KERNELS = [Linear(), RBF(0.5), Polynomial(2, gamma=0.25)]
ALL_KERNELS = [*VALID_KERNELS, Sigmoid(0.5, -1)]


STALLED = "AlmostSolved", "InsufficientProgress", "MaxIterations"


def _minimum(P, q, A, limits, equalities, may_stall=False):
    """Of x'Px / 2 + q'x, by Clarabel, an interior-point QP solver."""
    options = clarabel.DefaultSettings()
    options.verbose = False
    options.tol_gap_abs = options.tol_gap_rel = options.tol_feas = 1e-10
    cones = [clarabel.ZeroConeT(equalities)] * bool(equalities)
    cones += [clarabel.NonnegativeConeT(len(limits) - equalities)]
    P, A = sparse.triu(P, format="csc"), sparse.csc_matrix(A)
    result = clarabel.DefaultSolver(P, q, A, limits, cones, options).solve()
    if may_stall and str(result.status) in STALLED:
        reject()  # it fell short of 1e-10 on this example, and so is no judge of it
    assert result.status == clarabel.SolverStatus.Solved, result.status
    return result.obj_val, np.array(result.x)


def optimal_value(K, dual):
    """The greatest t'c - c'Kc / 2 of a DualProblem. K is over all the rows of X."""
    n, groups = len(dual), np.arange(len(dual.totals))
    A = np.vstack([dual.group == groups[:, None], -np.eye(n), np.eye(n)])
    limits = np.r_[dual.totals, -dual.low, dual.high]
    P = K[np.ix_(dual.points, dual.points)]
    # A point's two variables make P singular, and Clarabel 0.9 stalls on some such problems.
    return -_minimum(P, -dual.t, A, limits, len(groups), may_stall=True)[0]


def optimal_dual(problem):
    """The same for a classification, posed in alpha and with no code of ours."""
    n, y = problem.n, problem.y
    A = np.vstack([y, -np.eye(n), np.eye(n)])
    limits = np.r_[0, np.zeros(n), np.full(n, problem.C)]
    return -_minimum(np.outer(y, y) * problem.gram(), -np.ones(n), A, limits, 1)[0]


def feasible_alpha(problem, seed):
    """Random multipliers in the box, with the heavier class scaled down to match."""
    alpha = np.random.default_rng(seed).uniform(0, problem.C, problem.n)
    totals = {label: alpha[problem.y == label].sum() for label in (-1, 1)}
    return alpha * [min(totals.values()) / totals[label] for label in problem.y]


@st.composite
def grid_problems(draw, kernels=VALID_KERNELS, Cs=(0.001, 0.1, 1 / 3, 1, 30)):
    """Up to 10 points on a 5 x 5 grid, so ties, duplicates and double labels are common."""
    point = st.tuples(st.integers(-2, 2), st.integers(-2, 2))
    X = draw(st.lists(point, min_size=2, max_size=8))
    X += draw(st.lists(st.sampled_from(X), max_size=2))
    rest = draw(
        st.lists(st.sampled_from([-1, 1]), min_size=len(X) - 2, max_size=len(X) - 2)
    )
    y = draw(st.permutations([-1, 1, *rest]))
    return Problem(X, y, draw(st.sampled_from(Cs)), draw(st.sampled_from(kernels)))


MACHINES = "c_svc", "epsilon_svr", "one_class", "nu_svc", "nu_svr"


@st.composite
def grid_duals(draw, machines=MACHINES, kernels=VALID_KERNELS):
    """X, a kernel and a DualProblem on them, with weights, and with ties among the targets."""
    problem = draw(grid_problems(kernels))
    y, C = problem.y, problem.C

    def for_each_point(values):
        each = st.lists(st.sampled_from(values), min_size=len(y), max_size=len(y))
        return np.array(draw(each))

    s, z = for_each_point([1.0, 1, 2, 0.3]), for_each_point([-1, 0, 0.7, 0.9, 3])
    nu, epsilon = (
        draw(st.sampled_from([0.01, 0.3, 0.5, 1])),
        draw(st.sampled_from([0, 0.1, 1])),
    )
    dual = {
        "c_svc": lambda: c_svc(y, C, s),
        "epsilon_svr": lambda: epsilon_svr(z, C, epsilon, s),
        "one_class": lambda: one_class(s, nu),
        "nu_svc": lambda: nu_svc(y, nu * largest_nu(y, s), s),
        "nu_svr": lambda: nu_svr(z, C, nu, s),
    }[draw(st.sampled_from(machines))]()
    return problem.X, problem.kernel, dual


def optimal_objective(X, y, lam, fit_bias=True, weights=None):
    """The least F, by Clarabel on the primal, whose unknowns are w, b and the slacks."""
    (n, d), X = X.shape, X - fit_bias * X.mean(axis=0)
    shares = np.ones(n) / n if weights is None else weights / np.sum(weights)
    slacks = -sparse.eye(n)
    constraints = sparse.bmat(
        [[-y[:, None] * np.c_[X, np.full(n, fit_bias)], slacks], [None, slacks]], "csc"
    )
    value, x = _minimum(
        sparse.diags(np.r_[np.full(d, lam), np.zeros(n + 1)]),
        np.r_[np.zeros(d + 1), shares],
        constraints,
        np.r_[-np.ones(n), np.zeros(n)],
        equalities=0,
    )
    return value, x[:d]
