"""The limits that a run is given, and what comes of it."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

Status = Literal["solved", "cutoff", "memout", "error"]
STATUSES: tuple[Status, ...] = ("solved", "cutoff", "memout", "error")
LEAST_ON_A_CLOCK, MOST_ON_A_CLOCK = 1e-15, 2**62  # in any unit; less is as good as 0
Point = tuple[float | None, float, float]  # of a trace: steps, seconds and quality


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
    trace: list[Point] | None = None
    target: float | None = None  # the quality at which it was to stop


class Runner(Protocol):
    """A solver made ready for one instance. Only one that optimises is given a target."""

    def __call__(self, seed: int, cutoff: Cutoff, target: float | None = None) -> Outcome: ...

    def solution(self) -> str:
        """Of the latest run, if it was solved, in the problem's usual format."""


def first_to_reach(trace: Sequence[Point], target: float | None, maximise: bool) -> int | None:
    """The index of the first point that is as good as the target."""
    if target is None:
        return None
    meets = (point[2] >= target if maximise else point[2] <= target for point in trace)
    return next((index for index, is_met in enumerate(meets) if is_met), None)
