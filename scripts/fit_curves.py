"""Writes curves.csv and run_curves.csv."""

from pathlib import Path

from runcast.anytime.fitting import Curves
from runcast.anytime.shapes import MODELS
from runcast.tables import write_table
from runcast.workflow.job import job
from runcast.workflow.traces import read_scenario_traces

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    traces = read_scenario_traces([snakemake.wildcards.scenario], settings["reading"])
    for per_run, path in ((False, snakemake.output.curves), (True, snakemake.output.run_curves)):
        write_table(Curves(traces, per_run).table(list(MODELS)), Path(path))
