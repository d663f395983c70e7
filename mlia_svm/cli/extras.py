"""Check that an extra is installed, before a command does any work."""

from importlib.util import find_spec

_BOOK = (
    "jupyterlab jupyter_server IPython anywidget ipywidgets traitlets nbformat "
    "matplotlib contourpy PIL sympy dask distributed latex2mathml mistune"
)
MODULES = {"book": _BOOK.split(), "course": ["nbgrader", "nbclient", *_BOOK.split()]}


class MissingExtra(Exception):
    """A command needs packages that are not installed."""


def require(extra: str) -> None:
    for module in MODULES[extra]:
        if find_spec(module) is None:
            # By path: the project's name on PyPI is not ours.
            raise MissingExtra(
                f"this needs the extra `{extra}`, as {module} is not installed. "
                f'In a clone of the project, run: pip install ".[{extra}]"'
            )
