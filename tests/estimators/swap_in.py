"""A pytest plugin that puts our seven classes into `sklearn.svm`, for scikit-learn's own tests.

    pytest -p tests.estimators.swap_in --pyargs sklearn.svm.tests.test_svm --outcomes=FILE

FILE gets JSON: for each test that builds one of them, its error, or null if it passed.
"""

import functools
import json
from pathlib import Path

import pytest
from sklearn import svm

import mlia_svm

NAMES = "SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM", "LinearSVC", "LinearSVR"
built, outcomes = [], {}


def noting(init):
    @functools.wraps(init)
    def noted(self, *args, **options):
        built.append(type(self))
        init(self, *args, **options)

    return noted


def pytest_addoption(parser):
    parser.addoption("--outcomes", type=Path, help="where to write the outcomes")


def pytest_configure():
    for name in NAMES:
        ours = getattr(mlia_svm, name)
        ours.__init__ = noting(ours.__init__)
        setattr(svm, name, ours)


def pytest_runtest_setup():
    built.clear()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if call.when == "call" and built and not report.skipped:
        name = f"{item.path.stem}::{item.name}"
        outcomes[name] = call.excinfo.exconly() if report.failed else None
    return report


def pytest_sessionfinish(session):
    if path := session.config.getoption("--outcomes"):
        path.write_text(json.dumps(outcomes, indent=1), encoding="utf-8")
