"""Check X and y for a kernel estimator. What X may be depends on the kernel."""

from typing import Any

from scipy import sparse
from sklearn.base import OutlierMixin
from sklearn.utils.validation import check_array, check_consistent_length

from mlia_svm.core.checks import Matrix
from mlia_svm.estimators.kernel_choice import is_function, is_precomputed
from mlia_svm.estimators.user_rows import UserRows
from mlia_svm.estimators.validation import check_columns, checked_rows, checked_targets
from mlia_svm.fast import is_tidy, to_csr


def training_data(model: Any, X: Any, y: Any) -> tuple[Matrix, Any]:
    for name in "n_features_in_", "feature_names_in_":  # not every X has them
        vars(model).pop(name, None)
    y, X = training_targets(model, y), training_rows(model, X)
    if y is not None and len(y) != X.shape[0]:
        check_consistent_length(range(X.shape[0]), y)
    return X, y


def training_targets(model: Any, y: Any) -> Any:
    """y stays None only for an estimator that needs none."""
    return y if isinstance(model, OutlierMixin) else checked_targets(model, y)


def training_rows(model: Any, X: Any) -> Matrix:
    if is_function(model.kernel):
        return _user_rows(model, X, reset=True)
    return _matrix(model, model.kernel, X, reset=True)


def new_data(model: Any, kernel: Any, X: Any) -> Matrix:
    """`kernel` is the one that the model was fitted with."""
    if is_function(kernel):
        return _user_rows(model, X, reset=False)
    if is_precomputed(kernel) and not sparse.issparse(X):
        n = model.shape_fit_[0]
        is_right = getattr(X, "shape", ())[1:] == (n,)
        if not is_right and (shape := check_array(X, input_name="X").shape)[1] != n:
            raise ValueError(
                f"X has {shape[1]} features, but {type(model).__name__} is expecting {n} features "
                f"as input: a precomputed kernel must have shape {(shape[0], n)}, one column for "
                "each training point"
            )
    return _matrix(model, kernel, X, reset=False)


def as_given(X: Matrix) -> Any:
    return X.items if isinstance(X, UserRows) else X


def _matrix(model: Any, kernel: Any, X: Any, reset: bool) -> Matrix:
    if is_precomputed(kernel) and sparse.issparse(X):
        raise TypeError("Sparse precomputed kernels cannot be used; pass X.toarray()")
    X = checked_rows(model, X, reset)
    return type(X)(to_csr(X)) if sparse.issparse(X) and not is_tidy(X) else X


def _user_rows(model: Any, X: Any, reset: bool) -> UserRows:
    rows = UserRows.of(X)
    if not rows.shape[0]:
        raise ValueError("X has 0 samples; it needs at least one")
    if hasattr(X, "shape") and len(X.shape) == 2:
        check_columns(model, X, reset)
    elif not reset and hasattr(model, "n_features_in_"):  # it was trained on a table
        check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    return rows
