"""Place points by hand and watch the model follow. The browser draws, and the kernel trains."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import anywidget
import matplotlib as mpl
import numpy as np
import traitlets
from contourpy import contour_generator
from numpy.typing import ArrayLike

from mlia_svm.core import RBF, Linear, Polynomial, Problem, Solution
from mlia_svm.core.checks import Array, finite_array, finite_matrix, positive_number
from mlia_svm.core.convergence import ConvergenceWarning
from mlia_svm.core.kernels import Kernel
from mlia_svm.core.running import METHODS, limited, solve
from mlia_svm.datasets import make_blobs
from mlia_svm.datasets.bundled import FEATURES
from mlia_svm.viz import style
from mlia_svm.viz.live import script
from mlia_svm.viz.plane import draw_points, draw_regions, mark
from mlia_svm.viz.still import display_with_still

ALT = "A playground: points of two classes in the plane, and the SVM trained on them."
REACH = (5, 3)  # the canvas runs this far from the origin, across and up
MAX_POINTS, MAX_WORK = 100, 2000  # so that no setting keeps the reader waiting
POWERS = {"C": (-2, 3), "gamma": (-2, 1)}  # the sliders' ends, as powers of ten
KERNELS: dict[str, Callable[[float], Kernel]] = {
    "linear": lambda _: Linear(),
    "polynomial": lambda gamma: Polynomial(3, gamma),
    "RBF": RBF,
}


class Playground(anywidget.AnyWidget):
    """What `playground` returns. `solution` is the model shown, or None if a class is missing."""

    _esm = script("canvas.js")
    setup = traitlets.Dict().tag(sync=True)
    # Points and settings are one value, so that any change trains once.
    scene = traitlets.Dict().tag(sync=True)
    drawing = traitlets.Dict().tag(sync=True)
    solution: Solution | None = None

    def __init__(self, scene: dict[str, Any]) -> None:
        setup = {
            "start": _checked(scene),
            "reach": REACH,
            "most": MAX_POINTS,
            "powers": POWERS,
            "choices": {"kernel": list(KERNELS), "method": list(METHODS)},
            "colours": [style.BLUE, style.ORANGE, style.INK, style.GREY],
        }
        super().__init__(setup=setup, scene=scene)

    @property
    def X(self) -> Array:
        """The points on the canvas, one to a row."""
        return np.array(self.scene["points"], float).reshape(-1, 3)[:, :2]

    @property
    def y(self) -> Array:
        """Their labels."""
        return np.array([label for *_, label in self.scene["points"]], int)

    @property
    def readout(self) -> str:
        return self.drawing["readout"]

    def problem(self) -> Problem:
        """The points, C and kernel as they are now, for `solve` or `trace`."""
        if len(set(self.y)) < 2:
            raise ValueError("the playground needs a point of each class; add some")
        kernel = KERNELS[self.scene["kernel"]](self.scene["gamma"])
        return Problem(self.X, self.y, self.scene["C"], kernel)

    def set(self, **values: Any) -> "Playground":
        """Change any of `kernel`, `C`, `gamma` and `method`, and train once."""
        known = [name for name in self.scene if name != "points"]
        if unknown := sorted(values.keys() - known):
            raise ValueError(f"no control {unknown}; there are {known}")
        self.scene = _checked(self.scene | values)
        return self

    @traitlets.observe("scene")
    def _train(self, _change: Any) -> None:
        self.solution = None
        drawing = {"scene": self.scene, "free": [], "bound": []}
        if len(set(self.y)) < 2:
            self.drawing = drawing | {"readout": _hint(self.y)}
            return
        method = self.scene["method"]
        cap = limited(method, MAX_WORK)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the readout says it
            self.solution = solution = solve(self.problem(), method, **cap)
        self.drawing = drawing | {
            "free": solution.free.tolist(),
            "bound": solution.bound.tolist(),
            "readout": _readout(solution),
            **_curves(solution),
        }

    def _ipython_display_(self) -> None:
        across, up = REACH
        ax = style.figure(height=4.7, xlim=(-across, across), ylim=(-up, up))
        png = io.BytesIO()
        with mpl.rc_context(style.STYLE):
            ax.set(xlabel=FEATURES[0], ylabel=FEATURES[1], aspect="equal")
            if len(self.y):
                draw_points(ax, self.X, self.y)
            if model := self.solution:
                draw_regions(ax, model)
                mark(ax, self.X[model.free], "free support vector", "o", 130)
                mark(ax, self.X[model.bound], "bounded support vector", "s", 105)
            style.add_key(ax.figure)
            ax.figure.savefig(png, format="png", dpi=style.DPI)
        display_with_still(self, png.getvalue(), ax.figure, ALT, self.readout)


def playground(
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    kernel: str = "linear",
    C: float = 1,
    gamma: float = 1,
    method: str = "second_order",
) -> Playground:
    """A canvas on which to add, move and remove points. It starts from X and y, or from two clouds.

    `kernel` is "linear", "polynomial" (of degree 3) or "RBF", and `method` is as for `solve`.
    The result's `X`, `y` and `problem()` give what is on the canvas.
    """
    if X is None and y is None:
        X, y = make_blobs(16, seed=0)
    if X is None or y is None:
        raise ValueError("give both X and y, or neither")
    places, labels = finite_matrix("X", X), finite_array("y", y)
    if places.shape[1] != 2 or len(places) > MAX_POINTS or (abs(places) > REACH).any():
        raise ValueError(
            f"X must hold at most {MAX_POINTS} points with 2 features, the first within "
            f"±{REACH[0]} and the second within ±{REACH[1]}"
        )
    if labels.shape != (len(places),) or (abs(labels) != 1).any():
        raise ValueError("y must hold -1 or +1 for each row of X")
    points = np.column_stack([places, labels]).tolist()
    return Playground(
        {"points": points, "kernel": kernel, "C": C, "gamma": gamma, "method": method}
    )


def _checked(scene: dict[str, Any]) -> dict[str, Any]:
    for name, choices in (("kernel", list(KERNELS)), ("method", list(METHODS))):
        if scene[name] not in choices:
            raise ValueError(f"unknown {name} {scene[name]!r}; choose from {choices}")
    for name, (low, high) in POWERS.items():
        scene[name] = positive_number(name, scene[name])
        if not 10**low <= scene[name] <= 10**high:
            raise ValueError(
                f"{name} must be from {10**low} to {10**high}, got {scene[name]:g}"
            )
    return scene


def _hint(y: Array) -> str:
    if not len(y):
        return "The canvas is empty. Click on it to add points of both classes."
    missing = "−1" if y[0] > 0 else "+1"
    return f"A boundary needs both classes. Choose “add {missing}” and click on the canvas."


def _readout(solution: Solution) -> str:
    problem = solution.problem
    wrong = np.count_nonzero(solution.predict(problem.X) != problem.y)
    full = " (the limit)" if problem.n >= MAX_POINTS else ""
    unit = "working set" if solution.method == "fast" else "step"
    work = f"{solution.n_steps:,} {unit}{'' if solution.n_steps == 1 else 's'}"
    capped = {"simplified": "tries", "fast": "pair steps"}.get(solution.method, "steps")
    end = f"converged in {work}."
    if not solution.converged:
        end = f"NOT converged after {work} (the limit is {MAX_WORK:,} {capped}). Try a smaller C."
    return (
        f"{problem.n} points{full}, {wrong} misclassified. "
        f"Support vectors: {len(solution.free)} free, {len(solution.bound)} bounded.\n"
        f"{solution.method}: {end}"
    )


def _curves(model: Solution) -> dict[str, str]:
    """SVG paths, in the data's units, for the region of class +1, the boundary and the margins."""
    across, up = np.meshgrid(*(np.linspace(-r, r, 24 * r + 1) for r in REACH))
    f = model.decision_function(np.column_stack([across.ravel(), up.ravel()]))
    # Where f is flat at 0 or ±1, its rounding errors would be traced as curves.
    contours: Any = contour_generator(across, up, f.reshape(up.shape).round(9))
    rings = [
        ring
        for corners, starts in zip(*contours.filled(0, np.inf), strict=True)
        for ring in np.split(corners, starts[1:-1])
    ]
    return {
        "region": _path(rings),
        "boundary": _path(contours.lines(0)),
        "margins": _path(contours.lines(-1) + contours.lines(1)),
    }


def _path(lines: list[Array]) -> str:
    return "".join(
        "M" + " ".join(f"{a:.3f},{b:.3f}" for a, b in line.tolist()) for line in lines
    )
