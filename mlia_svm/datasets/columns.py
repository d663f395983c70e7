"""Which of a table's columns is the label, and which only name the rows."""

import re
from numbers import Integral
from typing import Any

import numpy as np

from mlia_svm.datasets.sources import listed

Column = str | int
# Patterns for headings, as words in lower case. OWNER and THING may be glued to "id".
LABEL = r"((true|class|target) ?)?(labels?|class(es)?|target|outcome)( id| name)?"
MAYBE_LABEL = r"category|diagnosis|group|kind|response|result|species|survived|type"
OWNER = r"acct|account|client|cust|customer|emp|employee|item|member|order|product"
THING = r"case|patient|record|row|sample|serial|student|subj|subject|user|person"
ID = rf"unnamed( \d+)+|(.* )?({OWNER}|{THING}|u|uu|gu)?id|id .*"
COUNTER = r"((row|s|sr|sl|serial) ?)?(index|idx|no|nr|num|number|#)|row ?(names?)?|obs"
ANY_ID = rf"{ID}|{COUNTER}|{THING}|customer|.*( no|nr| number|nummer)"
VARIABLE = r"(?!X$)(?i:[a-z]\d*|(feature|col|var|pixel)[_ ]?\d+)"  # X is R's row number
NAME_IT = "; name the labels' column with target="


def choose_columns(
    table: Any, target: Column | None = None, features: Any = None, exclude: Any = ()
) -> tuple[list[Any], Any]:
    """The names of a DataFrame's features and of its label, as `load_file` finds them."""
    out = find_columns(table, exclude)
    chosen = [name for name in find_columns(table, features) if name not in out]
    ids = {name: name in out or is_id(table, name) for name in table}
    rest = [name for name in table if not ids[name]] or list(table)
    given = None if target is None else find_column(table, target, NAME_IT)
    y = _label(table, rest, chosen) if given is None else given
    if y in chosen:
        raise ValueError(f"column {y!r} is the label and a feature; see target=")
    if features is None:
        chosen = [name for name in table if name != y and not ids[name]]
        if unsure := [name for name in chosen if ids[name] is None]:
            advice = f"pass exclude={unsure}, or list all that you want in features="
            raise ValueError(f"{listed(unsure)} could be an id or a feature; {advice}")
    if not chosen:
        raise ValueError("it has a label but no features; see separator= and features=")
    return chosen, y


def find_columns(table: Any, columns: Any) -> list[Any]:
    several: Any = [columns] if isinstance(columns, str | Integral) else columns
    return [] if columns is None else [find_column(table, c) for c in several]


def find_column(table: Any, column: Column, advice: str = "") -> Any:
    """The name of the column with this name or position."""
    width = table.shape[1]
    if isinstance(column, Integral) and -width <= int(column) < width:
        return table.columns[int(column)]
    if not isinstance(column, str):
        raise ValueError(f"it has no column {column!r}; positions are 0 to {width - 1}")
    if (name := " ".join(column.split())) in table and f"{name} (2)" not in table:
        return name
    found = f"{'several' if name in table else 'no'} columns named {column!r}"
    raise ValueError(f"it has {found} among {listed(table)}{advice}")


def is_id(table: Any, name: Any) -> bool | None:
    """Whether a column only names the rows. None if it could as well be a feature."""
    is_first = name == table.columns[0]
    if named(LABEL, name) or not (is_first or named(ANY_ID, name)):
        return False
    values = table[name].dropna()
    if (numeric := values.dtype.kind in "iuf") and _has_fractions(values):
        return False
    rises = numeric and (values.diff() == 1).mean() > 0.6  # some rows may have gone
    if named(ID, name):
        return values.is_unique or rises or None
    gapless = numeric and float(values.max()) - values.min() < len(values)
    if values.is_unique and (gapless or not numeric) and named(COUNTER, name):
        return True
    first = is_first and not re.fullmatch(VARIABLE, str(name))
    counts = first and values.is_unique and (rises or gapless)
    doubted = counts or named(ANY_ID, name) and (values.is_unique or rises)
    return None if doubted and len(values) >= 10 else False


def is_measured(values: Any) -> bool:
    """Whether a column has too many different numbers to be classes."""
    if values.dtype.kind not in "iuf":
        return False
    n, fractions = len(values), _has_fractions(values)
    return values.nunique() > (max(2, n / 20) if fractions else max(20, n / 2))


def _has_fractions(values: Any) -> bool:
    numbers = values.to_numpy(float, na_value=np.nan)
    return bool((np.floor(numbers) < numbers).any())


def named(pattern: str, name: Any) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])| \(\d+\)$", " ", str(name)).lower()
    return bool(re.fullmatch(pattern, " ".join(re.findall(r"[^\W_]+|#", spaced))))


def _label(table: Any, names: list[Any], features: list[Any]) -> Any:
    first, last, kinds = names[0], names[-1], lambda name: table[name].nunique()
    free = [name for name in names if name not in features]
    rivals = [name for name in free if named(LABEL, name)]
    beside_x = not rivals and any(named("x", name) for name in names[:-1])
    rivals = rivals or [name for name in free if named("y( true)?", name)]
    if table[last].dtype.kind not in "iuf" or named(MAYBE_LABEL, last):
        rivals = [] if beside_x else [c for c in rivals if not is_measured(table[c])]
    elif rivals and beside_x and not is_measured(table[last]):  # y may be a coordinate
        rivals = [*rivals, last] if 1 < kinds(rivals[0]) < kinds(last) else []
    if named(MAYBE_LABEL, last) and (last in free or not rivals):
        rivals.append(last)
    elif not rivals:
        constant = kinds(last) < 2 <= kinds(first) < len(table) / 4  # a corner pixel
        likely = constant or named(MAYBE_LABEL, first)
        rivals = [first, last] if likely and first in free else [last]
    if len(rivals := list(dict.fromkeys(rivals))) > 1:
        raise ValueError(f"the label could be any of {listed(rivals)}{NAME_IT}")
    return rivals[0]
