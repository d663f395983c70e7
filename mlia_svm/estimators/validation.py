"""scikit-learn's checks of input, without their cost where the input is plainly fine.

They take longer than a small fit. Whatever is in doubt still goes to them, so the errors
and warnings are theirs.
"""

import math
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mlia_svm.core.checks import Array, Matrix

INPUT: dict[str, Any] = {"accept_sparse": "csr", "dtype": np.float64}
REAL = "biuf"  # kinds of dtype


def check_fitted(model: Any) -> None:
    if not hasattr(model, "intercept_"):
        check_is_fitted(model)


def checked_data(
    model: Any, X: Any, y: Any, reset: bool = True, y_numeric: bool = False
) -> tuple[Matrix, Array]:
    """As `validate_data(model, X, y)`. X becomes a float64 array or CSR matrix."""
    targets = _plain_targets(y)
    if targets is not None and not (y_numeric and targets.dtype == object):
        rows = _accepted(model, X, reset)
        if rows is not None and rows.shape[0] == len(targets):
            return rows, targets
    X, y = validate_data(model, X, y, reset=reset, y_numeric=y_numeric, **INPUT)
    return X, y


def checked_rows(model: Any, X: Any, reset: bool = False) -> Matrix:
    """As `validate_data(model, X)`."""
    rows = _accepted(model, X, reset)
    return validate_data(model, X, reset=reset, **INPUT) if rows is None else rows


def checked_targets(model: Any, y: Any) -> Array:
    """As `validate_data(model, y=y)`."""
    targets = _plain_targets(y)
    return validate_data(model, y=y) if targets is None else targets


def check_columns(model: Any, X: Any, reset: bool) -> None:
    """Their number and names alone, for a 2-D X of any kind."""
    if type(X) is not np.ndarray or not _columns_agree(model, X.shape[1], None, reset):
        validate_data(model, X, reset=reset, skip_check_array=True)


def encoded_labels(y: Array) -> tuple[Array, Array]:
    """The classes in order, and each label's place among them."""
    if y.dtype.kind not in REAL + "U" and not _is_text(y):
        check_classification_targets(y)
        return np.unique(y, return_inverse=True)
    classes = np.array(sorted(set(y)), object) if y.dtype == object else np.unique(y)
    is_whole = y.dtype.kind != "f" or all(
        label.is_integer() and abs(label) < 2**53 for label in classes.tolist()
    )
    if not is_whole or 2 * len(classes) > max(len(y), 20):  # it may be a regression
        check_classification_targets(y)
    return classes, classes.searchsorted(y)


def _accepted(model: Any, X: Any, reset: bool) -> Matrix | None:
    """X as float64, if it and its columns are plainly fine."""
    rows, names = _plain_rows(X), None
    if rows is None:
        return None
    if isinstance(X, pd.DataFrame) and not isinstance(X.columns, pd.RangeIndex):
        names = X.columns.tolist()
        if set(map(type, names)) != {str} or not X.columns.is_unique:
            return None
    return rows if _columns_agree(model, rows.shape[1], names, reset) else None


def _columns_agree(
    model: Any, width: int, names: list[str] | None, reset: bool
) -> bool:
    """With those of the model's fit. With `reset`, they take the place of those."""
    if reset:
        model.n_features_in_ = width
        vars(model).pop("feature_names_in_", None)
        if names:
            model.feature_names_in_ = np.array(names, object)
    known = getattr(model, "feature_names_in_", None)
    is_named_alike = names == (None if known is None else list(known))
    return is_named_alike and width == getattr(model, "n_features_in_", None)


def _plain_rows(X: Any) -> Matrix | None:
    if type(X) is pd.DataFrame and all(map(_is_real, X.dtypes.tolist())):
        X = X.to_numpy(np.float64)
    X = _from_list(X)
    if type(X) not in (np.ndarray, sparse.csr_array, sparse.csr_matrix):
        return None
    if X.ndim != 2 or 0 in X.shape or not _is_real(X.dtype):
        return None
    X = X if X.dtype == np.float64 else X.astype(np.float64)
    return X if _is_finite(X if type(X) is np.ndarray else X.data) else None


def _plain_targets(y: Any) -> Array | None:
    if type(y) is pd.Series and (_is_real(y.dtype) or y.dtype.kind == "O"):
        y = y.to_numpy()
    y = _from_list(y)
    if type(y) is not np.ndarray or y.ndim != 1 or not len(y):
        return None
    kind = y.dtype.kind
    is_plain = _is_finite(y) if kind == "f" else kind in "biuU" or _is_text(y)
    return np.ascontiguousarray(y) if is_plain else None


def _from_list(values: Any) -> Any:
    with suppress(ValueError, TypeError):  # such as rows of unequal lengths
        return np.array(values) if type(values) is list else values
    return values


def _is_real(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in REAL


def _is_text(y: Array) -> bool:
    return y.dtype == object and set(map(type, y)) == {str}


def _is_finite(values: Array) -> bool:
    """False also if their sum overflows. `einsum` adds faster than `sum`, and never warns."""
    return math.isfinite(np.einsum("ij->" if values.ndim == 2 else "i->", values))
