"""Figures of one SMO step: the parabola, the box, and the bounds on b."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from mlia_svm import smo
from mlia_svm.core import dual_objective
from mlia_svm.core.checks import Array
from mlia_svm.datasets import Example
from mlia_svm.viz.style import BLUE, GREEN, GREY, INK, ORANGE, PALE, PURPLE

START: dict[str, Any] = {"label": "start", "marker": "o", "color": INK, "markersize": 6}
UNCLIPPED: dict[str, Any] = {
    "label": "unconstrained maximum",
    "marker": "x",
    "color": PURPLE,
    "markersize": 9,
    "mew": 2,
}
END: dict[str, Any] = {
    "label": "after the step",
    "marker": "D",
    "color": ORANGE,
    "markersize": 7,
}
ALLOWED: dict[str, Any] = {"color": GREEN, "linestyle": "-", "linewidth": 3.5}
BEYOND: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1.1}
FEASIBLE_B = "m(α) ≤ b ≤ M(α)"


def dot(ax: Axes, across: float, up: float, style: dict[str, Any]) -> None:
    ax.plot([float(across)], [float(up)], linestyle="none", zorder=5, **style)


def draw_dual_slice(ax: Axes, example: Example, i: int, j: int) -> None:
    """The dual over two multipliers of opposite label, with all the others at zero."""
    problem, pair = example.problem, [i, j]
    K, y = problem.gram()[np.ix_(pair, pair)], problem.y[pair]
    frame_box(ax, problem.C, -0.1, 1.1)
    ax.set(
        xlabel=rf"$\alpha_{example.names[j]}$", ylabel=rf"$\alpha_{example.names[i]}$"
    )
    side = np.linspace(0, problem.C, 60)
    dual = [
        [dual_objective(K, y, np.array([up, across])) for across in side] for up in side
    ]
    contours = ax.contour(
        side, side, dual, 8, colors=GREY, linewidths=0.8, linestyles="-"
    )
    ax.clabel(
        contours,
        fontsize=8,
        manual=np.outer([0.05, 0.25, 0.45, 0.65, 0.85], [0, problem.C])
        + [0.2 * problem.C, 0],
    )
    ax.plot([], [], color=GREY, linestyle="-", linewidth=0.8, label="level curve of D")
    ax.plot(side, side, label="equality constraint", **ALLOWED)
    eta = smo.curvature(K[0, 0], K[0, 1], K[1, 1])
    unclipped = smo.unclipped_alpha2(0, y[1], -y[0], -y[1], eta)
    dot(ax, 0, 0, START)
    dot(ax, unclipped, unclipped, UNCLIPPED)


def draw_parabola(
    ax: Axes,
    alpha2: float,
    y2: int,
    E1: float,
    E2: float,
    eta: float,
    bounds: tuple[float, float] | None = None,
) -> None:
    """The gain against the new alpha2 over the axes' width. With `bounds`, also the step's end."""

    def rise(new: Any) -> Any:
        return smo.gain(new - float(alpha2), int(y2), float(E1), float(E2), float(eta))

    new = np.linspace(*ax.get_xlim(), 200)
    ax.set(xlabel=r"new $\alpha_2$", ylabel="gain in D")
    ax.locator_params("x", nbins=6)
    ax.axhline(0, color=PALE, linestyle="-", linewidth=1, zorder=0)
    dot(ax, alpha2, 0, START)
    if eta > 0:
        unclipped = smo.unclipped_alpha2(alpha2, y2, E1, E2, eta)
        dot(ax, unclipped, rise(float(unclipped)), UNCLIPPED)
    if bounds is None:
        ax.plot(new, rise(new), color=GREEN, linestyle="-", gid="gain")
        return
    ax.plot(new, rise(new), label="outside the box", gid="gain", **BEYOND)
    inside = np.linspace(float(bounds[0]), float(bounds[1]), 100)
    ax.plot(inside, rise(inside), label="from L to H", **ALLOWED)
    end = (
        smo.clip(unclipped, *bounds)
        if eta > 0
        else smo.best_end(alpha2, y2, E1, E2, eta, *bounds)
    )
    dot(ax, end, rise(float(end)), END)


def draw_box(ax: Axes, C1: float, C2: float) -> None:
    ax.add_patch(
        Rectangle((0, 0), C2, C1, facecolor="#f6f6f6", edgecolor=GREY, zorder=0)
    )


def frame_box(ax: Axes, C: float, low: float = -0.3, high: float = 1.3) -> None:
    """The square [0, C]^2, with alpha2 across and alpha1 up. Limits are in units of C."""
    side = float(C)
    draw_box(ax, side, side)
    ax.set(
        xlim=(low * side, high * side), ylim=(low * side, high * side), aspect="equal"
    )
    ax.set(xlabel=r"$\alpha_2$", ylabel=r"$\alpha_1$")


def draw_segment(
    ax: Axes,
    alpha1: float,
    alpha2: float,
    y1: int,
    y2: int,
    C: float,
    unclipped: float | None = None,
    C2: float | None = None,
) -> None:
    """The constraint line, its part from L to H and, given the `unclipped` value, the step.

    C2 is the bound of alpha2, where it is not C.
    """

    def on_line(new: float) -> tuple[float, float]:
        return float(new), float(smo.recover_alpha1(alpha1, alpha2, new, y1, y2))

    L, H = smo.weighted_bounds(alpha1, alpha2, y1, y2, C, C2 or C)
    ax.plot(
        *np.transpose([on_line(x) for x in ax.get_xlim()]),
        label="outside the box",
        **BEYOND,
    )
    ax.plot(*np.transpose([on_line(L), on_line(H)]), label="from L to H", **ALLOWED)
    bottom = ax.get_ylim()[0]
    for name, end, side in ("L", L, -1), ("H", H, 1):
        ax.plot(
            [float(end)] * 2,
            [bottom, on_line(end)[1]],
            color=GREEN,
            linestyle=":",
            linewidth=1,
        )
        offset: dict[str, Any] = {
            "xytext": (7 * side, 3),
            "textcoords": "offset points",
        }
        ax.annotate(
            name,
            (float(end), bottom),
            ha="center",
            color=GREEN,
            weight="bold",
            **offset,
        )
    dot(ax, alpha2, alpha1, START)
    if unclipped is not None:
        dot(ax, *on_line(unclipped), UNCLIPPED)
        dot(ax, *on_line(smo.clip(unclipped, L, H)), END)


def frame_bias_bounds(ax: Axes, names: str, low: float, high: float) -> None:
    """One row for each named point, over a range of b."""
    ax.set(xlim=(low, high), ylim=(len(names) - 0.4, -0.6), xlabel="b", ylabel="point")
    ax.locator_params("x", nbins=6)
    ax.set_yticks(range(len(names)), list(names), style="italic")


def draw_bias_bounds(ax: Axes, b_i: Array, y: Array, alpha: Array, C: float) -> None:
    """The bound that each point puts on b, and the band between m(α) and M(α)."""
    gradients, rows = np.asarray(b_i, float), np.arange(len(y))
    up, low = smo.in_up(y, alpha, C), smo.in_low(y, alpha, C)
    left, right = ax.get_xlim()
    for chosen, far, marker, colour, label in (
        (up & ~low, right, ">", GREEN, r"$I_\mathrm{up}$ only: b ≥ $b_i$"),
        (low & ~up, left, "<", PURPLE, r"$I_\mathrm{low}$ only: b ≤ $b_i$"),
        (up & low, None, "D", INK, "both (free): b = $b_i$"),
    ):
        ax.scatter(
            gradients[chosen],
            rows[chosen],
            55,
            colour,
            marker=marker,
            label=label,
            zorder=4,
        )
        if far is not None:
            ax.hlines(
                rows[chosen], gradients[chosen], far, colour, linewidth=2, alpha=0.6
            )
    m, M = smo.bias_interval(gradients, y, alpha, C)
    agreed = m <= M + 1e-12
    colour, label = (BLUE, FEASIBLE_B) if agreed else (ORANGE, "violation: m(α) > M(α)")
    band: dict[str, Any] = {
        "color": colour,
        "alpha": 0.18,
        "hatch": None if agreed else "//",
    }
    ax.axvspan(m, M, linewidth=3, label=label, zorder=0, **band)
