"""numba decorators, with a cache that is safe to share between nodes.

numba's own cache misses edits to a callee in another file, and two kinds of CPU that fill one cache
at the same moment can end up with each other's machine code. So each combination of source, CPU and
numba version gets a folder of its own, outside the (possibly read-only) install.
"""

import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba

from runcast.files import digest_bytes

PACKAGE = Path(__file__).parent

# Without the runtime there is no reference counting, which would cost more than a flip does.
# The price: compiled functions cannot allocate, so callers pass every array in.
OPTIONS = {"_nrt": False, "error_model": "numpy", "nogil": True}


def inline(function: Callable[..., Any]) -> Any:
    """Compile a helper into its callers, where constant arguments remove its branches."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)(function)


def kernel(function: Callable[..., Any], variant: str = "") -> Any:
    """Compile and cache a function that Python calls, always with the same argument types."""
    folder = cache_folder(function.__module__.split(".")[1], variant)
    users_choice = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        return numba.njit(cache=folder is not None, **OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = users_choice


@functools.cache
def variant_of(compiled: Any, variant: str) -> Any:
    """A kernel again, for other argument types, which race for cache files as CPUs do."""
    return kernel(compiled.py_func, variant)


@functools.cache
def cache_folder(subpackage: str, variant: str) -> Path | None:
    """Where the subpackage's machine code is kept, or None if that cannot be written."""
    sources = [PACKAGE / name for name in ("jit.py", "intrinsics.py", "rng.py")]
    sources += sorted((PACKAGE / subpackage).rglob("*.py"))
    target = (
        numba.config.CPU_NAME or llvmlite.binding.get_host_cpu_name(),
        numba.config.CPU_FEATURES or llvmlite.binding.get_host_cpu_features().flatten(),
        numba.config.BOUNDSCHECK,
        numba.__version__,
        sys.version,
    )
    root = numba.config.CACHE_DIR or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    name = digest_bytes(repr(target).encode(), *(source.read_bytes() for source in sources))
    folder = Path(root, "runcast", name, variant)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
