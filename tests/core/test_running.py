import subprocess
import sys

import numpy as np
import pytest

from mlia_svm import ConvergenceWarning, Problem, certify, solve, trace
from mlia_svm.datasets import make_blobs

BLOBS = Problem(*make_blobs())


def test_the_same_seed_gives_the_same_run_and_another_seed_does_not():
    first, again, other = (trace(BLOBS, "simplified", seed=seed) for seed in (1, 1, 2))
    assert first.steps == again.steps != other.steps
    np.testing.assert_array_equal(
        solve(BLOBS, "simplified", seed=1).alpha, first.solution.alpha
    )


def test_a_trace_can_be_wound_to_any_step():
    run = trace(BLOBS, "simplified")
    assert len(run) == run.solution.n_steps
    assert run[-1].kernel_evaluations == run.solution.kernel_evaluations == BLOBS.n**2
    np.testing.assert_array_equal(run.model_after(len(run)).alpha, run.solution.alpha)
    duals = [
        certify(BLOBS, run.model_after(count)).dual for count in range(len(run) + 1)
    ]
    np.testing.assert_allclose(run.dual_values(), duals)
    with pytest.raises(ValueError, match="steps"):
        run.model_after(len(run) + 1)


@pytest.mark.parametrize(
    "limit",
    [
        {"method": "simplified", "max_tries": 5},
        {"method": "simplified", "patience": 1},
        {"method": "simplified", "tol": 1e-300},
        {"tol": 1e-300},
        *(
            {"method": name, "max_steps": 3}
            for name in ("platt", "second_order", "incas", "fast")
        ),
    ],
)
def test_stopping_short_is_never_silent(limit):
    with pytest.warns(
        ConvergenceWarning, match="Try a (smaller C|larger tol)"
    ) as caught:
        solution = solve(BLOBS, **limit)
    assert not solution.converged and "NOT converged" in repr(solution)
    assert f"gap is {certify(BLOBS, solution).gap:.3g}" in str(caught[0].message)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"method": "newton"}, "unknown method 'newton'.*simplified"),
        ({"tol": 0}, "tol must be"),
        ({"method": "simplified", "max_tries": 0}, "max_tries must be"),
        ({"method": "simplified", "patience": 1.5}, "patience must be"),
        ({"method": "platt", "fallbacks": "no"}, "fallbacks must be True or False"),
        ({"method": "platt", "max_steps": 0}, "max_steps must be"),
        ({"method": "second_order", "rule": "best"}, "unknown rule.*most_violating"),
        ({"method": "second_order", "cache_mb": 0}, "cache_mb must be"),
        ({"method": "incas", "start": "middle"}, "unknown start.*rough_lines"),
        ({"method": "incas", "start": np.eye(40)[0]}, r"sum\(alpha \* y\) = 0"),
        ({"method": "incas", "start": [0, 0]}, r"shape \(40,\)"),
        ({"method": "fast", "block_size": 9000}, "block_size must be"),
        ({"seed": -1}, "seed must be"),
        ({"seed": None}, "seed must be"),
        ({"max_iter": 5}, "no option 'max_iter'.*max_steps"),
        ({"patience": 5}, "For patience, pass method='simplified'"),
        ({"problem": BLOBS.X}, "expected a Problem"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        solve(**{"problem": BLOBS} | arguments)


def test_a_readable_solver_loads_no_heavy_library():
    script = (
        "import sys, mlia_svm as m; m.solve(m.Problem([[0], [1]], [-1, 1]), 'incas');"
        "print(*{name.split('.')[0] for name in sys.modules})"
    )
    loaded = set(
        subprocess.check_output([sys.executable, "-c", script], text=True).split()
    )
    assert "numpy" in loaded
    assert not loaded & {
        "matplotlib",
        "ipywidgets",
        "numba",
        "dask",
        "sklearn",
        "sympy",
    }


def test_the_estimators_load_no_reader_of_files_and_no_dask():
    script = "import sys; from mlia_svm import SVC; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numba" in loaded and not {"mlia_svm.datasets", "dask"} & set(loaded)
