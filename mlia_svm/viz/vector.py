"""A figure as an SVG or PDF file, with the same bytes each time."""

import io
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from mlia_svm.viz.style import STYLE

IMAGE_DPI = 300  # for what is made of pixels, such as a Gram matrix
SETTINGS: dict[Any, Any] = {
    "pdf.fonttype": 42,  # TrueType, as publishers refuse Type 3
    "svg.fonttype": "path",  # outlines, as the viewer may lack the font
    "svg.hashsalt": "mlia-svm",  # or the ids are random
}


def vector_file(fig: Figure, format: str, title: str, alt: str) -> bytes:
    """The figure in the format "svg" or "pdf", with no date in it."""
    metadata = {
        "svg": {"Title": title, "Description": alt, "Date": None},
        "pdf": {"Title": title, "Subject": alt, "CreationDate": None},
    }
    _make_hatches_opaque(fig)
    file = io.BytesIO()
    with mpl.rc_context(STYLE | SETTINGS):
        fig.savefig(file, format=format, dpi=IMAGE_DPI, metadata=metadata[format])
    return file.getvalue()


def _make_hatches_opaque(fig: Figure) -> None:
    """Both formats give a hatch and its fill one opacity, which hides a hatch of that colour."""
    for patch in fig.findobj(Patch):
        if patch.get_hatch() and patch.get_alpha() is not None:
            fill = _over(patch.get_facecolor(), (1, 1, 1))
            lines = _over(patch.get_edgecolor(), fill)
            patch.set_alpha(None)
            patch.set_color(lines)
            patch.set_facecolor(fill)


def _over(colour: Any, background: Any) -> Any:
    *rgb, alpha = to_rgba(colour)
    return tuple(alpha * np.array(rgb) + (1 - alpha) * np.array(background))
