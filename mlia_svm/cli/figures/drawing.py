"""Run a chapter's code, and catch its figures as it displays them."""

import ast
import io
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from tempfile import TemporaryDirectory
from typing import Any

from mlia_svm.cli.figures.chapters import Chapter, NumberedFigure


class ChapterFailed(Exception):
    """A chapter's code raised an error, or did not draw one of its figures."""


def draw(chapter: Chapter, format: str) -> Iterator[tuple[NumberedFigure, bytes]]:
    """Each figure with its file's content. The cells after the last figure are not run."""
    # These need the extra `book`, and the command must start without it.
    from mlia_svm.viz.style import shown_figures
    from mlia_svm.viz.vector import vector_file

    names: dict[str, Any] = {"__name__": "__main__"}
    done = 0
    with TemporaryDirectory() as scratch:  # for whatever a cell writes
        for figure in chapter.figures:
            try:
                with chdir(scratch), redirect_stdout(io.StringIO()):
                    for source in chapter.code[done : figure.cell]:
                        _run_cell(source, names)
                    with shown_figures() as shown:
                        _run_cell(chapter.code[figure.cell], names)
                if len(shown) != 1:
                    raise ValueError(f"its cell shows {len(shown)} pictures, not one")
                content = vector_file(shown[0], format, figure.title, figure.alt)
            except Exception as error:
                cause = f"{type(error).__name__}: {error}".splitlines()[0]
                raise ChapterFailed(
                    f"{chapter.path.name} failed before {figure.title.lower()}: {cause}"
                ) from error
            done = figure.cell + 1
            yield figure, content


def _run_cell(source: str, names: dict[str, Any]) -> None:
    """As Jupyter does, display a widget that is the value of the last line."""
    tree = ast.parse(source, "<cell>")
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr):
        tree.body.pop()
    exec(compile(tree, "<cell>", "exec"), names)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), "<cell>", "eval"), names)
        if hasattr(value, "_ipython_display_"):
            value._ipython_display_()
