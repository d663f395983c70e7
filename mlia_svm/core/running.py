"""Run a solver by name, and judge its answer by the certificate."""

import inspect
import pkgutil
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlia_svm.core.certificate import certified
from mlia_svm.core.checks import Array, positive_number, seeded
from mlia_svm.core.convergence import is_unscaled, warn_unconverged
from mlia_svm.core.kernels import Kernel, Linear, Precomputed
from mlia_svm.core.model import as_bias
from mlia_svm.core.problem import GeneralProblem, as_classification, check_problem
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.core.rounding import HARMLESS
from mlia_svm.core.solution import Solution
from mlia_svm.core.steps import Run, Step, Trace, drain
from mlia_svm.core.verification import bias_and_scores

# Named, not imported: the solvers are built on core, and each loads on first use.
METHODS = {
    "simplified": "mlia_svm.smo.simplified:simplified_smo",
    "platt": "mlia_svm.smo.platt:platt_smo",
    "second_order": "mlia_svm.smo.second_order:second_order_smo",
    "incas": "mlia_svm.incas.solver:incas",
    "fast": "mlia_svm.fast.method:fast",
}
CLASSIFIERS = "simplified", "platt"  # they take only classification, with one C


def solve(
    problem: GeneralProblem,
    method: str = "fast",
    tol: float = 1e-3,
    seed: int = 0,
    **options: Any,
) -> Solution:
    """Train until the relative duality gap and the largest KKT violation are at most `tol`.

    The same seed gives the same result. `options` go to the solver. If it stops short of `tol`,
    the solution's `converged` is False and a `ConvergenceWarning` gives the gap.
    """
    return warned_if_short(*_run(problem, method, tol, seed, options))


def trace(
    problem: GeneralProblem,
    method: str = "second_order",
    tol: float = 1e-3,
    seed: int = 0,
    **options: Any,
) -> Trace:
    """Do what `solve` does, and keep every step. The default method steps a pair at a time."""
    steps: list[Step] = []
    solution = warned_if_short(*_run(problem, method, tol, seed, options, steps))
    return Trace(tuple(steps), solution)


def solve_dual_by(
    method: str,
    X: Array,
    kernel: Kernel | Precomputed,
    dual: DualProblem,
    tol: float,
    seed: int,
    *,
    max_steps: int | None = None,
    cache_mb: float = 200,
    shrinking: bool = True,
    start: Array | None = None,
) -> DualSolution:
    """`solve` for an estimator: the dual may use only some rows of X, and it never warns.

    `start` is a signed c to begin near. A method ignores the options that it does not have.
    """
    rows = dual.rows
    if len(rows) < len(X):
        X = X[np.ix_(rows, rows)] if isinstance(kernel, Precomputed) else X[rows]
    problem = GeneralProblem(X, dual.on_its_own_rows(), kernel)
    offered: dict[str, Any] = {"cache_mb": cache_mb, "shrinking": shrinking}
    if start is not None:
        offered["start"] = np.abs(dual.feasible(start))
    options = {name: offered[name] for name in _options_of(method) if name in offered}
    found, _ = _run(problem, method, tol, seed, options | limited(method, max_steps))
    w = found.w if isinstance(kernel, Linear) else None
    return DualSolution(found.c, found.biases, found.certificate, found.n_steps, w)


def limited(method: str, steps: int | None, tries_per_step: int = 1) -> dict[str, Any]:
    """The option that cuts a run off. Simplified SMO counts tries, as few of them are steps."""
    if method == "simplified":
        return {"max_tries": steps and steps * tries_per_step}
    return {"max_steps": steps}


def _run(
    problem: GeneralProblem,
    method: str,
    tol: float,
    seed: int,
    options: dict[str, Any],
    record: list[Step] | None = None,
) -> tuple[Solution, Sequence[str]]:
    """The solution, and what to try if it falls short."""
    check_problem(problem, GeneralProblem)
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"unknown method {method!r}; choose from {list(METHODS)}")
    tol = positive_number("tol", tol)
    rng = seeded(seed)
    for name in options:
        _check_option(method, name)
    posed = (
        as_classification(problem, repr(method)) if method in CLASSIFIERS else problem
    )
    run: Run = pkgutil.resolve_name(METHODS[method])(posed, tol, rng, **options)

    n_steps = 0

    def count(step: Step) -> None:
        nonlocal n_steps
        n_steps += 1
        if record is not None:
            record.append(step)

    alpha, b, kernel_evaluations, advice, w = drain(run, count)
    solution = Solution(
        problem, alpha, b, method, tol, n_steps, kernel_evaluations, _weights=w
    )
    return finished(solution), advice


def finished(solution: Solution) -> Solution:
    """With b clear of rounding, or stretched if rounding alone keeps it from `tol`."""
    problem, has_sums = solution.problem, solution.problem.dual.totals.any()
    if not has_sums and (
        solution.converged or solution.certificate.kkt_violation > HARMLESS
    ):
        return solution
    posed = solution.expanded or solution
    w = posed.w if isinstance(posed.problem.kernel, Linear) else None
    found = certified(
        problem.dual, solution.c, *bias_and_scores(posed), solution.tol, w
    )
    moved = replace(solution, alpha=np.abs(found.c), _weights=found.w)
    # The scores may be the polynomial expansion's, whose b differs by what alpha decides.
    shift = (moved.expanded or moved).biases - moved.biases
    moved = replace(moved, b=as_bias(found.b - shift))
    return moved if has_sums or moved.converged else solution


def warned_if_short(solution: Solution, advice: Sequence[str]) -> Solution:
    if not solution.converged:
        problem = solution.problem
        warn_unconverged(
            f"method {solution.method!r}",
            solution.tol,
            solution.certificate,
            is_unscaled(problem.X, problem.kernel),
            ["a larger nu" if problem.dual.is_homogeneous else "a smaller C", *advice],
            f" after {solution.n_steps:,} steps",
        )
    return solution


def _options_of(method: str) -> list[str]:
    return list(inspect.signature(pkgutil.resolve_name(METHODS[method])).parameters)[3:]


def _check_option(method: str, name: str) -> None:
    if name not in (known := _options_of(method)):
        owners = [repr(other) for other in METHODS if name in _options_of(other)]
        hint = f". For {name}, pass method={' or '.join(owners)}" if owners else ""
        raise ValueError(
            f"method {method!r} has no option {name!r}; it has {known}{hint}"
        )
