"""A scenario's finished runs as tables, once they have been found fit for use."""

import functools

import numpy as np
import pandas as pd

from runcast.errors import RuncastError
from runcast.runs import health
from runcast.runs.merge import Merged
from runcast.runs.request import Request

RUN_COLUMNS = [
    *("instance", "seed", "status", "steps", "seconds"),
    *("unit", "wall_seconds", "memory_mb", "host", "cpu_model", "short"),
]


def check_runs(merged: Merged, request: Request) -> None:
    """Raise an error if the runs so far cannot give a true result."""
    runs = merged.runs[merged.runs.settled]
    models = runs.cpu_model.unique()
    if request.measure == "seconds" and len(models) > 1 and not request.pool_cpu_models:
        counts = ", ".join(f"{m!r} ({(runs.cpu_model == m).sum()} runs)" for m in sorted(models))
        raise RuncastError(
            f"{request.scenario}: its seconds come from different CPUs: {counts}. Set `cpu_model` "
            "to one of them, which makes the other runs again, or set `pool_cpu_models: true`"
        )
    instances = merged.runs.key.nunique()
    if request.doubts_seed and seed_is_ignored_in(runs.drop_duplicates("record"), instances):
        raise health.seed_is_ignored(request.scenario)


def seed_is_ignored_in(runs: pd.DataFrame, instances: int) -> bool:
    counted = (runs.status == "solved") & runs.steps.notna()
    steps = runs.steps.astype(object).where(counted, None).groupby(runs.instance, observed=True)
    return bool(health.ignores_seed((list(own) for _, own in steps), instances))


def run_table(runs: pd.DataFrame, unit: str) -> pd.DataFrame:
    table = runs.assign(unit=pd.Categorical([unit])[np.zeros(len(runs), int)]).reindex(
        columns=RUN_COLUMNS
    )
    return table.astype({"steps": "Int64"}).round(7)


def failure_table(merged: Merged) -> pd.DataFrame:
    failed = merged.runs[merged.runs.status.isin(["error", "memout"])]
    return failed[["instance", "seed", "status", "host"]].assign(
        output=[merged.outputs.get(record) for record in failed.record]
    )


def trace_table(merged: Merged, request: Request, targets: pd.DataFrame) -> pd.DataFrame:
    """For curves, a run that was not solved ends with a row that repeats its last quality."""
    traced = merged.runs[merged.runs.record.isin(merged.traces.keys())]
    if request.traced_runs:
        traced = traced[~traced.short].groupby("instance", observed=True).head(request.traced_runs)
    parts, points = {part.part: part for part in request.parts}, []
    cutoff_for = functools.cache(lambda part, limit: parts[part].lowered(limit))
    for run in traced.itertuples():
        cutoff = cutoff_for(run.part, run.limit)
        own = [
            (run.instance, run.seed, steps, seconds, quality)
            for steps, seconds, quality in merged.traces[run.record]
            if (steps or 0) <= cutoff.steps and seconds <= cutoff.seconds
        ]
        points += own
        if own and request.traced_runs and run.status != "solved":
            points.append((run.instance, run.seed, run.steps, run.seconds, own[-1][-1]))
    table = pd.DataFrame(points, columns=["instance", "seed", "steps", "seconds", "quality"])
    table["steps"] = table.steps.astype(float).convert_dtypes()
    if len(targets):
        name = "optimum" if (targets.basis == "published").all() else "best_known"
        table[name] = table.instance.map(targets.set_index("instance").best)
    return table.assign(unit=request.measure)
