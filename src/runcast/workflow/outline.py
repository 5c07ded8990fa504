"""All that the rules know of an experiment, as plain data.

Snakemake does not notice a changed parameter once `.snakemake/` is gone, and a queued cluster job
reads the config anew when it starts. So no job sees the config. Each reads a settings file that is
named by its content, and cluster jobs find theirs in the outline frozen when the workflow started.
"""

import contextlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from runcast.files import read_json, write_json
from runcast.runs.locks import locked

WORK, LOGS = "results/_work", "results/_logs"
PILOT_WORKERS_ON_A_CLUSTER = 4
STATE = Path(".snakemake", "runcast")
FROZEN = STATE / "outline.json"

_held_until_exit = contextlib.ExitStack()


@dataclass(frozen=True)
class Outline:
    store: str
    wall_minutes: int
    settings: dict[str, dict[str, str]]  # the files, by script and wildcards
    instance_sets: dict[str, dict[str, Any]]
    solvers: dict[str, dict[str, Any]]
    scenarios: dict[str, dict[str, Any]]
    rivals: list[str]  # the scenarios that are compared with others

    @classmethod
    def frozen(cls) -> Self:
        return cls(**read_json(FROZEN))

    def freeze(self) -> None:
        """Claim the working folder. Snakemake's own lock would outlive a SIGKILL."""
        _held_until_exit.enter_context(locked(STATE / "lock", "another workflow here", wait=False))
        write_json(FROZEN, asdict(self))

    def minutes(self, wanted: float, attempt: int) -> int:
        return min(round(wanted * 2 ** (attempt - 1)), self.wall_minutes)
