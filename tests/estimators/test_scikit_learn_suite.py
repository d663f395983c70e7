"""scikit-learn's installed tests of its SVMs, run with our seven classes in their place."""

import json
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
import sklearn

ROOT = Path(__file__).parents[2]
MODULES = "sklearn.svm.tests.test_svm", "sklearn.svm.tests.test_sparse"

# Each kind of failure: the tests' names, and words that their errors must hold.
PRIVATE_ATTRIBUTES = {
    "test_tweak_params": "Arrays are not equal",  # it sets _dual_coef_
    "test_gamma_scale": "_gamma",
    "test_svc_raises_error_internal_representation": "_n_support",
}
WORDINGS = {
    "test_svc_nonfinite_params*": "overflows",
    "test_libsvm_convergence_warnings*": "stopped short",
    "test_timeout*": "stopped short",
}
# Under the words with which docs/estimators.md lists each.
DIFFERENCES = {
    "A negative weight": {"test_negative_weight*": "must not be negative"},
    "Sparse rows for a model fitted on dense": {"test_bad_input*": "DID NOT RAISE"},
    '`break_ties=True` with `"ovo"`': {"test_svc_invalid_break_ties*": "Expected 2D"},
    "`probability`, `probA_` and `probB_`": {
        "test_probability_raises_futurewarning*": "DID NOT WARN",
        "test_svc_nusvc_probA_probB_deprecated*": "DID NOT WARN",
    },
    "A kernel function": {
        "test_custom_kernel_not_array_input*": "IndexError",
        "test_svr_errors": "one value for each row",
    },
    '`multi_class="crammer_singer"`': {"*crammer_singer*": "not supported"},
    "`intercept_scaling`": {"*liblinear_intercept_handling": "None == 1"},
    "`dual`": {"test_linearsvc_parameters*": "DID NOT RAISE"},
    "`max_iter` of the linear": {"test_linear_svm_convergence_warnings*": "WARN"},
}


def is_explained(test, error):
    return any(
        fnmatchcase(test.partition("::")[2], name) and words in error
        for known in (PRIVATE_ATTRIBUTES, WORDINGS, *DIFFERENCES.values())
        for name, words in known.items()
    )


@pytest.mark.skipif(
    not sklearn.__version__.startswith("1.9."),
    reason="the known failures are those of scikit-learn 1.9's tests",
)
def test_85_per_cent_pass_and_each_failure_is_explained(tmp_path):
    results, settings = tmp_path / "outcomes.json", tmp_path / "pytest.ini"
    settings.touch()  # ours make some warnings errors
    options = f"--config-file={settings}", f"--outcomes={results}", "--tb=no"
    command = sys.executable, "-m", "pytest", "-p", "tests.estimators.swap_in"
    run = subprocess.run(
        [*command, *options, "--pyargs", *MODULES], cwd=ROOT, capture_output=True
    )
    assert run.returncode in (0, 1) and results.exists(), run.stdout + run.stderr
    outcomes = json.loads(results.read_text(encoding="utf-8"))
    failures = {test: error for test, error in outcomes.items() if error}

    assert not {t: e for t, e in failures.items() if not is_explained(t, e)}
    assert len(outcomes) >= 280 and len(failures) <= 0.15 * len(outcomes)
    manual = (ROOT / "docs" / "estimators.md").read_text(encoding="utf-8")
    assert not [words for words in DIFFERENCES if f"\n| {words}" not in manual]
