"""The runs that a scenario asks for, in the form that is handed from job to job."""

from pathlib import Path
from typing import Any, Literal, get_args

from runcast.runs.command import solver_placeholders
from runcast.runs.design import Ladder
from runcast.runs.outcome import Cutoff
from runcast.settings import Settings

Part = Literal["long", "traced", "full", "adaptive", "short"]
PARTS = get_args(Part)


class Aim(Settings):
    """How the targets of a solver that optimises are set."""

    gap: float = 0.0
    optima: Path | dict[str, float] | None = None
    long_runs: int = 0
    long_limits: dict[str, float] = {}
    shared: bool = True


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
    aim: Aim | None = None
    traced_runs: int = 0  # the first so many, for curves
    ladder: Ladder | None = None  # under the adaptive design
    part: Part = "full"
    first_run: int = 0

    @property
    def parts(self) -> list[Request]:
        """Any long runs, the full ones, any that adapt and any short ones, in order of making.

        Long runs take the first seeds, so their traces spare those full runs.
        """
        aim, full = self.aim or Aim(), self.ladder.full_runs if self.ladder else self.runs
        long = {"part": "long", "runs": aim.long_runs, "limits": aim.long_limits}
        short = {"part": "short", "runs": self.short_runs, "limits": self.short_limits}
        changes: list[dict[str, Any]] = [
            long,
            {"runs": full},
            {"part": "adaptive", "first_run": full, "runs": self.runs - full, "traced_runs": 0},
            short | {"first_run": self.runs, "traced_runs": 0},
        ]
        if 0 < (traced := self.traced_runs) < full and self.traces_on_request:
            rest = {"first_run": traced, "runs": full - traced, "traced_runs": 0}
            changes[1:2] = {"part": "traced", "runs": traced}, rest
        return [part for change in changes if (part := self.model_copy(update=change)).runs]

    @property
    def is_short(self) -> bool:
        """Whether this part's runs may stop well before the scenario's cutoff."""
        return self.part in ("adaptive", "short")

    @property
    def traces_on_request(self) -> bool:
        """Other solvers' runs have a trace always, or never."""
        return not self.is_external and self.aim is None

    @property
    def maximise(self) -> bool:
        return bool(self.solver.get("maximise"))

    @property
    def cutoff(self) -> Cutoff:
        return Cutoff(**self.limits)

    def lowered(self, limit: Any) -> Cutoff:
        return self.cutoff._replace(**{self.measure: limit})

    @property
    def is_external(self) -> bool:
        return "command" in self.solver

    @property
    def stops_at_steps(self) -> bool:
        """Whether a run ends at a cutoff in steps, or is only censored there afterwards."""
        return not self.is_external or "cutoff_steps" in solver_placeholders(self.solver)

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
