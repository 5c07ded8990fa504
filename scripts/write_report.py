"""Writes report.html."""

from pathlib import Path

from runcast.files import write_atomically
from runcast.report.page import render_report
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    output = Path(snakemake.output[0])
    write_atomically(output, render_report(output.parent, settings["scenarios"]).encode())
