"""Explorers of the faster solvers (chapters 9 to 11, and 15)."""

import warnings
from functools import lru_cache, partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mlia_svm.core import (
    RBF,
    ConvergenceWarning,
    Linear,
    Problem,
    Solution,
    Trace,
    solve,
    trace,
)
from mlia_svm.core.running import METHODS, limited
from mlia_svm.datasets import load_breast_cancer, load_penguins, make_blobs, standardise
from mlia_svm.incas import Stream
from mlia_svm.viz.explorer import Explorer, choice, log_slider, slider
from mlia_svm.viz.plane import draw_line, draw_model, draw_points, frame, mark
from mlia_svm.viz.runs import (
    GAP,
    Curve,
    draw_curves,
    draw_race,
    frame_shares,
    gap_curve,
)
from mlia_svm.viz.style import GREEN, figure, solver_style

MAX_STEPS = 10_000  # about a second, so that no setting hangs the kernel
RACE_STEPS = 1000  # fewer, where each setting runs three solvers


def explore_heuristics() -> Explorer:
    """Platt's SMO on the penguins, with each heuristic on or off."""
    birds = load_penguins()
    left, right = figure(2, height=4.2)
    frame_shares(left, "steps", 1e-8)
    frame_shares(right, "kernel_reads", 1e-8)

    @lru_cache(32)
    def posed(kernel: str, C: float) -> tuple[Problem, float]:
        chosen = RBF(0.5) if kernel == "RBF" else Linear()
        problem = Problem(birds.X, birds.y, C, chosen)
        return problem, _optimum(problem)

    @lru_cache(16)
    def platt(kernel: str, C: float, *off: str) -> Trace:
        return _run(posed(kernel, C)[0], "platt", seed=1, **dict.fromkeys(off, False))

    def draw(kernel: str, C: float, **switches: bool) -> str:
        off = [name for name, on in switches.items() if not on]
        runs = {
            "all heuristics": platt(kernel, C),
            "your choice": platt(kernel, C, *off),
        }
        _race(runs, posed(kernel, C)[1], steps=left, kernel_reads=right)
        return "\n".join(
            f"{name}:  {_summary(run)},  {run[-1].kernel_reads if run else 0:,} reads,  "
            f"{np.sum(run.solution.predict(birds.X) != birds.y)} misclassified"
            for name, run in runs.items()
        )

    names = "free_sweeps", "second_choice", "error_cache", "fallbacks"
    on_off = [("on", True), ("off", False)]
    return Explorer(
        left,
        draw,
        "The progress of Platt's SMO against steps and kernel reads, with chosen heuristics.",
        # With all of them on, the two curves would be one.
        **{
            name: choice(name.replace("_", " "), on_off, name != "second_choice")
            for name in names
        },
        kernel=choice("kernel", ["linear", "RBF"]),
        C=log_slider("C", 0.001, 1, 0.01),
    )


def explore_rules() -> Explorer:
    """Three rules of working set selection, racing on 100 standardised breast cancer samples."""
    data = load_breast_cancer()
    X, y = standardise(data.X)[:100], data.y[:100]
    left, right = figure(2, height=4.2)
    frame_shares(left, "steps", 1e-8)
    frame_shares(right, "kernel_evaluations", 1e-8)

    @lru_cache(8)
    def race(kernel: str, C: float) -> tuple[dict[str, Trace], float]:
        problem = Problem(X, y, C, RBF(1 / 30) if kernel == "RBF" else Linear())
        run = partial(_run, problem, steps=RACE_STEPS)
        runs = {
            "second order": run("second_order"),
            "maximal violating pair": run("second_order", rule="most_violating"),
            "Platt": run("platt"),
        }
        return runs, _optimum(problem, start=runs["second order"].solution)

    def draw(kernel: str, C: float) -> str:
        runs, optimum = race(kernel, C)
        _race(runs, optimum, steps=left, kernel_evaluations=right)
        return "\n".join(f"{name}: {_summary(run)}" for name, run in runs.items())

    return Explorer(
        left,
        draw,
        "Three rules of working set selection in a race, against steps and kernel evaluations.",
        kernel=choice("kernel", ["RBF", "linear"]),
        C=log_slider("C", 0.01, 100, 1),
    )


def explore_stream() -> Explorer:
    """Forty points arrive one by one, and any of them can be taken out again."""
    X, y = make_blobs(40, separation=2.5, seed=1)
    before, after = figure(2, height=4.6)
    for ax, title in (before, "before the change"), (after, "after it"):
        frame(ax, X, pad=0.1)
        ax.set_title(title)

    def picture(ax: Axes, stream: Stream, point: int) -> Solution | None:
        """Draw the stream, and return its solution if it has both classes."""
        solution = stream.solution() if len(set(stream.y)) == 2 else None
        if solution:
            draw_model(ax, solution)
        elif len(stream):
            draw_points(ax, stream.X, stream.y)
        mark(ax, X[[point - 1]], "the point", "D", 300, GREEN)
        return solution

    def draw(change: str, point: int, kernel: str) -> str:
        stream = Stream(C=1, kernel=RBF(0.5) if kernel == "RBF" else Linear())
        if present := point - 1 if change == "add" else len(y):
            stream.add(X[:present], y[:present])
        old = picture(before, stream, point)
        w, b = (old.w, old.b) if old and kernel == "linear" else (np.zeros(2), 0)
        draw_line(after, w, b, band=False, label="boundary before", linestyle=":")
        steps = stream.n_steps
        if change == "add":
            stream.add(X[[point - 1]], y[[point - 1]])
        else:
            stream.remove(point - 1)
        steps = stream.n_steps - steps
        new = picture(after, stream, point)
        if new is None:
            return "One class only: there is no boundary yet."
        scratch = solve(new.problem, "incas").n_steps
        return f"steps to {change} point {point}: {steps}\nsteps for a fit from scratch: {scratch}"

    return Explorer(
        before,
        draw,
        "The exact model before and after one point is added or removed.",
        change=choice("change", ["add", "remove"]),
        kernel=choice("kernel", ["linear", "RBF"]),
        point=slider("point", 1, len(y), 1, 22),
    )


def explore_solvers() -> Explorer:
    """Any two dual solvers on a choice of problems."""
    cancer, birds = load_breast_cancer(), load_penguins()
    problems: dict[str, tuple[Any, Any, Any]] = {
        "clouds, RBF": (*make_blobs(250, separation=3.5), RBF(0.5)),
        "clouds, narrow": (*make_blobs(400, separation=2.5), RBF(50)),
        "penguins, linear": (standardise(birds.X), birds.y, Linear()),
        "cancer, scaled": (standardise(cancer.X), cancer.y, Linear()),
        "cancer, raw": (cancer.X, cancer.y, Linear()),
    }
    left, right = figure(2, height=4.2)
    panels = {"steps": left, "kernel_evaluations": right}
    for work, ax in panels.items():
        frame_shares(ax, work, 3e-13)
        ax.set_ylabel(GAP)
    for method in METHODS:  # the legend is drawn once, so it names them all
        left.plot([], [], label=method, **solver_style(method))

    @lru_cache(32)
    def sampled(data: str, C: float, method: str) -> tuple[Curve, str]:
        X, y, kernel = problems[data]
        run = _run(Problem(X, y, C, kernel), method)
        return gap_curve(run, samples=20), (
            f"{method}:  {_summary(run)},  "
            f"{run.solution.kernel_evaluations:,} kernel evaluations,  "
            f"{len(run.solution.free)} free support vectors"
        )

    def draw(data: str, C: float, first: str, second: str) -> str:
        (A, about_A), (B, about_B) = sampled(data, C, first), sampled(data, C, second)
        for work, ax in panels.items():
            draw_curves(ax, {"_A": A, "_B": B}, work, shares=True)
        return f"solver A, {about_A}\nsolver B, {about_B}"

    return Explorer(
        left,
        draw,
        "The duality gaps of two chosen solvers, against their steps and kernel evaluations.",
        data=choice("data", list(problems)),
        first=choice("solver A", list(METHODS), "second_order"),
        second=choice("solver B", list(METHODS), "incas"),
        C=log_slider("C", 0.01, 100, 1),
    )


def _optimum(problem: Problem, **options: Any) -> float:
    return solve(problem, "incas", **options).certificate.dual


def _race(runs: dict[str, Trace], optimum: float, **panels: Axes) -> None:
    """Draw the runs on each panel, against the kind of work that it is named for."""
    for work, ax in panels.items():
        draw_race(ax, runs, optimum, work, shares=True)


def _run(
    problem: Problem, method: str, steps: int = MAX_STEPS, **options: Any
) -> Trace:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the readout says it
        if method != "fast":
            options |= limited(method, steps, tries_per_step=5)
        return trace(problem, method, **options)


def _summary(run: Trace) -> str:
    gap = run.solution.certificate.relative_gap
    short = "" if run.solution.converged else f" (NOT converged, gap {100 * gap:.3g}%)"
    return f"{sum(getattr(step, 'pair_steps', 1) for step in run):,} steps{short}"
