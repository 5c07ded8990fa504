"""Writes published.md."""

from pathlib import Path

from runcast.files import write_atomically
from runcast.report.published import as_markdown, read_published
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    published = read_published(Path(settings["table"]), settings["scenarios"])
    write_atomically(Path(snakemake.output[0]), as_markdown(published, Path("results")).encode())
