import gc
import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# At the default of 700, the garbage collector takes a tenth of the workers' time.
gc.set_threshold(20_000)


@pytest.fixture(scope="module", autouse=True)
def short_garbage_collections():
    """What outlives a file of tests lives to the end, so the collector need not visit it again."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_interrupts():
    """A script's background job starts with SIGINT ignored, and tests of Ctrl+C would hang."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def reference_data():
    """Public data sets with published answers, kept beside the project and not in it."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("the reference data sets are not in ../shared/data")
    return folder
