"""A kernel function compares the user's own objects, such as token lists or DataFrame rows."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import _safe_indexing  # public, in spite of its name


@dataclass(frozen=True)
class UserRows:
    """Any sequence, indexed as the rows of a matrix are. A piece has the type of the whole."""

    items: Any

    @classmethod
    def of(cls, X: Any) -> "UserRows":
        if sparse.issparse(X):
            return cls(X.tocsr())
        if isinstance(X, str) or not hasattr(X, "__len__"):
            raise ValueError(f"X must be a sequence of rows, got {type(X).__name__}")
        if isinstance(X, list | tuple):
            with suppress(ValueError):  # rows of unequal lengths
                if (numbers := np.array(X)).dtype.kind in "biuf":
                    return cls(numbers)
        return cls(X)

    @property
    def shape(self) -> tuple[int]:
        return (
            self.items.shape[0] if sparse.issparse(self.items) else len(self.items),
        )

    def __getitem__(self, rows: Any) -> "UserRows":
        if isinstance(self.items, np.ndarray):
            return UserRows(self.items[rows])
        return UserRows(_safe_indexing(self.items, rows))


@dataclass(frozen=True, repr=False)
class UserKernel:
    function: Callable[[Any, Any], Any]

    def __call__(self, A: UserRows, B: UserRows) -> Any:
        return self.function(A.items, B.items)

    def __repr__(self) -> str:
        return repr(self.function)
