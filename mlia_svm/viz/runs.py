"""Figures that compare the runs of solvers (chapters 9 to 15)."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.transforms import Bbox

from mlia_svm.core import Trace
from mlia_svm.core.checks import Array
from mlia_svm.core.verification import certify_scores
from mlia_svm.smo.second_order import REASONS
from mlia_svm.viz.style import GREEN, PURPLE, solver_style

SMALLEST = 1e-12  # zero has no place on a logarithmic axis
END: dict[str, Any] = {"marker": "o", "markevery": [-1], "markersize": 5}
TOTAL: dict[str, Any] = {
    "size": 9,
    "weight": "bold",
    "zorder": 6,
    "in_layout": False,
}
GAP = "relative duality gap"
WORK = {
    "steps": "steps",
    "kernel_evaluations": "kernel evaluations",
    "kernel_reads": "kernel reads",
}


class Curve(NamedTuple):
    """How far a run is from the optimum, and each kind of work done by then."""

    solver: str
    done: Mapping[str, Array]
    heights: Array


def draw_sweeps(ax: Axes, run: Trace) -> None:
    """The row of point 1 at each step of Platt's SMO, by the kind of sweep."""
    for kind, colour, marker in ("full sweep", PURPLE, "s"), ("free sweep", GREEN, "."):
        steps = [
            (k, step.rows[0]) for k, step in enumerate(run, 1) if kind in step.reason
        ]
        across, up = np.reshape(steps, (-1, 2)).T
        ax.scatter(across, up, 9, colour, marker=marker, linewidths=0, label=kind)
    ax.set(xlabel="step", ylabel="row of point 1")


def frame_race(
    ax: Axes,
    work: str,
    limits: tuple[float, float] | None = None,
    lowest: float = 1e-8,
) -> None:
    """Axes for `draw_race` and `draw_gaps`: the work across, and a log axis down to `lowest`.

    `work` is "steps", "kernel_evaluations" or "kernel_reads". Its axis is linear, so that a run
    twice as long looks it, and linear convergence is a straight line. Leave `limits` out, and it
    fits the runs. Give them to zoom in: a run that leaves the panel is labelled with an arrow.
    A curve that falls below `lowest` runs along the bottom.

        frame_race(ax, "steps", lowest=1e-7)
        draw_race(ax, {"Platt": trace(problem, "platt"), ...}, optimum, "steps")
    """
    ax.set(xlabel=WORK[work])
    ax.set(yscale="log", ylim=(lowest, 2), ylabel="relative suboptimality of D")
    if limits:
        ax.set_xlim(limits)
    ax.locator_params("x", nbins=4, integer=True)
    ax.xaxis.set_major_formatter("{x:,.0f}")


def frame_shares(ax: Axes, work: str, lowest: float) -> None:
    """For an explorer, whose axes cannot follow its runs. Draw on it with `shares=True`."""
    frame_race(ax, work, (0, 104), lowest)
    ax.set(xlabel=f"{WORK[work]}, % of the largest total", xticks=range(0, 101, 25))


def draw_race(
    ax: Axes, runs: Mapping[str, Trace], optimum: float, work: str, shares: bool = False
) -> None:
    """1 - D / optimum against the work of each run. A dot marks its end, with its total.

    The keys of `runs` go in the legend. Each run gets the `solver_style` of the solver that made
    it, and a second run of the same solver is darker, and dotted. Call `frame_race` first.
    """
    curves = {
        name: Curve(
            solver_of(run), _work_done(run), 1 - run.dual_values()[1:] / optimum
        )
        for name, run in runs.items()
    }
    draw_curves(ax, curves, work, shares)


def draw_gaps(
    ax: Axes, runs: Mapping[str, Trace], work: str, samples: int = 40
) -> None:
    """Like `draw_race`, with the relative duality gap that each run would have had if stopped."""
    draw_curves(ax, {name: gap_curve(run, samples) for name, run in runs.items()}, work)
    ax.set_ylabel(GAP)


def solver_of(run: Trace) -> str:
    """Its name for `solver_style`."""
    first_order = len(run) and run[0].reason == REASONS["most_violating"]
    return "most_violating" if first_order else run.solution.method


def _work_done(run: Trace) -> dict[str, Array]:
    """Each kind of work that the run's records count, after each of them."""
    done = {
        work: np.array([getattr(step, work) for step in run])
        for work in WORK
        if all(hasattr(step, work) for step in run[:1])
    }
    return done | {"steps": np.cumsum([getattr(step, "pair_steps", 1) for step in run])}


def gap_curve(run: Trace, samples: int) -> Curve:
    """The gap at up to `samples` steps of a run. They are denser early, where it falls fastest."""
    spaced = 1 + (len(run) - 1) * np.linspace(0, 1, samples) ** 2
    counts = np.unique(spaced.round().astype(int))
    gaps = [*_gaps_after(run, counts[:-1]), run.solution.certificate.relative_gap]
    done = {work: totals[counts - 1] for work, totals in _work_done(run).items()}
    return Curve(solver_of(run), done, np.array(gaps))


def _gaps_after(run: Trace, counts: Array) -> list[float]:
    """The gap of `stopped_after` each count, from one replay and one pass over the kernel."""
    problem = run.solution.problem
    dual, alpha, cs = problem.dual, problem.start.copy(), []
    for start, end in pairwise([0, *counts]):
        for step in run[start:end]:
            step.apply(alpha)
        cs.append(alpha * dual.y)
    c = np.reshape(cs, (len(counts), len(dual)))
    used, outputs = np.flatnonzero(c.any(axis=0)), np.zeros((len(c), problem.n))
    if len(used):
        for rows, K in problem.kernel_blocks(problem.X, dual.points[used]):
            outputs[:, rows] = c[:, used] @ K.T
    return [
        certify_scores(dual, each, values[dual.points]).certificate.relative_gap
        for each, values in zip(c, outputs, strict=True)
    ]


def draw_curves(
    ax: Axes, curves: Mapping[str, Curve], work: str, shares: bool = False
) -> None:
    """With `shares`, the work is drawn as a percentage of the largest total."""
    curves = {name: curve for name, curve in curves.items() if len(curve.heights)}
    longest = max((curve.done[work][-1] for curve in curves.values()), default=0) or 1
    lowest = max(SMALLEST, 1.5 * ax.get_ylim()[0])
    solvers, ends = list[str](), []
    for name, (solver, done, heights) in curves.items():
        style = solver_style(solver)
        if repeats := solvers.count(solver):
            darker = tuple(0.5**repeats * part for part in to_rgb(style["color"]))
            style = {"color": darker, "linestyle": (0, (1, repeats))}
        solvers.append(solver)
        across = done[work] * (100 / longest if shares else 1)
        up = np.maximum(heights, lowest)
        ax.plot(across, up, label=name, **style, **END)
        ends.append((across, up, f"{done[work][-1]:,}", style["color"]))
    if ax.get_autoscalex_on():
        ax.set_xlim(0, 1.04 * longest)
    _label_ends(ax, ends)


def _label_ends(ax: Axes, ends: list[tuple[Array, Array, str, str]]) -> None:
    """Each total beside the last visible point of its curve, and clear of the other totals."""
    right, taken = ax.get_xlim()[1], list[Bbox]()
    for across, up, total, colour in ends:
        end = min(across[-1], right), np.interp(right, across, up)
        text = total if across[-1] <= right else f"{total} →"
        x, y = (ax.transScale + ax.transLimits).transform(end)
        # In shares of a panel, as its size is not settled yet.
        width, height = 0.026 * len(text), 0.065
        left = x + 0.02 if x + 0.02 + width < 1 else x - 0.025 - width
        box = Bbox.from_bounds(left, np.clip(y - height, 0, 1), width, height)
        while box.count_overlaps(taken):
            box = box.translated(0, height / 2)
        taken.append(box)
        side, align = (box.x0, "left") if left > x else (box.x1, "right")
        place: dict[str, Any] = {"ha": align, "va": "center", "transform": ax.transAxes}
        ax.text(side, box.y0 + height / 2, text, color=colour, **place, **TOTAL)


def draw_samples(ax: Axes, samples: Mapping[Any, Sequence[float]]) -> None:
    """A column of dots for each named list of measurements."""
    for place, values in enumerate(samples.values()):
        spread = 0.3 * (np.arange(len(values)) + 0.5) / len(values) - 0.15
        ax.scatter(place + spread, values, 16, "black", label="one run")
    ax.set_xticks(range(len(samples)), list(map(str, samples)))
    ax.set_xlim(-0.5, len(samples) - 0.5)
