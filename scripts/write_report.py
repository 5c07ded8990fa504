"""Writes report.html."""

from pathlib import Path

from runcast.files import write_atomically
from runcast.report.page import render_report
from runcast.tables import read_table
from runcast.workflow.job import job
from runcast.workflow.outline import WORK

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    output = Path(snakemake.output[0])
    for about in settings["scenarios"]:
        manifest = Path(WORK, "instances", f"{about['instances']}.csv")
        about["credits"] = set(read_table(manifest).credit.dropna()) if about["instances"] else ()
    write_atomically(output, render_report(output.parent, settings["scenarios"]).encode())
