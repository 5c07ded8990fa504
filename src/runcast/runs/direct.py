"""Runs made on the spot, outside the store, with the seeds that the workflow would use."""

import contextlib
import socket
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from runcast.errors import RuncastError, unknown
from runcast.instances.format import Loaded
from runcast.instances.naming import likely_problem_of
from runcast.parallel import Progress
from runcast.registry import SOLVERS
from runcast.runs.builtin import BuiltinSolver
from runcast.runs.hardware import cpu_model
from runcast.runs.outcome import Cutoff, Outcome, first_to_reach
from runcast.seeds import run_seeds
from runcast.settings import explain


def usual_solver(file: Path) -> str:
    """The first that is built in for the file's problem, or else the first of all."""
    return [
        *(name for name, entry in SOLVERS.items() if entry.problem == likely_problem_of(file)),
        *SOLVERS,
    ][0]


def builtin_solver(name: str, parameters: Mapping[str, object]) -> BuiltinSolver:
    if name not in SOLVERS:
        raise RuncastError(f"{unknown('built-in solver', name, SOLVERS)} (others run from config)")
    try:
        return SOLVERS[name].load().model_validate(dict(parameters))
    except ValidationError as error:
        key, text = explain(error.errors()[0])
        raise RuncastError(f"{name}, parameter {key[0]}: {text}" if key else text) from None


def run_directly(
    solver: BuiltinSolver,
    loaded: Loaded,
    runs: int,
    seed: int,
    cutoff: Cutoff,
    target: float | None,
) -> tuple[pd.DataFrame, bool]:
    """The runs that finished, and whether Ctrl-C ended them early."""
    rows, progress = [], Progress("runs", runs)
    with contextlib.suppress(KeyboardInterrupt), solver.opened() as bind:
        run = bind(loaded.instance)
        for own_seed in run_seeds(seed, loaded.digest, runs).tolist():
            rows.append((own_seed, *run(own_seed, cutoff, target)))
            progress.advance()
    table = pd.DataFrame(rows, columns=["seed", *Outcome._fields])
    return table.assign(host=socket.gethostname(), cpu_model=cpu_model()), len(rows) < runs


def ended_at_best(table: pd.DataFrame) -> tuple[pd.DataFrame, float | None]:
    """Runs that had no target, as if the best that any of them found had been theirs."""
    table, traces = table.copy(), table.trace.dropna()
    best = min((point[2] for trace in traces for point in trace), default=None)
    for row, trace in traces.items():
        if (index := first_to_reach(trace, best, maximise=False)) is not None:
            table.loc[row, "wall_seconds"] *= trace[index][1] / table.seconds[row]
            table.loc[row, ["status", "steps", "seconds"]] = "solved", *trace[index][:2]
    return table, best
