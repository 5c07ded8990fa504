"""Writes runs.csv and failures.csv from runs that were made elsewhere."""

from pathlib import Path

from runcast.runs.importing import Reading, as_own_table, failures_in, read_runs
from runcast.tables import write_table
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    runs = as_own_table(read_runs(Path(settings["source"]), Reading(**settings["reading"])))
    write_table(runs, Path(snakemake.output.runs))
    write_table(failures_in(runs), Path(snakemake.output.failures))
