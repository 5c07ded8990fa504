"""The machine that a run is timed on."""

import functools
import os
import platform
import re
from pathlib import Path


@functools.cache
def cpu_model() -> str:
    """Cloud hosts give many generations one name, so the family and model numbers are added."""
    info = Path("/proc/cpuinfo")
    first_core = info.read_text().split("\n\n")[0] if info.exists() else ""
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", first_core, re.MULTILINE))
    name = " ".join(fields.get("model name", platform.machine()).split())
    keys = ("cpu family", "model", "CPU implementer", "CPU part")
    numbers = "/".join(fields[key] for key in keys if key in fields)
    return f"{name} [{numbers}]" if numbers else name


def usable_cores() -> int:
    """Those that a scheduler or a container has left to this process."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
