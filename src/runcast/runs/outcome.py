"""The limits that a run is given, and what comes of it."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

Status = Literal["solved", "cutoff", "memout", "error"]
STATUSES: tuple[Status, ...] = ("solved", "cutoff", "memout", "error")


class Cutoff(NamedTuple):
    """A run stops at whichever limit it meets first. Built-in solvers have only the first two."""

    steps: float = math.inf
    seconds: float = math.inf  # of CPU time
    wall_seconds: float = math.inf
    memory_mb: float = math.inf


class Outcome(NamedTuple):
    status: Status
    steps: int | None
    seconds: float
    wall_seconds: float
    memory_mb: float | None = None
    output: str | None = None  # why the run failed, and how its output ended
    trace: list[tuple[float | None, float, float]] | None = None  # steps, seconds, quality


# A solver made ready for one instance: seed and cutoff in, outcome out.
Runner = Callable[[int, Cutoff], Outcome]
