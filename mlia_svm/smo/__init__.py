"""Sequential minimal optimisation (chapters 5 to 10). Every formula also runs on Fractions."""

from mlia_svm.smo.bias import (
    bias_b1,
    bias_b2,
    bias_interval,
    choose_bias,
    final_bias,
    in_low,
    in_up,
    signed_gradient,
)
from mlia_svm.smo.error_cache import ErrorCache
from mlia_svm.smo.pair import (
    best_end,
    clip,
    clip_bounds,
    curvature,
    errors,
    gain,
    recover_alpha1,
    unclipped_alpha2,
)
from mlia_svm.smo.platt import farthest_error, platt_smo
from mlia_svm.smo.second_order import second_order_smo
from mlia_svm.smo.selection import (
    argmax_up,
    argmin_low,
    second_order_choice,
    second_order_gain,
    stays_active,
)
from mlia_svm.smo.simplified import random_partner, simplified_smo, violators
from mlia_svm.smo.step import error_change, replay, take_step, tidy_pair, updated_errors
from mlia_svm.smo.weighted_step import weighted_bounds, weighted_step

__all__ = [
    "ErrorCache",
    "second_order_choice",
    "best_end",
    "bias_b1",
    "bias_b2",
    "bias_interval",
    "choose_bias",
    "clip",
    "clip_bounds",
    "curvature",
    "signed_gradient",
    "error_change",
    "errors",
    "farthest_error",
    "final_bias",
    "gain",
    "argmax_up",
    "stays_active",
    "argmin_low",
    "second_order_gain",
    "platt_smo",
    "random_partner",
    "recover_alpha1",
    "replay",
    "second_order_smo",
    "in_low",
    "in_up",
    "simplified_smo",
    "take_step",
    "tidy_pair",
    "unclipped_alpha2",
    "updated_errors",
    "violators",
    "weighted_bounds",
    "weighted_step",
]
