"""Figures about primal and dual values, multipliers and Gram matrices."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.image import AxesImage

from mlia_svm.core import Certificate, Model, Trace, certify
from mlia_svm.core.checks import Array
from mlia_svm.datasets.bundled import CLASSES
from mlia_svm.viz.plane import draw_points
from mlia_svm.viz.style import GREEN, GREY, INK, PURPLE


def gram_colours() -> ScalarMappable:
    """The scale of `draw_gram`, for a colour bar."""
    return ScalarMappable(Normalize(-1, 1), "RdBu_r")


def draw_staircase(ax: Axes, model: Model, classes: Iterable[str] = CLASSES) -> None:
    """Each point's multiplier against its margin, over what the KKT conditions allow."""
    problem = model.problem
    m = problem.y * model.decision_function(problem.X)
    left, right = min(m.min(), 0) - 0.3, max(m.max(), 2) + 0.3
    allowed = [left, 1, 1, right], [problem.C, problem.C, 0, 0]
    ax.plot(
        *allowed,
        color=GREY,
        linestyle="-",
        linewidth=5,
        alpha=0.4,
        label="KKT conditions",
    )
    draw_points(
        ax, np.column_stack([m, model.alpha]), problem.y, classes=tuple(classes)
    )
    ax.set(xlabel="functional margin $m_i$", ylabel=r"multiplier $\alpha_i$")


def stopped_after(run: Trace, count: int) -> Model:
    """What the solver would return if stopped after `count` steps: b comes from all points."""
    return Model.with_final_bias(run.solution.problem, run.model_after(count).alpha)


def objective_limits(certificates: Sequence[Certificate]) -> tuple[float, float]:
    """From the first dual value to well above the last primal value."""
    low = certificates[0].dual
    return low, low + (2.5 * abs(certificates[-1].primal - low) or 1)


def draw_progress(ax: Axes, run: Trace, samples: int = 150) -> None:
    """The primal and the dual value during a run, at up to `samples` of its steps."""
    counts = np.unique(np.linspace(0, len(run), samples).round().astype(int))
    certificates = [
        certify(run.solution.problem, stopped_after(run, count)) for count in counts
    ]
    ax.plot(
        counts,
        [p.primal for p in certificates],
        color=PURPLE,
        linestyle="--",
        label="primal P",
    )
    ax.plot(
        counts,
        [p.dual for p in certificates],
        color=GREEN,
        linestyle="-",
        label="dual D",
    )
    ax.set(xlabel="step", ylabel="objective", xlim=(0, max(1, len(run))))
    ax.set_ylim(objective_limits(certificates))


def draw_gram(ax: Axes, K: Array, y: Array) -> AxesImage:
    """The Gram matrix with class -1 first, as a share of its largest entry: red +, blue -."""
    order = np.argsort(y, kind="stable")
    sorted_K = np.asarray(K, float)[np.ix_(order, order)]
    ax.set(xlabel="point j, class −1 first", ylabel="point i, class −1 first")
    for divide in ax.axhline, ax.axvline:
        divide(np.sum(np.less(y, 0)) - 0.5, color=INK, linestyle="-", linewidth=0.8)
    colours = gram_colours()
    return ax.imshow(
        sorted_K / (np.abs(sorted_K).max() or 1),
        colours.cmap,
        clim=colours.get_clim(),
        interpolation="nearest",
    )
