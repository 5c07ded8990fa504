"""Runs made on the spot, outside the store, with the seeds that the workflow would use."""

import socket
from collections.abc import Mapping

import pandas as pd
from pydantic import ValidationError

from runcast.errors import RuncastError, unknown
from runcast.instances.format import Loaded
from runcast.parallel import Progress
from runcast.registry import SOLVERS
from runcast.runs.builtin import BuiltinSolver
from runcast.runs.hardware import cpu_model
from runcast.runs.outcome import Cutoff, Outcome
from runcast.seeds import run_seeds
from runcast.settings import explain


def builtin_solver(name: str, parameters: Mapping[str, object]) -> BuiltinSolver:
    if name not in SOLVERS:
        raise RuncastError(f"{unknown('built-in solver', name, SOLVERS)} (others run from config)")
    try:
        return SOLVERS[name].load().model_validate(dict(parameters))
    except ValidationError as error:
        key, text = explain(error.errors()[0])
        raise RuncastError(f"{name}, parameter {key[0]}: {text}") from None


def run_directly(
    solver: BuiltinSolver, loaded: Loaded, runs: int, seed: int, cutoff: Cutoff
) -> tuple[pd.DataFrame, bool]:
    """The runs that finished, and whether Ctrl-C ended them early."""
    run, rows, progress = solver.bind(loaded.instance), [], Progress("runs", runs)
    try:
        for own_seed in run_seeds(seed, loaded.digest, runs).tolist():
            rows.append((own_seed, *run(own_seed, cutoff)))
            progress.advance()
    except KeyboardInterrupt:
        pass
    table = pd.DataFrame(rows, columns=["seed", *Outcome._fields])
    return table.assign(host=socket.gethostname(), cpu_model=cpu_model()), len(rows) < runs
