"""From a scenario's settings to the runs that it asks for, or to how its table is read."""

import math
from pathlib import Path
from typing import Any

from runcast.config.schema import Config, CutoffSettings, Scenario, Target
from runcast.errors import RuncastError
from runcast.registry import SOLVERS
from runcast.runs.command import ExternalSolver, solver_placeholders
from runcast.runs.design import Ladder
from runcast.runs.outcome import Cutoff
from runcast.runs.request import Aim, Request
from runcast.runs.solver_files import dependencies, files_behind, path_with
from runcast.runs.store import finite_limits

EXTERNAL_SECONDS = 3600.0  # where a scenario limits only steps


def request_for(
    config: Config, name: str, scenario: Scenario, solver: dict[str, Any], problem: str
) -> Request:
    assert scenario.cutoff is not None
    counts_steps, short = _counts_steps(solver), scenario.short_runs
    if scenario.measure == "steps" and not counts_steps:
        lacks = "`trace` has no group named steps" if "steps" in solver else "`steps` is missing"
        raise ValueError(f"steps cannot be the measure, since the solver's {lacks}")
    target = scenario.target or Target()
    long_cutoff = (optimises(solver) and target.long_cutoff) or scenario.cutoff
    if (
        max(scenario.cutoff.seconds or 0, long_cutoff.seconds or 0)
        >= 60 * config.cluster.wall_minutes
    ):
        raise ValueError("its cutoff does not fit into one job; raise cluster.wall_minutes")
    cutoff = short_cutoff = _cutoff(scenario.cutoff, scenario, solver)
    if short:
        short_cutoff = Cutoff(
            *map(min, cutoff, _cutoff(short.cutoff, scenario, solver), strict=True)
        )
        if short_cutoff == cutoff:
            raise ValueError("the cutoff of short_runs must be below that of the scenario")
    if scenario.curves and "command" in solver:
        if "trace" not in solver:
            raise ValueError("curves need the solver to have a `trace` pattern")
        counts_steps = counts_steps and "(?P<steps>" in solver["trace"]
        if scenario.measure == "steps" and not counts_steps:
            raise ValueError("curves in steps need a group named steps in the solver's `trace`")
    aim = None
    if optimises(solver):
        if isinstance(target.optima, Path) and not target.optima.is_file():
            raise ValueError(f"no such file of optima: {target.optima}")
        long_limits = finite_limits(_cutoff(long_cutoff, scenario, solver))
        aim = Aim(**target.model_dump(exclude={"long_cutoff"}), long_limits=long_limits)
    request = Request(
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
        short_runs=short.runs if short else 0,
        short_limits=finite_limits(short_cutoff) if short else {},
        aim=aim,
        traced_runs=min(scenario.curves.runs, scenario.runs) if scenario.curves else 0,
    )
    return request if scenario.design == "uniform" else _adaptive(request, scenario)


def _adaptive(request: Request, scenario: Scenario) -> Request:
    least_runs = max(n for n in (1, *scenario.forecast_cores) if n <= request.runs)
    if request.measure == "steps" and not request.stops_at_steps:  # so no cutoff would save time
        runs = max(round(scenario.time_share * request.runs), least_runs, request.traced_runs)
        return request.model_copy(update={"runs": runs})
    ladder = Ladder(
        runs=request.runs,
        time_share=scenario.time_share,
        least_runs=least_runs,
        least_full_runs=request.traced_runs,
        # Many programs take only whole seconds as their limit.
        tick=1 if request.measure == "steps" or request.is_external else 1e-4,
    )
    return request.model_copy(update={"ladder": ladder})


def optimises(solver: dict[str, Any]) -> bool:
    """Whether its runs are solved by reaching a target."""
    return SOLVERS[solver["builtin"]].optimises if "builtin" in solver else "solved" not in solver


def _counts_steps(solver: dict[str, Any]) -> bool:
    if "builtin" in solver:
        return True
    return "steps" in solver and ("solved" in solver or "(?P<steps>" in solver["trace"])


def _cutoff(given: CutoffSettings, scenario: Scenario, solver: dict[str, Any]) -> Cutoff:
    if "builtin" in solver:
        return Cutoff(given.steps or math.inf, given.seconds or math.inf)
    told_steps = "cutoff_steps" in solver_placeholders(solver)
    knows_steps = told_steps or _counts_steps(solver)
    if told_steps and given.steps is None:
        raise ValueError("the solver's command has {cutoff_steps}, so the cutoff needs steps")
    if given.seconds is None and not knows_steps:
        raise ValueError("the solver neither takes nor reports steps; cut off by seconds")
    seconds = given.seconds or EXTERNAL_SECONDS
    steps = given.steps if knows_steps and given.steps else math.inf
    return Cutoff(steps, seconds, scenario.wall_seconds or 3 * seconds + 2, scenario.memory_mb)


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
    if misplaced := own_keys & {"solver", "runs", "design", "short_runs", "target", "races"}:
        raise ValueError(f"with runs_from no run is made, so remove {min(misplaced)!r}")
    columns = dict(scenario.columns)
    if scenario.measure and "measure" in own_keys:
        columns.setdefault("time", scenario.measure)
    cutoff = next(iter(limits.values()), None)
    if stray := columns.keys() & ({"status"} if scenario.traces_from else {"run", "quality"}):
        raise ValueError(f"columns: this kind of table has no {min(stray)!r}")
    if curves := scenario.traces_from and scenario.wanted_curves:
        if scenario.runs_from or cutoff:
            raise ValueError(
                "with traces_from, the traces give the runs; remove runs_from and cutoff"
            )
        given = curves.model_dump(include={"maximise", "bound"})
        return {"columns": columns, "algorithm": scenario.algorithm, **given}
    if scenario.curves and "curves" in own_keys:
        raise ValueError("curves need traces; give traces_from in place of runs_from")
    return {"columns": columns, "algorithm": scenario.algorithm, "cutoff": cutoff}
