"""From stored records to a scenario's runs: one per key, with its status under today's cutoff."""

from array import array
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from runcast.runs.outcome import STATUSES, Cutoff, first_to_reach
from runcast.runs.request import Request
from runcast.runs.store import cutoff_of, read_batches, solver_folder
from runcast.runs.targets import Targets
from runcast.seeds import run_seeds

SOLVED, CUTOFF, MEMOUT, ERROR = range(4)
_CODES = {status: code for code, status in enumerate(STATUSES)}
_MEASURED = ("steps", "seconds", "wall_seconds", "memory_mb")


@dataclass(frozen=True, eq=False)
class Merged:
    """`runs` has a row for each run asked for, in order. Unless `settled`, it is still to make."""

    runs: pd.DataFrame
    records: int
    outputs: dict[int, str]  # by the `record` column, like the traces
    traces: dict[int, list[Any]]


class Stored(NamedTuple):
    records: pd.DataFrame
    cutoffs: list[Cutoff]  # by the `context` column
    notes: dict[str, dict[int, Any]]  # output and trace, by the `record` column


def merge_parts(
    request: Request,
    identity: dict[str, Any],
    manifest: pd.DataFrame,
    targets: Targets | None = None,
) -> dict[str, Merged]:
    """Each of the request's parts, by its name."""
    instances = manifest.drop_duplicates(request.key_column)
    stored = _read_records(request, identity, list(instances[request.key_column]))
    goals: list[float | None] = []
    if targets:
        _note_records(stored, list(instances.digest), targets)
        goals = [targets.target(instance) for instance in instances.digest]
    parts: dict[str, Merged] = {p.part: _merge(p, stored, manifest, goals) for p in request.parts}
    if targets and "long" in parts:
        runs = parts["long"].runs
        published = manifest.instance[manifest.digest.isin(list(targets.published))]
        parts["long"] = replace(parts["long"], runs=runs[~runs.instance.isin(published)])
    return parts


def _merge(
    request: Request, stored: Stored, manifest: pd.DataFrame, goals: list[float | None]
) -> Merged:
    code_of, keys = pd.factorize(manifest[request.key_column])
    records, traces = _with_allowances(stored, request.cutoff), stored.notes["trace"]
    if request.part == "long":
        _void_stopped(records, records.status == SOLVED)
    elif request.aim:
        traces = _apply_targets(records, traces, goals, request.maximise)
    _apply_cutoff(records, request.cutoff)
    if request.cpu_model is not None:
        records = records[records.cpu_model == request.cpu_model]
    _unsettle(records, request)
    if request.traced_runs and request.traces_on_request:
        records.loc[~records.record.isin(traces.keys()), "settled"] = 0
    # Of several records, take one that settles the run, then the best status, then the first.
    order = np.lexsort((records.status, -records.settled, records.run))
    order = order[np.diff(records.run.to_numpy()[order], prepend=-1) != 0]

    first, end = request.first_run, request.first_run + request.runs
    seeds = np.concatenate([run_seeds(request.seed, d, end)[first:] for d in manifest.digest])
    wanted = np.repeat(code_of, request.runs) << 32 | seeds
    runs = records.iloc[order].set_index("run").reindex(wanted).reset_index(drop=True)
    names = pd.Categorical.from_codes(
        np.repeat(np.arange(len(manifest)), request.runs), manifest.instance
    )
    runs = runs.assign(
        instance=names,
        key=pd.Categorical.from_codes(wanted >> 32, keys),
        seed=seeds,
        status=pd.Categorical.from_codes(runs.status.fillna(-1).astype(np.int8), STATUSES),
        settled=runs.settled == 1,
        short=request.part == "short",
    )
    return Merged(runs, len(records), stored.notes["output"], traces)


def _read_records(request: Request, identity: dict[str, Any], keys: list[str]) -> Stored:
    code_of = {key: code for code, key in enumerate(keys)}
    # Typed arrays, since millions of runs as Python objects would take gigabytes.
    run, status, context = array("q"), array("b"), array("i")
    measured = {name: array("d") for name in _MEASURED}
    contexts: dict[tuple[Any, ...], int] = {}
    notes: dict[str, dict[int, Any]] = {"output": {}, "trace": {}}
    for key, batch in read_batches(solver_folder(request.store, identity), code_of):
        count, high_bits = len(batch["seed"]), code_of[key] << 32
        if request.traces_on_request and not request.traced_runs:
            batch.pop("trace", None)
        for name, by_record in notes.items():
            by_record.update(
                (i, x) for i, x in enumerate(batch.get(name, ()), len(run)) if x is not None
            )
        run.extend([high_bits | seed for seed in batch["seed"]])
        status.extend([_CODES[name] for name in batch["status"]])
        for name, values in measured.items():
            values.extend([np.nan if x is None else x for x in batch.get(name, [None] * count)])
        shared = (cutoff_of(batch), batch["host"], batch["cpu_model"])
        context.extend([contexts.setdefault(shared, len(contexts))] * count)

    columns = {"run": run, "status": status, **measured}
    records = pd.DataFrame({name: np.array(values) for name, values in columns.items()}, copy=False)
    records["context"] = which = np.array(context)
    records["record"] = np.arange(len(records))
    records["host"] = pd.Categorical([host for _, host, _ in contexts])[which]
    records["cpu_model"] = pd.Categorical([cpu for _, _, cpu in contexts])[which]
    return Stored(records, [cutoff for cutoff, _, _ in contexts], notes)


def _note_records(stored: Stored, instances: list[str], targets: Targets) -> None:
    """Workers have done so, unless their runs were copied here from another store."""
    owners, points = stored.records.run.to_numpy() >> 32, defaultdict[str, list[Any]](list)
    for record, trace in stored.notes["trace"].items():
        points[instances[owners[record]]] += trace
    for instance, own in points.items():
        targets.note(instance, own)


def _with_allowances(stored: Stored, wanted: Cutoff) -> pd.DataFrame:
    """Columns of the copy may be replaced, but not written into."""
    records = stored.records.copy(deep=False)
    which, limits = records.pop("context"), np.reshape(stored.cutoffs, (-1, len(wanted)))
    records["had_the_time"] = np.min(limits[:, :3] >= wanted[:3], axis=1)[which]
    records["had_the_memory"] = (limits[:, 3] >= wanted.memory_mb)[which]
    records["had_more_steps"] = (limits[:, 0] > wanted.steps)[which]
    return records


def _void_stopped(records: pd.DataFrame, stopped: Any) -> None:
    """Runs that ended at a target which no longer holds were cut off before their time."""
    records["status"] = np.where(stopped, CUTOFF, records.status)
    records["had_the_time"] = records.had_the_time & ~stopped


def _apply_targets(
    records: pd.DataFrame, traces: dict[int, list[Any]], goals: list[float | None], maximise: bool
) -> dict[int, list[Any]]:
    """End each run where its trace first reaches today's target. Return the traces up to there."""
    _void_stopped(records, records.status == SOLVED)
    owners, shortened = records.run.to_numpy() >> 32, dict(traces)
    ends = records[["status", "steps", "seconds"]].to_numpy(float, copy=True)
    for record, trace in traces.items():
        if (index := first_to_reach(trace, goals[owners[record]], maximise)) is not None:
            ends[record], shortened[record] = (SOLVED, *trace[index][:2]), trace[: index + 1]
    records["wall_seconds"] = records.wall_seconds * (ends[:, 2] / records.seconds).fillna(1)
    records["status"], records["steps"], records["seconds"] = ends.T
    return shortened


def _unsettle(records: pd.DataFrame, request: Request) -> None:
    """Mark the records that, whatever the cutoff, cannot stand for their runs."""
    crashed = records.status == ERROR
    uncounted = records.steps.isna() & (records.status <= CUTOFF)
    # Without its steps, there is no telling whether a run would have met a lower limit.
    doubtful = uncounted & (records.pop("had_more_steps") | (request.measure == "steps"))
    if crashed.any():
        tries = records.run.map(records.run[crashed].value_counts())
        latest_sound = records[~crashed].groupby("run").record.max()
        has_run_since = records.run.map(latest_sound) > records.record
        doubtful |= crashed & (has_run_since | (tries <= request.crash_retries))
    records.loc[doubtful, "settled"] = 0


def _apply_cutoff(records: pd.DataFrame, cutoff: Cutoff) -> None:
    """A run that went past today's cutoff is censored there, and its other clocks in proportion."""
    steps, seconds, status = (records[name].to_numpy().clip(0) for name in ("steps", "seconds", "status"))
    with np.errstate(divide="ignore", invalid="ignore"):
        by_steps, by_seconds = (
            np.fmin(cutoff.steps / steps, 1),
            np.fmin(cutoff.seconds / seconds, 1),
        )
    share = np.minimum(by_steps, by_seconds)
    reached = (steps >= cutoff.steps) | (seconds >= cutoff.seconds)
    status = np.where(share < 1, CUTOFF, status)
    had_the_time, had_the_memory = records.pop("had_the_time"), records.pop("had_the_memory")
    records["settled"] = np.select(
        [status == CUTOFF, status == MEMOUT], [reached | had_the_time, had_the_memory], True
    ).astype(np.float32)
    records["status"] = status.astype(np.float32)
    records["spent"] = records.seconds.astype(np.float32)
    records["steps"] = np.round(steps * share)
    records["seconds"] = np.where(
        by_seconds <= share, np.fmin(seconds, cutoff.seconds), seconds * share
    )
    records["wall_seconds"] = records.wall_seconds * share
