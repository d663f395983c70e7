"""A figure as an SVG or PDF file, with the same bytes each time."""

import io
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from mlia_svm.viz.style import STYLE

IMAGE_DPI = 300  # for what is made of pixels, such as a Gram matrix
SETTINGS: dict[Any, Any] = {
    "pdf.fonttype": 42,  # TrueType, as publishers refuse Type 3
    "svg.fonttype": "path",  # outlines, as the viewer may lack the font
    "svg.hashsalt": "mlia-svm",  # or the ids are random
}


def vector_file(fig: Figure, format: str, title: str, alt: str) -> bytes:
    """The figure as it stands, in the format "svg" or "pdf", with no date in it."""
    metadata = {
        "svg": {"Title": title, "Description": alt, "Date": None},
        "pdf": {"Title": title, "Subject": alt, "CreationDate": None},
    }
    file = io.BytesIO()
    with mpl.rc_context(STYLE | SETTINGS):
        fig.savefig(file, format=format, dpi=IMAGE_DPI, metadata=metadata[format])
    return file.getvalue()
