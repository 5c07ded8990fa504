"""A quicker end for runcast's own processes."""

import atexit
import gc


def skip_last_collection() -> None:
    """Searching numba and pandas for garbage at exit takes a quarter of a short command's time."""
    atexit.register(gc.freeze)
