import os
from contextlib import ExitStack

import pytest

from tests.browser.lab import find_chromium, running_lab


# Not for the whole run: Playwright holds an event loop, which would upset other tests.
@pytest.fixture(scope="package")
def lab(tmp_path_factory):
    chromium = find_chromium()
    if chromium is None:
        required = os.environ.get("CI") or os.environ.get("REQUIRE_BROWSER")
        (pytest.fail if required else pytest.skip)("there is no Chromium on PATH")
    with running_lab(tmp_path_factory.mktemp("lab"), chromium) as lab:
        yield lab


# Loading JupyterLab costs more than most tests do, so they share a window.
@pytest.fixture(scope="package")
def window(lab):
    with lab.window() as page:
        yield page


@pytest.fixture
def open_notebook(lab, window):
    """`open_notebook("00_start.ipynb")` gives a `Notebook`, not yet run, with its `.page`.

    A test that changes the window for good asks for one of its own.
    """
    with ExitStack() as stack:
        yield lambda name, own_window=False: stack.enter_context(
            lab.open(name, None if own_window else window)
        )
