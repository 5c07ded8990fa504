"""Writes identification.csv, for each group of scenarios whose traces are of the same instances."""

from pathlib import Path

import pandas as pd

from runcast.anytime.identification import COLUMNS, confusion_table
from runcast.tables import write_table
from runcast.workflow.job import job
from runcast.workflow.traces import read_scenario_traces

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    tables = [
        confusion_table(
            read_scenario_traces(group["scenarios"], group["reading"]),
            group["folds"],
            settings["seed"],
        ).assign(group=group["name"])
        for group in settings["groups"]
    ]
    table = pd.concat(tables) if tables else pd.DataFrame(columns=[*COLUMNS, "group"])
    write_table(table, Path(snakemake.output[0]))
