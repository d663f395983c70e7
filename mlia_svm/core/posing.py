"""The five formulations as `mlia_svm.core` exports them, with their arguments checked.

A finished dual cannot show every fault: in `nu_svc`, a negative weight looks like the other label.
"""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any

import numpy as np

from mlia_svm.core import formulations
from mlia_svm.core.checks import (
    Array,
    finite_array,
    finite_number,
    non_negative_number,
    positive_number,
)
from mlia_svm.core.problem import training_labels
from mlia_svm.core.qp import DualProblem


def _checked(formulation: Callable[..., DualProblem]) -> Callable[..., DualProblem]:
    @wraps(formulation)
    def pose(*args: Any, **named: Any) -> DualProblem:
        given = signature(formulation).bind(*args, **named).arguments
        first, values = next(iter(given.items()))
        if np.ndim(values) != 1 or not len(values):
            raise ValueError(
                f"{first} must be 1-D, with an entry for each point, but has shape "
                f"{np.shape(values)}"
            )
        n = len(values)
        return formulation(**{name: _argument(name, v, n) for name, v in given.items()})

    return pose


def _argument(name: str, value: Any, n: int) -> Any:
    match name:
        case "y":
            return training_labels(value, n)
        case "z":
            return finite_array(name, value)
        case "s":
            return _weights(value, n)
        case "nu" if not 0 < finite_number(name, value) <= 1:
            raise ValueError(f"nu must be above 0 and at most 1, got {value!r}")
        case "epsilon":
            return non_negative_number(name, value)
    return positive_number(name, value)


def _weights(s: Any, n: int) -> Array:
    weights = finite_array("s", s)
    if weights.shape not in ((), (n,)):
        raise ValueError(
            f"s must have shape ({n},), one weight per point, not {weights.shape}"
        )
    if weights.min() <= 0:
        raise ValueError(
            f"the weights s must be positive, but one is {weights.min():g}; to ignore a "
            "point, leave it out"
        )
    return weights


c_svc = _checked(formulations.c_svc)
epsilon_svr = _checked(formulations.epsilon_svr)
one_class = _checked(formulations.one_class)
nu_svc = _checked(formulations.nu_svc)
nu_svr = _checked(formulations.nu_svr)
