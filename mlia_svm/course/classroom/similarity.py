"""Find the model solutions that a submission holds nearly word for word.

Code is compared by its runs of tokens, so comments, layout, new names for the variables,
and lines added between others hide little.
"""

# mypy: disable-error-code="import-untyped"
import ast
import builtins
import keyword
import re

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from mlia_svm.course.classroom.calls import functions_in, parsed
from mlia_svm.course.classroom.copies import student_cell
from mlia_svm.course.classroom.solutions import name_of

RUN = 6  # tokens
NEARLY_ALL = 0.85  # of a solution's runs
# A short formula has one natural form, so it takes this many runs to be evidence.
ENOUGH = 100
KEPT_NAMES = {*keyword.kwlist, *vars(builtins)}
TOKEN = re.compile(r"\.?\w+|\S")
Runs = set[tuple[str, ...]]


def near_copies(submitted: list[NotebookNode], source: list[NotebookNode]) -> list[str]:
    """The names of the solution cells that were copied, if together they are long enough."""
    handed_in = set().union(*map(_runs, submitted))
    given = set().union(*(_runs(NotebookNode(student_cell(cell))) for cell in source))
    copied = {}
    for cell in filter(is_solution, source):
        runs = _runs(cell) - given
        if runs and len(runs & handed_in) >= NEARLY_ALL * len(runs):
            copied[_title(cell)] = runs
    return list(copied) if len(set().union(*copied.values())) >= ENOUGH else []


def _title(cell: NotebookNode) -> str:
    """A task's function, or else the cell's id."""
    return next(
        iter([] if is_grade(cell) else functions_in(cell.source)), name_of(cell)
    )


def _runs(cell: NotebookNode) -> Runs:
    text = "".join(cell.source)
    if cell.cell_type != "code":
        return _runs_in(re.findall(r"\w+", text.lower()))
    module = _Anonymous().visit(parsed(text))
    try:
        return _runs_in(TOKEN.findall(ast.unparse(module)))
    except RecursionError:
        return set()


def _runs_in(tokens: list[str]) -> Runs:
    return {tuple(tokens[k : k + RUN]) for k in range(len(tokens) - RUN + 1)}


class _Anonymous(ast.NodeTransformer):
    """Blank out what is easy to change, and drop the model's checks of its own numbers."""

    def visit_Name(self, node: ast.Name) -> ast.Name:
        return node if node.id in KEPT_NAMES else ast.Name("_")

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg("_")

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.name, node.returns = "_", None
        return self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.Constant:
        return ast.Constant("") if isinstance(node.value, str) else node

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return (
            None if isinstance(node.value, ast.Constant) else self.generic_visit(node)
        )

    def visit_Assert(self, node: ast.Assert) -> None:
        return None
