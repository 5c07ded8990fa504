"""Writes report.html, and the figures and LaTeX tables that compare scenarios."""

from pathlib import Path

from runcast.files import read_json, write_atomically
from runcast.report.across import Across
from runcast.report.page import render_report
from runcast.tables import read_table
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    paths = {name: snakemake.input.get(name) for name in Across._fields}
    across = Across(**{name: read_table(Path(path)) for name, path in paths.items() if path})
    sections = [read_json(Path(path)) for path in snakemake.input.sections]
    page = render_report(
        sections, across, settings["config"], Path(snakemake.output.figures).parent
    )
    write_atomically(Path(snakemake.output.page), page.encode())
