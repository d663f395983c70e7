"""Turn what a user passes into clean numbers, or say what is wrong with it."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, issparse

# Floats in the solvers; Fractions or SymPy expressions when the book runs a formula exactly.
Array = NDArray[Any]
Matrix = Any  # a 2-D array, dense or sparse
Values = Any  # one number, or an array of them


def finite_array(name: str, values: ArrayLike) -> Array:
    """A read-only float64 copy, so that later changes to the original cannot alter a model."""
    if issparse(values):
        raise ValueError(f"{name} is a sparse matrix; pass {name}.toarray()")
    if np.ma.is_masked(values):
        raise ValueError(
            f"{name} has masked entries; remove or fill in the missing values"
        )
    try:
        dtype = np.asarray(values).dtype
        if dtype.kind in "cmM":  # complex numbers and dates would convert silently
            raise TypeError(f"found {dtype}")
        array = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must be a rectangular array of real numbers: {error}"
        ) from None
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(array))[0].tolist()
        found = "NaN" if np.isnan(array[tuple(index)]) else "infinite"
        raise ValueError(
            f"{name}{index or ''} is {found}; every entry must be a finite number"
        )
    array.flags.writeable = False
    return array


def finite_matrix(name: str, values: ArrayLike) -> Array:
    matrix = finite_array(name, values)
    if matrix.ndim != 2:
        hint = f"; use np.reshape({name}, (-1, 1)) for one feature, or (1, -1) for one point"
        raise ValueError(
            f"{name} must be 2-D, one row per point, but has shape {matrix.shape}"
            + (hint if matrix.ndim == 1 else "")
        )
    return matrix


def finite_sparse(name: str, values: Matrix) -> csr_array:
    """A float64 CSR copy, with each entry stored once."""
    if values.ndim != 2:
        raise ValueError(
            f"{name} must be 2-D, one row per point, but has shape {values.shape}"
        )
    if values.dtype.kind == "c":
        raise ValueError(f"{name} must hold real numbers, found {values.dtype}")
    matrix = csr_array(values, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    if not np.isfinite(matrix.data).all():
        entries = matrix.tocoo()
        k = np.argmin(np.isfinite(entries.data))
        found = "NaN" if np.isnan(entries.data[k]) else "infinite"
        raise ValueError(
            f"{name}[{entries.row[k]}, {entries.col[k]}] is {found}; "
            "every entry must be a finite number"
        )
    return matrix


def column_names(table: Any) -> tuple[Any, ...] | None:
    """The names of a DataFrame's columns. A plain array has none."""
    return tuple(table.columns) if hasattr(table, "columns") else None


def check_columns(table: Any, expected: tuple[Any, ...] | None) -> None:
    found = column_names(table)
    if found and expected and found != expected:
        raise ValueError(
            f"X has the columns {found}, but training had {expected}, in that order"
        )


def finite_number(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, got {value!r}")
    return float(value)


def positive_number(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a positive, finite number, got {value!r}")
    return float(value)


def non_negative_number(name: str, value: Any) -> float:
    if finite_number(name, value) < 0:
        raise ValueError(f"{name} must be 0 or more, got {value!r}")
    return float(value)


def one_of(name: str, value: Any, choices: Sequence[Any]) -> None:
    if not isinstance(value, str | bool | np.bool_) or value not in choices:
        listed = " or ".join(map(repr, choices))
        raise ValueError(f"unknown {name} {value!r}; {name} must be {listed}")


def positive_integer(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or value < 1:
        raise ValueError(f"{name} must be a positive integer, got {value!r}")
    return int(value)


def seeded(seed: Any) -> np.random.Generator:
    if not isinstance(seed, Integral) or seed < 0:
        raise ValueError(f"seed must be an integer, 0 or more, got {seed!r}")
    return np.random.default_rng(int(seed))


def switch(**options: Any) -> None:
    for name, value in options.items():
        if not isinstance(value, Integral | np.bool_) or value not in (0, 1):
            raise ValueError(f"{name} must be True or False, got {value!r}")


def step_limit(n: int, max_steps: Any, per_point: int = 200) -> int:
    """The user's limit on steps, or the default for n points."""
    if max_steps is None:
        return 100_000 + per_point * n
    return positive_integer("max_steps", max_steps)
