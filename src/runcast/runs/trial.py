"""A brief trial of a scenario's solver, whose runs are not stored."""

import math
import sys
import time
from pathlib import Path

import pandas as pd

from runcast.registry import PROBLEMS
from runcast.runs import health
from runcast.runs.request import Request
from runcast.runs.results import seed_is_ignored_in
from runcast.runs.runners import open_solver
from runcast.seeds import probe_seed

INSTANCES, SEEDS = 4, 3
RUN_SECONDS, SECONDS_FOR_MORE_SEEDS = 1.0, 1.0
COLUMNS = ["instance", "seed", "status", "steps", "seconds", "memory_mb", "trace_points", "output"]


def try_solver(request: Request, files: dict[str, Path]) -> pd.DataFrame:
    print(f"Trying {request.scenario}", file=sys.stderr, flush=True)
    full, file_format, rows = request.cutoff, PROBLEMS[request.problem].file_format(), []
    brief = full._replace(
        seconds=min(full.seconds, RUN_SECONDS), wall_seconds=min(full.wall_seconds, 3 * RUN_SECONDS)
    )
    with open_solver(request.solver, file_format, request.store, bool(request.traced_runs)) as bind:
        for name, path in files.items():
            loaded = file_format.load(path)
            run, first_seed = bind(path, loaded.instance), probe_seed(loaded.digest, "trial")
            deadline = time.monotonic() + SECONDS_FOR_MORE_SEEDS
            for seed in range(first_seed, first_seed + SEEDS):
                outcome = run(seed, brief)
                points = None if outcome.trace is None else len(outcome.trace)
                rows.append(
                    {"instance": name, "seed": seed, "trace_points": points, **outcome._asdict()}
                )
                if time.monotonic() > deadline:
                    break
    return pd.DataFrame(rows, columns=COLUMNS)


def faults_in_trial(trial: pd.DataFrame, request: Request) -> list[str]:
    """What would stop the scenario."""
    faults, name = [], request.scenario
    failed = trial[trial.status.isin(["error", "memout"])]
    if 2 * len(failed) > len(trial):
        faults.append(
            f"{name}: {len(failed)} of {len(trial)} runs failed. {failed.output.iloc[-1]}"
        )
    # A solver that stops at its own cutoff in steps may never be stopped as it was here.
    stops_itself = request.stops_at_steps and math.isfinite(request.cutoff.steps)
    must_count = ["solved"] if stops_itself else ["solved", "cutoff"]
    uncounted = trial[trial.steps.isna() & trial.status.isin(must_count)]
    if request.measure == "steps" and len(uncounted):
        first = uncounted.iloc[0]
        faults.append(str(health.reports_no_steps(name, first.status, first.output)))
    if request.doubts_seed and seed_is_ignored_in(trial, trial.instance.nunique()):
        faults.append(str(health.seed_is_ignored(name)))
    return faults
