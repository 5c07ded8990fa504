"""Planning a round: which runs are missing, how long they will take, and who makes them."""

import math
import time
import uuid
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from runcast.runs.request import Request
from runcast.runs.scheduling import Scheduling
from runcast.runs.targets import Targets
from runcast.runs.worker import Task

PILOT_SECONDS = 300.0
LEAST_WORTHWHILE_SECONDS, SECONDS_WORTH_A_ROUND = 2.0, 15.0
SECONDS_PER_UNTIMED_STEP = 1e-6
MARGIN_SECONDS = 120.0  # to start a worker and to end it


class Round(NamedTuple):
    tasks: list[Task]
    minutes: int  # to ask the scheduler for, for each


def crashes_dominate(runs: pd.DataFrame) -> bool:
    return bool(2 * (runs.status == "error").sum() > runs.settled.sum())


def missing_runs(runs: pd.DataFrame) -> pd.DataFrame:
    """Where most runs crashed, the cause may since have been mended, so those are missing too."""
    missing = ~runs.settled | ((runs.status == "error") & crashes_dominate(runs))
    return runs[missing].drop_duplicates(["key", "seed"])


def without_later_blocks(runs: pd.DataFrame) -> pd.DataFrame:
    """Leave out the unmade runs whose cutoff still waits on earlier ones."""
    return runs[runs.settled | runs.due]


def seconds_left(runs: pd.DataFrame, request: Request) -> float:
    """The CPU time that the missing runs should take; NaN if there is nothing to go by."""
    missing, timed = missing_runs(runs), runs[runs.status.isin(["solved", "cutoff"])]
    if missing.empty:
        return 0.0
    # A run that is made again under a higher cutoff takes at least as long as it did.
    spent = timed.spent * np.where(timed.settled, 1, 2)
    by_instance = spent.groupby(timed.key, observed=False).mean()
    each = by_instance.fillna(by_instance.mean()).to_numpy()[missing.key.cat.codes]
    each = np.maximum(each, 2 * missing.spent.fillna(0))
    each = missing.guess.fillna(each) if "guess" in missing else each
    return float(np.minimum(each, longest_run_seconds(runs, request)).sum(skipna=False))


def longest_run_seconds(runs: pd.DataFrame, request: Request) -> float:
    if not request.stops_at_steps:
        return request.cutoff.seconds
    counted = runs[runs.steps > 0]
    pace = counted.seconds.sum() / counted.steps.sum() if len(counted) else SECONDS_PER_UNTIMED_STEP
    return min(request.cutoff.seconds, request.cutoff.steps * max(pace, 1e-12))


def worker_count(seconds: float, runs: int, scheduling: Scheduling, at_once: int) -> int:
    """Enough workers to finish in one round, and to use the cores at hand if that pays."""
    if math.isnan(seconds):
        return min(at_once, runs)
    to_finish = math.ceil(1.25 * seconds / scheduling.box_seconds)
    to_finish += -to_finish % at_once * (to_finish > at_once)  # or the last would run alone
    to_use_cores = min(at_once, math.ceil(seconds / LEAST_WORTHWHILE_SECONDS))
    return max(1, min(max(to_finish, to_use_cores), scheduling.max_workers, runs))


def plan_round(
    runs: pd.DataFrame,
    request: Request,
    identity: dict[str, Any],
    paths: dict[str, Path],
    scheduling: Scheduling,
    at_once: int,
    targets: Targets | None = None,
) -> Round:
    # Runs may be made before they are due, since a lower cutoff is applied on reading.
    seconds = seconds_left(runs, request)
    if not runs.due.all() and not seconds < SECONDS_WORTH_A_ROUND * at_once:
        runs = without_later_blocks(runs)
        seconds = seconds_left(runs, request)
    missing = missing_runs(runs)
    if missing.empty:
        return Round([], 0)
    # The last run may begin just before the box closes, and must still end within the job.
    longest = min(request.cutoff.wall_seconds, 2 * longest_run_seconds(runs, request))
    room = 60 * scheduling.wall_minutes - MARGIN_SECONDS - longest
    box = max(min(scheduling.box_seconds, room), scheduling.box_seconds / 100)
    boxed = scheduling.model_copy(update={"worker_minutes": box / 60})
    workers = worker_count(seconds, len(missing), boxed, at_once)
    box = min(box, np.fmax(PILOT_SECONDS, 3 * seconds / workers))

    is_retry, limits = crashes_dominate(runs), missing.groupby("key", observed=True).limit.max()
    sound_runs = 0 if is_retry else int((runs.settled & (runs.status != "error")).sum())
    name, tasks = f"{time.time_ns():x}{uuid.uuid4().hex[:8]}", []
    for worker in range(workers):
        # Dealing the runs out in turn gives every worker the same mix of easy and hard instances.
        share = missing.iloc[worker::workers]
        by_key = share.seed.groupby(share.key, observed=True).indices
        seeds = {key: share.seed.to_numpy()[rows].tolist() for key, rows in by_key.items()}
        tasks.append(
            Task.model_construct(
                name=f"{name}w{worker:04d}",
                request=request,
                identity=identity,
                paths={key: paths[key] for key in seeds},
                seeds=seeds,
                limits={key: limit for key in seeds if (limit := limits[key]) < math.inf},
                box_seconds=float(box),
                sound_runs=sound_runs,
                is_retry=is_retry,
                targets=targets,
            )
        )
    return Round(tasks, math.ceil((box + longest + MARGIN_SECONDS) / 60))
