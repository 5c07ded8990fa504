"""Finding the solver that a race on the command line is for."""

import math
import os
from collections.abc import Mapping
from pathlib import Path

from runcast.config.load import load_config
from runcast.config.requests import EXTERNAL_SECONDS, optimises
from runcast.errors import RuncastError, unknown
from runcast.instances.naming import problem_of
from runcast.racing.race import Entrant
from runcast.registry import SOLVERS
from runcast.runs.command import solver_placeholders
from runcast.runs.direct import builtin_solver, usual_solver
from runcast.runs.outcome import Cutoff
from runcast.runs.solver_files import path_with
lazy from runcast.runs.targets import read_optima


def find_entrant(
    name: str | None, parameters: Mapping[str, str], config: Path, file: Path
) -> Entrant:
    """A solver of the config goes before a built-in one of that name."""
    solvers, store = {}, Path("store")
    if name and (config.exists() or name not in SOLVERS):
        settings = load_config([config])[0] if config.exists() else None
        if settings:
            solvers = {
                key + end: own
                for key, grid in settings.solvers.items()
                for end, own in grid.items()
            }
            store = settings.store
        if name not in (*solvers, *SOLVERS):
            raise RuncastError(unknown("solver", name, [*solvers, *SOLVERS]))
    solver = solvers.get(name or "") or {"builtin": name or usual_solver(file), "parameters": {}}
    if "builtin" in solver:
        own = builtin_solver(solver["builtin"], solver["parameters"] | dict(parameters))
        return Entrant(
            solver | {"parameters": own.model_dump()}, SOLVERS[solver["builtin"]].problem, store
        )
    for key in parameters.keys() - solver.get("parameters", {}).keys():
        raise RuncastError(unknown("parameter", key, solver.get("parameters", {})))
    if solver.get("modules"):
        os.environ["PATH"] = path_with(solver["modules"])
    return Entrant(
        solver | {"parameters": solver.get("parameters", {}) | dict(parameters)},
        problem_of(file),
        store,
    )


def race_cutoff(entrant: Entrant, steps: int | None, seconds: float | None) -> Cutoff:
    """None but those given. A command that takes a limit is told one that is out of reach."""
    told = set() if "builtin" in entrant.solver else solver_placeholders(entrant.solver)
    return Cutoff(
        steps or (2**31 - 1 if "cutoff_steps" in told else math.inf),
        seconds or (24 * EXTERNAL_SECONDS if "cutoff_seconds" in told else math.inf),
    )


def race_targets(entrant: Entrant, target: str | None, names: list[str]) -> dict[str, float]:
    """From a number for one instance, or a table."""
    if optimises(entrant.solver) != (target is not None):
        needs = (
            "takes no --target" if target else "needs a --target: a quality, or a table of optima"
        )
        raise RuncastError(f"this solver {needs}")
    if target is None:
        return {}
    try:
        targets = dict.fromkeys(names, float(target))
    except ValueError:
        targets = read_optima(Path(target))
    if absent := [name for name in names if not math.isfinite(targets.get(name, math.nan))]:
        raise RuncastError(f"{target} gives no target for {absent[0]!r}")
    return targets
