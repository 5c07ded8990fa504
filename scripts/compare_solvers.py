"""Writes ranking.csv, shares.csv and crossings.csv, for each group of scenarios with one task."""

import sys
from pathlib import Path

import pandas as pd

from runcast.api.comparison import compare_runs
from runcast.errors import RuncastError
from runcast.planning.comparison import CROSSING_COLUMNS, RANKING_COLUMNS, SHARE_COLUMNS
from runcast.runs.tables import read_own_runs
from runcast.tables import write_table
from runcast.workflow.job import job

COLUMNS = {"ranking": RANKING_COLUMNS, "shares": SHARE_COLUMNS, "crossings": CROSSING_COLUMNS}

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    found = []
    for group in settings["groups"]:
        runs = {
            name: read_own_runs(Path("results", name, "runs.csv"), "cpu_model")
            for name in group["scenarios"]
        }
        keys = {
            "group": group["name"],
            "cpus": pd.concat(own.table.cpu_model for own in runs.values()).nunique(),
        }
        try:
            found.append((compare_runs(runs, group["cores"], group["in_seconds"]), keys))
        except RuncastError as error:
            print(f"{' and '.join(runs)} are not compared: {error}", file=sys.stderr)
    for name, columns in COLUMNS.items():
        parts = [getattr(compared, name).assign(**keys) for compared, keys in found]
        table = (
            pd.concat(parts) if parts else pd.DataFrame(columns=[*columns, "unit", "group", "cpus"])
        )
        write_table(table, Path(snakemake.output[name]))
