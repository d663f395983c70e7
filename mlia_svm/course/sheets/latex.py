"""Exact numbers, equations and tables, in Markdown with LaTeX maths."""

from collections.abc import Iterable
from typing import Any

import numpy as np


def tex(value: Any) -> str:
    """A whole number, a fraction or a vector of them. A float is an error."""
    if isinstance(value, np.ndarray):
        return bracket(listing(value))
    if value.denominator == 1:
        return str(value.numerator)
    sign = "-" if value < 0 else ""
    return rf"{sign}\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"


def listing(values: Iterable[Any]) -> str:
    return ", ".join(map(tex, values))


def bracket(inside: str) -> str:
    return rf"\left({inside}\right)" if r"\frac" in inside else f"({inside})"


def term(value: Any) -> str:
    """A value that follows an operator, where a negative one needs brackets."""
    text = tex(value)
    return bracket(text) if text.startswith("-") else text


def plus(*values: Any) -> str:
    return " + ".join([tex(values[0]), *map(term, values[1:])])


def minus(*values: Any) -> str:
    return " - ".join([tex(values[0]), *map(term, values[1:])])


def times(*values: Any) -> str:
    return r" \cdot ".join(map(term, values))


def squared(value: Any) -> str:
    whole = value >= 0 and value.denominator == 1
    return f"{tex(value) if whole else bracket(tex(value))}^2"


def set_of(names: Iterable[str]) -> str:
    inside = ", ".join(names)
    return rf"\lbrace {inside} \rbrace" if inside else r"\emptyset"


def chain(*sides: Any) -> str:
    """The sides, which are LaTeX or numbers, joined by equals signs. None is said twice."""
    texts = (side if isinstance(side, str) else tex(side) for side in sides)
    return " = ".join(dict.fromkeys(texts))


def equation(*sides: Any) -> str:
    return f"$$\n{chain(*sides)}\n$$"


def stated(values: dict[str, Any]) -> str:
    """Symbols with their values, for a line of text."""
    return ", ".join(f"${chain(symbol, value)}$" for symbol, value in values.items())


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(header)
    lines = [names, ["---"] * len(names), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
