"""One step of the cycle: merge what is stored, and either hand out tasks or write the results."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from runcast.errors import RuncastError
from runcast.files import read_json, write_atomically, write_json
from runcast.runs.locks import locked
from runcast.runs.merge import merge_runs
from runcast.runs.plan import plan_round
from runcast.runs.request import Request
from runcast.runs.results import check_runs, failure_table, run_table, trace_table
from runcast.runs.scheduling import Scheduling
from runcast.tables import write_table


def write_round(
    folder: Path,
    previous: Path | None,
    request: Request,
    identity: dict[str, Any],
    manifest: pd.DataFrame,
    scheduling: Scheduling,
    at_once: int,
) -> None:
    with locked(request.lock, "workers of an earlier workflow"):
        parts = [merge_runs(part, identity, manifest) for part in request.parts]
    merged = replace(parts[0], runs=pd.concat([part.runs for part in parts], ignore_index=True))
    check_runs(merged, request)
    paths = dict(zip(manifest[request.key_column], map(Path, manifest.path), strict=True))
    for part, stored in zip(request.parts, parts, strict=True):
        tasks, minutes = plan_round(stored.runs, part, identity, paths, scheduling, at_once)
        if tasks:
            break

    # Every worker makes at least one run, so rounds end unless their runs go astray.
    if tasks and previous and merged.records <= read_json(previous / "round.json")["records"]:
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
        write_table(trace_table(merged, request), folder / "traces.csv")
    summary = {"workers": len(tasks), "minutes": minutes, "records": merged.records}
    write_json(folder / "round.json", summary)
