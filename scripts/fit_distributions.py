"""Writes fits.csv."""

from pathlib import Path

from runcast.rtd.fitting import fit_table
from runcast.runs.tables import read_own_runs
from runcast.tables import write_table
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    runs = read_own_runs(Path(snakemake.input.runs))
    fits = fit_table(*runs.samples(), settings["families"])
    write_table(fits.assign(unit=runs.unit), Path(snakemake.output.fits))
