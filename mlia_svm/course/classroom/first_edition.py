"""The migration of a first-edition course folder, made in the kernel that grades it.

Its given cells, and its students' work, import functions that have since been renamed.
Rewriting their code could clash with a student's own names, and would change what the
marker reads. So the old names are bound in that kernel, and nowhere else.
"""

from importlib import import_module

RENAMED = {
    "core": {
        "BlockStep": "WorkingSetStep",
        "clearance": "geometric_margin",
        "street_width": "margin_width",
    },
    "smo": {
        "best_ceiling": "second_order_choice",
        "edge_bias": "signed_gradient",
        "highest_floor": "argmax_up",
        "in_play": "stays_active",
        "lowest_ceiling": "argmin_low",
        "peak_gain": "second_order_gain",
        "sets_ceiling": "in_low",
        "sets_floor": "in_up",
    },
    "pegasos": {
        "balanced": "make_feasible",
        "find_violators": "find_margin_errors",
        "shuffled_passes": "shuffled_epochs",
        "violators": "margin_errors",
    },
    "viz": {
        "draw_demands": "draw_bias_bounds",
        "draw_shortfalls": "draw_slacks",
        "frame_demands": "frame_bias_bounds",
    },
    "course": {"first_breach": "first_violation"},
}


def bind_old_names() -> None:
    for package, names in RENAMED.items():
        module = import_module(f"mlia_svm.{package}")
        for old, new in names.items():
            renamed = getattr(module, new)
            for home in module, import_module(renamed.__module__):
                setattr(home, old, renamed)
        module.__all__.extend(names)
