"""Run a solver by name, and judge its answer by the certificate."""

import inspect
import pkgutil
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mlia_svm.core.certificate import Margins, stretch_factor
from mlia_svm.core.checks import positive_number, seeded
from mlia_svm.core.convergence import ConvergenceWarning, is_unscaled, shortfall_message
from mlia_svm.core.problem import Problem, check_problem
from mlia_svm.core.rounding import HARMLESS
from mlia_svm.core.solution import Solution
from mlia_svm.core.steps import Run, Step, Trace, drain

# Named, not imported: the solvers are built on core, and each loads on first use.
METHODS = {
    "simplified": "mlia_svm.smo.simplified:simplified_smo",
    "platt": "mlia_svm.smo.platt:platt_smo",
    "second_order": "mlia_svm.smo.second_order:second_order_smo",
    "incas": "mlia_svm.incas.solver:incas",
    "fast": "mlia_svm.fast.method:fast",
}


def solve(
    problem: Problem,
    method: str = "fast",
    tol: float = 1e-3,
    seed: int = 0,
    **options: Any,
) -> Solution:
    """Train until the relative duality gap and the largest KKT violation are at most `tol`.

    The same seed gives the same result. `options` go to the solver. If it stops short of `tol`,
    the solution's `converged` is False and a `ConvergenceWarning` gives the gap.
    """
    return _run(problem, method, tol, seed, options, record=None)


def trace(
    problem: Problem,
    method: str = "second_order",
    tol: float = 1e-3,
    seed: int = 0,
    **options: Any,
) -> Trace:
    """Do what `solve` does, and keep every step. The default method steps a pair at a time."""
    steps: list[Step] = []
    solution = _run(problem, method, tol, seed, options, record=steps)
    return Trace(tuple(steps), solution)


def _run(
    problem: Problem,
    method: str,
    tol: float,
    seed: int,
    options: dict[str, Any],
    record: list[Step] | None,
) -> Solution:
    check_problem(problem)
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"unknown method {method!r}; choose from {list(METHODS)}")
    tol = positive_number("tol", tol)
    rng = seeded(seed)
    for name in options:
        _check_option(method, name)
    run: Run = pkgutil.resolve_name(METHODS[method])(problem, tol, rng, **options)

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
    return certified_or_warned(solution, advice, stacklevel=4)


def certified_or_warned(
    solution: Solution, advice: Sequence[str], stacklevel: int
) -> Solution:
    if solution.converged:
        return solution
    if (stretched := _stretched(solution)).converged:
        return stretched
    message = shortfall_message(
        f"method {solution.method!r}",
        solution.tol,
        solution.certificate,
        is_unscaled(solution.problem.X, solution.problem.kernel),
        ["a smaller C", *advice],
        f" after {solution.n_steps:,} steps",
    )
    warnings.warn(message, ConvergenceWarning, stacklevel=stacklevel)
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


def _stretched(solution: Solution) -> Solution:
    """If rounding alone keeps it from `tol`, a model that is larger by a hair may meet it."""
    if solution.certificate.kkt_violation > HARMLESS:
        return solution
    by = stretch_factor(solution.alpha, solution.problem.C, Margins.of_model(solution))
    return replace(
        solution, alpha=by * solution.alpha, b=by * solution.b, _weights=None
    )
