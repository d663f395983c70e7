"""The one look of the book's figures, and how a figure gets onto the page."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import matplotlib as mpl
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# These stay distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#9b4f96"
INK, GREY, PALE = "#222222", "#8a8a8a", "#e9e9e9"
SERIES = [(GREEN, "-"), (PURPLE, "--"), (INK, ":"), (GREY, "-."), (ORANGE, "-")]

SOLVERS: dict[str, tuple[str, Any]] = {
    "simplified": (GREY, "-."),
    "platt": (PURPLE, "--"),
    "most_violating": ("#c98a00", (0, (3, 1, 1, 1, 1, 1))),
    "second_order": (GREEN, "-"),
    "incas": (BLUE, (0, (7, 1))),
    "fast": (ORANGE, (0, (2, 1))),
    "pegasos": ("#7a4a1e", "-"),
    "coordinate_descent": ("#2aa5d6", (0, (4, 1))),
    "scikit-learn": (INK, ":"),
}

DPI, SCREEN_DPI = 144, 96
STYLE: dict[Any, Any] = {
    "font.size": 10,
    "text.hinting": "no_hinting",  # needless at this size, and slow
    "axes.titlesize": 10,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(
        color=[colour for colour, _ in SERIES],
        linestyle=[dashes for _, dashes in SERIES],
    ),
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.07,
    "figure.facecolor": "white",  # opaque, so that it reads on a dark theme
    "legend.frameon": False,
    "legend.fontsize": 9,
    "legend.columnspacing": 1.4,
    "lines.linewidth": 1.7,
}
_shown = ContextVar[list[Figure] | None]("shown", default=None)


def use_style() -> None:
    """Make the book's style matplotlib's default, for figures of your own as well."""
    mpl.rcParams.update(STYLE)


def solver_style(name: str) -> dict[str, Any]:
    """A solver's `color` and `linestyle` in the whole book: `ax.plot(x, y, **solver_style(name))`.

    `name` is a method of `solve`, "most_violating", "pegasos", "coordinate_descent", or
    "scikit-learn" (also "libsvm"). Case does not matter, and a space or a hyphen may stand for
    an underscore.
    """
    key = name.lower().replace(" ", "_").replace("-", "_")
    key = "scikit-learn" if key in ("scikit_learn", "sklearn", "libsvm") else key
    if key not in SOLVERS:
        raise ValueError(f"unknown solver {name!r}; choose from {list(SOLVERS)}")
    return dict(zip(("color", "linestyle"), SOLVERS[key], strict=True))


def figure(
    panels: int = 1, height: float = 3.9, width: float | None = None, **axes: Any
) -> Any:
    """One Axes, or a row of them. `axes` sets labels and limits. pyplot keeps no hold on it."""
    size = (width or (6.4 if panels == 1 else 8.4), height)
    with mpl.rc_context(STYLE):
        canvas = FigureCanvasAgg(Figure(size, dpi=DPI, layout="constrained"))
        return canvas.figure.subplots(1, panels, subplot_kw=axes)


def add_key(fig: Figure, keep_empty: bool = False) -> None:
    """One legend under the panels, where it hides no data, with each label once."""
    entries: dict[str, Any] = {}
    for ax in fig.axes:
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            empty = isinstance(handle, PathCollection) and not len(handle.get_offsets())  # type: ignore[arg-type]
            if keep_empty or not empty:
                entries.setdefault(label, handle)
    fig.legends.clear()
    if entries:
        letters = sum(len(label) + 7 for label in entries)
        rows = -(-letters // int(13 * fig.get_figwidth()))
        # That is a guess, since a column is as wide as its longest label.
        for columns in range(-(-len(entries) // rows), 0, -1):
            fig.legends.clear()
            key = fig.legend(
                entries.values(), entries, loc="outside lower center", ncols=columns
            )
            if key.get_window_extent().width < fig.bbox.width:
                break
        for symbol in key.legend_handles:
            if isinstance(symbol, PathCollection):
                symbol.set_sizes(symbol.get_sizes().clip(35, 90))


@contextmanager
def shown_figures() -> Iterator[list[Figure]]:
    """Collect the figure behind each picture that is displayed within the block."""
    figures: list[Figure] = []
    token = _shown.set(figures)
    try:
        yield figures
    finally:
        _shown.reset(token)


def picture_bundle(
    png: bytes, fig: Figure, alt: str
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The data and metadata with which Jupyter shows a picture. Every picture passes here."""
    if (figures := _shown.get()) is not None:
        figures.append(fig)
    data = {"image/png": base64.b64encode(png).decode(), "text/plain": alt}
    return data, {
        "image/png": {"alt": alt, "width": round(fig.get_figwidth() * SCREEN_DPI)}
    }


def show(ax: Axes, alt: str) -> None:
    """Display the figure that `ax` belongs to. `alt` describes it for those who cannot see it."""
    fig, png = ax.figure, io.BytesIO()
    assert isinstance(fig, Figure)
    with mpl.rc_context(STYLE):
        add_key(fig)
        fig.savefig(png, format="png", dpi=DPI, metadata={"Software": None})
    data, metadata = picture_bundle(png.getvalue(), fig, alt)
    display(data, metadata=metadata, raw=True)
