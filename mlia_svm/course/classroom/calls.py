"""Read a notebook's code without running it: which of its functions use which."""

import ast
from collections.abc import Collection, Iterable

from IPython.core.inputtransformer2 import TransformerManager

DEFINITIONS = ast.FunctionDef, ast.ClassDef


def parsed(source: str) -> ast.Module:
    """A cell's code, magics included. One that Python cannot read is empty."""
    try:
        return ast.parse(TransformerManager().transform_cell(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def functions_in(source: str) -> list[str]:
    return [node.name for node in parsed(source).body if type(node) is ast.FunctionDef]


def names_in(tree: ast.AST, context: type = ast.Load) -> set[str]:
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {node.id for node in nodes if isinstance(node.ctx, context)}


class Calls:
    """For each name that the cells bind, the global names that it may use."""

    def __init__(self, sources: Iterable[str]) -> None:
        self.uses: dict[str, set[str]] = {}
        self.functions: set[str] = set()
        for statement in (node for source in sources for node in parsed(source).body):
            read, bound = names_in(statement), names_in(statement, ast.Store)
            inner = list(ast.walk(statement))
            if isinstance(statement, DEFINITIONS):
                read -= bound | {node.arg for node in inner if type(node) is ast.arg}
                bound = {statement.name}
                self.functions |= bound
            else:
                bound |= {node.name for node in inner if isinstance(node, DEFINITIONS)}
            for name in bound:
                self.uses.setdefault(name, set()).update(read)

    def reached(self, names: Iterable[str], stops: Collection[str] = ()) -> set[str]:
        """What these use, directly or not, but without looking inside `stops`."""
        found, waiting = set[str](), list(names)
        while waiting:
            new = self.uses.get(waiting.pop(), set()) - found
            found |= new
            waiting += new.difference(stops)
        return found
