"""The runs that a scenario asks for, in the form that is handed from job to job."""

from pathlib import Path
from typing import Any, Literal

from runcast.runs.command import placeholders
from runcast.runs.outcome import Cutoff
from runcast.settings import Settings


class Request(Settings):
    scenario: str
    store: Path
    problem: str
    solver: dict[str, Any]  # {builtin, parameters}, or the fields of an ExternalSolver
    seed: int
    runs: int
    limits: dict[str, float]
    measure: Literal["steps", "seconds"]
    cpu_model: str | None = None
    pool_cpu_models: bool = False
    crash_retries: int = 0
    short_runs: int = 0  # further runs, under limits of their own
    short_limits: dict[str, float] = {}
    first_run: int = 0

    @property
    def parts(self) -> list["Request"]:
        """The full runs, then any short ones, each under one cutoff."""
        short = {"first_run": self.runs, "runs": self.short_runs, "limits": self.short_limits}
        return [self, self.model_copy(update=short)] if self.short_runs else [self]

    @property
    def cutoff(self) -> Cutoff:
        return Cutoff(**self.limits)

    @property
    def is_external(self) -> bool:
        return "command" in self.solver

    @property
    def stops_at_steps(self) -> bool:
        """Whether a run ends at a cutoff in steps, or is only censored there afterwards."""
        return not self.is_external or "cutoff_steps" in placeholders(self.solver["command"])

    @property
    def doubts_seed(self) -> bool:
        return self.is_external and bool(self.solver.get("seeded", True))

    @property
    def key_column(self) -> str:
        """The digest by which the store knows an instance."""
        return "bytes_digest" if self.is_external else "digest"

    @property
    def lock(self) -> Path:
        return self.store / "locks" / self.scenario
