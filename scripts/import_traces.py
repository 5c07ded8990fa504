"""Writes traces.csv from traces made elsewhere, and their times to the best quality as runs.csv."""

from pathlib import Path

from runcast.runs.importing import as_own_table, failures_in
from runcast.tables import write_table
from runcast.traces.exporting import as_own_traces, runs_to_the_best
from runcast.traces.points import TraceReading
from runcast.traces.reading import read_sources
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    traces = read_sources([Path(settings["source"])], TraceReading(**settings["reading"])).traces
    runs = as_own_table(runs_to_the_best(traces, settings["source"]))
    write_table(runs, Path(snakemake.output.runs))
    write_table(failures_in(runs), Path(snakemake.output.failures))
    write_table(as_own_traces(traces), Path(snakemake.output.traces))
