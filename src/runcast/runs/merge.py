"""From stored records to a scenario's runs: one per key, with its status under today's cutoff."""

import functools
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from runcast.runs.design import Seen
from runcast.runs.outcome import MOST_ON_A_CLOCK, STATUSES, Cutoff, first_to_reach
from runcast.runs.records import Stored, read_records
from runcast.runs.request import PARTS, Request
from runcast.runs.targets import Targets
from runcast.seeds import run_seeds

SOLVED, CUTOFF, MEMOUT, ERROR = range(4)


@dataclass(frozen=True, eq=False)
class Merged:
    """`runs` has a row for each run asked for, in order. Unless `settled`, it is still to make.

    One that is not yet `due` may come to need less than its `limit`, or not be needed at all.
    Those of the adaptive design have a `guess` of their seconds.
    """

    runs: pd.DataFrame
    records: int
    outputs: dict[int, str]  # by the `record` column, like the traces
    traces: dict[int, list[Any]]


def merge_parts(
    request: Request,
    identity: dict[str, Any],
    manifest: pd.DataFrame,
    targets: Targets | None = None,
) -> dict[str, Merged]:
    """Each of the request's parts, by its name."""
    instances = manifest.drop_duplicates(request.key_column)
    stored = read_records(request, identity, list(instances[request.key_column]))
    stored.records["was_stopped"] = False
    unaimed = aimed = stored
    if targets:
        _note_records(stored, list(instances.digest), targets)
        unaimed = _without_targets(stored)
        aimed = _with_targets(
            unaimed, list(map(targets.target, instances.digest)), request.maximise
        )
    count = max(part.first_run + part.runs for part in request.parts)
    seeds = np.array([run_seeds(request.seed, instance, count) for instance in manifest.digest])
    parts: dict[str, Merged] = {}
    for part in request.parts:
        merge = functools.partial(
            _merge, unaimed if part.part == "long" else aimed, manifest, seeds
        )
        limits = np.full(len(manifest), getattr(part.cutoff, part.measure))
        if part.part == "adaptive":
            earlier = [parts[name] for name in ("traced", "full") if name in parts]
            parts[part.part] = _merge_blocks(merge, part, earlier, limits)
        else:
            parts[part.part] = merge(part, limits)
    if targets and "long" in parts:
        runs = parts["long"].runs
        published = manifest.instance[manifest.digest.isin(list(targets.published))]
        parts["long"] = replace(parts["long"], runs=runs[~runs.instance.isin(published)])
    return parts


def _merge_blocks(
    merge: Callable[[Request, np.ndarray], Merged],
    request: Request,
    earlier: list[Merged],
    limits: np.ndarray,
) -> Merged:
    """Each block's cutoffs and size follow from the runs before it, once those are settled."""
    assert request.ladder is not None
    tables, instances = [part.runs for part in earlier], len(limits)

    def so_far(column: str) -> np.ndarray:
        return np.hstack([table[column].to_numpy().reshape(instances, -1) for table in tables])

    for block in request.ladder.blocks:
        times, size = np.nan_to_num(so_far(request.measure)), len(block)
        if is_due := so_far("settled").all():
            seen = Seen(times, so_far("status") == "solved")
            limits, size = request.ladder.next_block(seen, limits, size)
        with np.errstate(divide="ignore"):
            seconds = so_far("seconds") * np.minimum(limits[:, None] / times, 1)
        own = request.model_copy(update={"first_run": block.start, "runs": size})
        guesses = pd.DataFrame(seconds).mean(axis=1).to_numpy().repeat(size)
        tables.append(merge(own, limits).runs.assign(due=is_due, guess=guesses))
        if size < len(block):
            break
    return replace(earlier[-1], runs=pd.concat(tables[len(earlier) :], ignore_index=True))


def _merge(
    stored: Stored,
    manifest: pd.DataFrame,
    all_seeds: np.ndarray,
    request: Request,
    limits: np.ndarray,
) -> Merged:
    """`limits` are in the request's measure, by instance."""
    code_of, keys = pd.factorize(manifest[request.key_column])
    seeds = all_seeds[:, request.first_run : request.first_run + request.runs].ravel()
    wanted = np.repeat(code_of, request.runs) << 32 | seeds
    records, traces = stored.records, stored.notes["trace"]
    is_here = request.cpu_model is None or records.cpu_model == request.cpu_model
    records = records.take(np.flatnonzero(records.run.isin(wanted) & is_here))
    by_key = limits[np.unique(code_of, return_index=True)[1]]
    cutoff = request.lowered(by_key[records.run.to_numpy() >> 32])
    _note_allowances(records, stored.cutoffs, cutoff)
    _apply_cutoff(records, cutoff)
    _unsettle(records, request)
    if request.traced_runs and request.traces_on_request:
        records.loc[~records.record.isin(traces.keys()), "settled"] = 0
    # Of several records, take one that settles the run, then the best status, then the first.
    order = np.lexsort((records.status, -records.settled, records.run))
    order = order[np.diff(records.run.to_numpy()[order], prepend=-1) != 0]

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
        short=request.is_short,
        part=pd.Categorical([request.part], PARTS)[np.zeros(len(seeds), int)],
        limit=np.repeat(limits, request.runs),
        due=True,
    )
    return Merged(runs, len(stored.records), stored.notes["output"], traces)


def _note_records(stored: Stored, instances: list[str], targets: Targets) -> None:
    """Workers have done so, unless their runs were copied here from another store."""
    owners, points = stored.records.run.to_numpy() >> 32, defaultdict[str, list[Any]](list)
    for record, trace in stored.notes["trace"].items():
        points[instances[owners[record]]] += trace
    for instance, own in points.items():
        targets.note(instance, own)


def _note_allowances(records: pd.DataFrame, cutoffs: list[Cutoff], wanted: Cutoff) -> None:
    limits, which = np.reshape(cutoffs, (-1, len(wanted))).T, records.pop("context").to_numpy()
    enough = [had[which] >= limit for had, limit in zip(limits, wanted, strict=True)]
    records["had_the_time"] = np.min(enough[:3], axis=0) & ~records.pop("was_stopped")
    records["had_the_memory"] = enough[3]
    records["had_more_steps"] = limits[0][which] > wanted.steps


def _without_targets(stored: Stored) -> Stored:
    """Runs that ended at a target which no longer holds were cut off before their time."""
    was_stopped = stored.records.status == SOLVED
    status = np.where(was_stopped, CUTOFF, stored.records.status)
    return stored._replace(records=stored.records.assign(was_stopped=was_stopped, status=status))


def _with_targets(stored: Stored, goals: list[float | None], maximise: bool) -> Stored:
    """End each run, and its trace, where that first reaches today's target."""
    records, traces = stored.records.copy(), stored.notes["trace"]
    owners, shortened = records.run.to_numpy() >> 32, dict(traces)
    ends = records[["status", "steps", "seconds"]].to_numpy(float, copy=True)
    for record, trace in traces.items():
        if (index := first_to_reach(trace, goals[owners[record]], maximise)) is not None:
            ends[record], shortened[record] = (SOLVED, *trace[index][:2]), trace[: index + 1]
    records["wall_seconds"] = records.wall_seconds * (ends[:, 2] / records.seconds).fillna(1)
    records["status"], records["steps"], records["seconds"] = ends.T
    return stored._replace(records=records, notes=stored.notes | {"trace": shortened})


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
    steps, seconds, status = (
        records[name].to_numpy().clip(0, MOST_ON_A_CLOCK) for name in ("steps", "seconds", "status")
    )
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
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
    records["spent"] = seconds.astype(np.float32)
    records["steps"] = np.round(steps * share)
    records["seconds"] = np.where(
        by_seconds <= share, np.fmin(seconds, cutoff.seconds), seconds * share
    )
    records["wall_seconds"] = records.wall_seconds * share
