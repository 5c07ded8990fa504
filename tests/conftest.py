import importlib.util
import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings

# Tests run side by side, and spinning BLAS threads would starve each other.
os.environ["MPLBACKEND"] = "agg"
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
# A shell starts background jobs with Ctrl-C ignored, and tests that send it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.register_profile("long", max_examples=3000, deadline=None, database=None)
settings.load_profile("quick")


def skip_or_fail(reason):
    """CI has everything, so there a skip would hide a fault."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        skip_or_fail(f"the reference data is not at {folder}")
    return folder


@pytest.fixture(scope="session")
def elkai():
    return importlib.util.find_spec("elkai") or skip_or_fail("the extra [lkh] is not installed")


@pytest.fixture
def program():
    return lambda name: shutil.which(name) or skip_or_fail(f"{name} is not installed")


@pytest.fixture
def random():
    import numpy as np

    return np.random.RandomState(1)
