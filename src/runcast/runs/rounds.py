"""One step of the cycle: merge what is stored, and either hand out tasks or write the results."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from runcast.errors import RuncastError
from runcast.files import read_json, write_atomically, write_json
from runcast.runs import targets as targeting
from runcast.runs.locks import locked
from runcast.runs.merge import merge_parts
from runcast.runs.plan import Round, plan_round
from runcast.runs.request import Request
from runcast.runs.results import check_runs, failure_table, run_table, trace_table
from runcast.runs.scheduling import Scheduling
from runcast.tables import write_table


class Neighbours(NamedTuple):
    """What a plan needs to know of other plans."""

    previous: Path | None  # the scenario's own, of the round before
    leaders: Sequence[Path]  # this round's, of scenarios that may be making the same runs
    peers: Sequence[dict[str, Any]]  # the identities of solvers that share its targets


def write_round(
    folder: Path,
    neighbours: Neighbours,
    request: Request,
    identity: dict[str, Any],
    manifest: pd.DataFrame,
    scheduling: Scheduling,
    at_once: int,
) -> None:
    if any(read_json(plan / "round.json")["workers"] for plan in neighbours.leaders):
        write_json(folder / "round.json", {"workers": 0})
        return
    targets = targeting.Targets.of(request, identity, neighbours.peers, manifest)
    with locked(request.lock, "workers of an earlier workflow"):
        parts = merge_parts(request, identity, manifest, targets)
    labelled = [part.runs for name, part in parts.items() if name != "long"]
    merged = replace(parts["full"], runs=pd.concat(labelled, ignore_index=True))
    check_runs(merged, request)
    paths = dict(zip(manifest[request.key_column], map(Path, manifest.path), strict=True))
    rounds = (
        plan_round(parts[part.part].runs, part, identity, paths, scheduling, at_once, targets)
        for part in request.parts
    )
    tasks, minutes = next((found for found in rounds if found.tasks), Round([], 0))

    # Every worker makes at least one run, so rounds end unless their runs go astray.
    last = read_json(neighbours.previous / "round.json") if neighbours.previous else {}
    if tasks and last.get("workers") and merged.records <= last["records"]:
        raise RuncastError(
            f"{request.scenario}: the last round's runs are not in {request.store}. If it was "
            "changed by hand, run with --forceall, which repeats no stored run"
        )
    if tasks:
        settled, total = merged.runs.settled.sum(), len(merged.runs)
        print(f"{request.scenario}: {settled:,} of {total:,} runs are stored", file=sys.stderr)
        for worker, task in enumerate(tasks):
            write_atomically(folder / f"{worker}.json", task.model_dump_json().encode())
    else:
        write_table(run_table(merged.runs, request.measure), folder / "runs.csv")
        write_table(failure_table(merged), folder / "failures.csv")
        aims = targets.table(manifest) if targets else pd.DataFrame(columns=targeting.COLUMNS)
        write_table(trace_table(merged, request, aims), folder / "traces.csv")
        write_table(aims, folder / "targets.csv")
    summary = {"workers": len(tasks), "minutes": minutes, "records": merged.records}
    write_json(folder / "round.json", summary)
