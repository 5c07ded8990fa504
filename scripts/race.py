"""Writes the outcomes of real races on some instances. It runs inside the solver's environment."""

import sys
from pathlib import Path

import pandas as pd

from runcast.errors import RuncastError
from runcast.instances.generator import evenly_spread
from runcast.racing.race import Entrant
from runcast.racing.series import RACE_COLUMNS, Series
from runcast.runs.request import Request
from runcast.tables import read_table, write_table
from runcast.workflow.job import job

_, settings_file, manifest, targets, width, cores, output, log = sys.argv
with job(settings_file, log) as settings:
    request, listed = Request(**settings["request"]), read_table(Path(manifest))
    if int(cores) < int(width):
        raise RuncastError(
            f"{request.scenario}: races of {width} need as many cores, and have {cores}"
        )
    goals = read_table(Path(targets)).dropna().set_index("instance").target.to_dict()
    series = Series(
        Entrant(request.solver, request.problem, request.store), request.cutoff, request.seed, goals
    )
    files = dict(zip(listed.instance, map(Path, listed.path), strict=True))
    rows = [
        row
        for name, path in evenly_spread(files, settings["instances"]).items()
        for row, _ in series.repeated(name, path, int(width), settings["count"], replay=True)
    ]
    write_table(pd.DataFrame(rows, columns=RACE_COLUMNS).astype({"steps": "Int64"}), Path(output))
