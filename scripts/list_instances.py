"""Writes a set's table of instances, after generating those that the store lacks."""

from pathlib import Path

from runcast.instances.manifest import describe_files, files_of_set
from runcast.tables import write_table
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    files = files_of_set(settings, snakemake.threads)
    write_table(describe_files(files, settings["problem"]), Path(snakemake.output[0]))
