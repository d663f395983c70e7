"""The tuned solvers. The rest of the package uses them through these names.

For a reader of LIBSVM's svm.cpp:

    Kernel, Cache, QMatrix           kernel/: Gram, RowCache, KernelMatrix
    Solver::Solve                    smo/run.py: run_smo
    select_working_set               smo/selection.py, and within a set smo/inner_loop.py
    svm_train's loop over pairs      smo/batch.py: solve_stack, on a Table of smo/tables.py
    do_shrinking, reconstruct_...    smo/state.py: shrink, unshrink, reconstruct_gradient
    Solver_NU                        the same code, on a problem with two groups
    solve_c_svc, solve_nu_svr, ...   core/formulations.py
    calculate_rho                    core/qp.py: final_bias
    alpha, G, Gmax, Gmax2, rho       c = y alpha, b_i = -y G, m = Gmax, M = -Gmax2, b = -rho
"""

from mlia_svm.fast.compiled.rows import is_tidy, to_csr, to_dense
from mlia_svm.fast.kernel.frame import Frame
from mlia_svm.fast.kernel.matrix import KernelMatrix
from mlia_svm.fast.kernel.named import is_named
from mlia_svm.fast.kernel.scoring import KernelScorer
from mlia_svm.fast.linear.batch import Survey
from mlia_svm.fast.linear.data import LinearData
from mlia_svm.fast.linear.methods import LinearOptions
from mlia_svm.fast.linear.pegasos import Pegasos
from mlia_svm.fast.linear.solver import solve_each, solve_linear
from mlia_svm.fast.linear.stopping import fit_pegasos
from mlia_svm.fast.options import Options
from mlia_svm.fast.pairwise import add_votes, couple
from mlia_svm.fast.smo.batch import solve_stack
from mlia_svm.fast.smo.tables import NoTable, Table, Tables
from mlia_svm.fast.solver import solve_dual
from mlia_svm.fast.warm_start import Multipliers, start_near

__all__ = [
    "Frame",
    "KernelMatrix",
    "KernelScorer",
    "LinearData",
    "LinearOptions",
    "Multipliers",
    "NoTable",
    "Options",
    "Pegasos",
    "Survey",
    "Table",
    "Tables",
    "add_votes",
    "couple",
    "fit_pegasos",
    "is_named",
    "is_tidy",
    "solve_dual",
    "solve_each",
    "solve_linear",
    "solve_stack",
    "start_near",
    "to_csr",
    "to_dense",
]
