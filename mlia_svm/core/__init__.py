"""What all solvers share: the problem, its formulas, the certificate and the step records."""

from mlia_svm.core.certificate import Certificate
from mlia_svm.core.convergence import ConvergenceWarning
from mlia_svm.core.dual import (
    dual_objective,
    gap_shares,
    kkt_violation,
    scores,
    squared_norm,
    weight_vector,
)
from mlia_svm.core.kernel_cache import KernelCache
from mlia_svm.core.kernels import RBF, Kernel, Linear, Polynomial, Precomputed, Sigmoid
from mlia_svm.core.model import Model
from mlia_svm.core.posing import c_svc, epsilon_svr, nu_svc, nu_svr, one_class
from mlia_svm.core.primal import (
    geometric_margin,
    hinge,
    margin_width,
    margins,
    primal_objective,
)
from mlia_svm.core.problem import GeneralProblem, Problem
from mlia_svm.core.qp import DualProblem
from mlia_svm.core.running import solve, trace
from mlia_svm.core.solution import Solution
from mlia_svm.core.steps import PairStep, SetStep, Trace, WorkingSetStep
from mlia_svm.core.verification import certify

__all__ = [
    "RBF",
    "WorkingSetStep",
    "Certificate",
    "ConvergenceWarning",
    "DualProblem",
    "GeneralProblem",
    "Kernel",
    "KernelCache",
    "Linear",
    "Model",
    "PairStep",
    "Polynomial",
    "Precomputed",
    "Problem",
    "SetStep",
    "Sigmoid",
    "Solution",
    "Trace",
    "c_svc",
    "certify",
    "epsilon_svr",
    "nu_svc",
    "nu_svr",
    "one_class",
    "geometric_margin",
    "dual_objective",
    "gap_shares",
    "hinge",
    "kkt_violation",
    "margins",
    "primal_objective",
    "scores",
    "solve",
    "squared_norm",
    "margin_width",
    "trace",
    "weight_vector",
]
