"""Which of a table's columns is the label, and which only name the rows."""

import re
from collections.abc import Sequence
from numbers import Integral
from typing import Any

from mlia_svm.datasets.sources import listed

Column = str | int
# Each of these matches a whole heading, as words in lower case.
LABEL = r"((true|class|target) ?)?(labels?|class(es)?|target|outcome)( id| name)?"
MAYBE_LABEL = r"category|diagnosis|group|kind|response|result|species|survived|type"
ID = r"unnamed( \d+)+|(.* )?(id|u?uid|guid)|id .*|(user|customer|patient|sample|row)id"
COUNTER = r"((row|s|sr|sl|serial) ?)?(index|idx|no|nr|num|number|#)|row ?(names?)?|obs"
ANY_ID = rf"{ID}|{COUNTER}|.* (no|nr|number)|case|record|sample|serial|subject|patient"
NAME_IT = "; name the labels' column with target=, or if there is none, use load_table"


def choose_columns(
    table: Any, target: Column | None = None, features: Sequence[Column] | None = None
) -> tuple[list[Any], Any]:
    """The names of a DataFrame's features and of its label, as `load_file` finds them."""
    chosen = [] if features is None else [find_column(table, c) for c in features]
    ids = {name: is_id(table, name) for name in table}
    rest = [name for name in table if not ids[name]] or list(table)
    given = None if target is None else find_column(table, target, NAME_IT)
    y = _label(table, rest, chosen) if given is None else given
    if y in chosen:
        raise ValueError(f"column {y!r} is the label and a feature; see target=")
    if not (chosen := chosen or [name for name in rest if name != y]):
        raise ValueError("it has a label but no features; see separator= and features=")
    if features is None and (unsure := listed(c for c in chosen if ids[c] is None)):
        raise ValueError(f"{unsure} could be an id or a feature; choose with features=")
    return chosen, y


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
    nameless = name in (0, "X", "...1")  # no header, or R's heading for an empty one
    if named(LABEL, name) or not (nameless or named(ANY_ID, name)):
        return False
    values = table[name].dropna()
    if (numeric := values.dtype.kind in "iuf") and any(values % 1):
        return False
    rises = numeric and (values.diff() == 1).mean() > 0.6
    if named(ID, name):
        return values.is_unique or rises or None
    gapless = not numeric or values.max() - values.min() < len(values)
    if values.is_unique and gapless and named(COUNTER, name):
        return True
    doubted = rises or values.is_unique and not nameless
    return None if doubted and len(values) >= 10 else False


def is_measured(values: Any) -> bool:
    """Whether a column has too many different numbers to be classes."""
    if values.dtype.kind not in "iuf":
        return False
    n, fractions = len(values), (values % 1 > 0).any()
    return values.nunique() > (max(2, n / 20) if fractions else max(20, n / 2))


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
