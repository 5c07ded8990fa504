"""From a scenario's settings to the runs that it asks for, or to how its table is read."""

import math
from pathlib import Path
from typing import Any

from runcast.config.schema import Config, Scenario
from runcast.errors import RuncastError
from runcast.runs.command import ExternalSolver, placeholders
from runcast.runs.outcome import Cutoff
from runcast.runs.request import Request
from runcast.runs.solver_files import dependencies, files_behind, path_with
from runcast.runs.store import finite_limits

EXTERNAL_SECONDS = 3600.0  # where a scenario limits only steps


def request_for(
    config: Config, name: str, scenario: Scenario, solver: dict[str, Any], problem: str
) -> Request:
    assert scenario.cutoff is not None
    cutoff = Cutoff(scenario.cutoff.steps or math.inf, scenario.cutoff.seconds or math.inf)
    counts_steps = "builtin" in solver or "steps" in solver
    if scenario.measure == "steps" and not counts_steps:
        raise ValueError("steps cannot be the measure, since the solver has no `steps` pattern")
    if "command" in solver:
        told_steps = "cutoff_steps" in placeholders(solver["command"])
        if told_steps and scenario.cutoff.steps is None:
            raise ValueError("the solver's command has {cutoff_steps}, so the cutoff needs steps")
        if scenario.cutoff.seconds is None and not (told_steps or counts_steps):
            raise ValueError("the solver neither takes nor reports steps; cut off by seconds")
        seconds = scenario.cutoff.seconds or EXTERNAL_SECONDS
        wall_seconds = scenario.wall_seconds or 3 * seconds + 2
        steps = cutoff.steps if told_steps or counts_steps else math.inf
        cutoff = Cutoff(steps, seconds, wall_seconds, scenario.memory_mb)
    if (scenario.cutoff.seconds or 0) >= 60 * config.cluster.wall_minutes:
        raise ValueError("its cutoff does not fit into one job; raise cluster.wall_minutes")
    return Request(
        scenario=name,
        store=config.store,
        problem=problem,
        solver=solver,
        seed=config.seed,
        runs=scenario.runs,
        limits=finite_limits(cutoff),
        measure=scenario.measure or ("steps" if counts_steps else "seconds"),
        cpu_model=scenario.cpu_model,
        pool_cpu_models=scenario.pool_cpu_models,
        crash_retries=scenario.crash_retries,
    )


def visible_files(settings: dict[str, Any], store: Path) -> list[str]:
    """The solver's files that can be found from here, which is not inside a conda environment."""
    if "builtin" in settings:
        return []
    solver = ExternalSolver(**settings)
    if solver.conda is None:
        files = files_behind(solver, store, path_with(solver.modules) if solver.modules else None)
    elif solver.conda.endswith((".yaml", ".yml")) and not Path(solver.conda).is_file():
        raise RuncastError(f"no such conda environment file: {solver.conda}")
    else:
        files = dependencies(solver)
    return list(map(str, files))


def reading_for(scenario: Scenario, own_keys: set[str]) -> dict[str, Any]:
    """A cutoff among the defaults is meant for runs that are still to be made."""
    limits = (
        scenario.cutoff.model_dump(exclude_none=True)
        if scenario.cutoff and "cutoff" in own_keys
        else {}
    )
    if len(limits) > 1:
        raise ValueError("imported runs have one cutoff, in the unit of their table")
    if misplaced := own_keys & {"solver", "runs"}:
        raise ValueError(f"with runs_from no run is made, so remove {min(misplaced)!r}")
    columns = dict(scenario.columns)
    if scenario.measure and "measure" in own_keys:
        columns.setdefault("time", scenario.measure)
    cutoff = next(iter(limits.values()), None)
    return {"columns": columns, "algorithm": scenario.algorithm, "cutoff": cutoff}
