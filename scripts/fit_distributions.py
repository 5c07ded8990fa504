"""Writes fits.csv."""

from pathlib import Path

from runcast.rtd.fitting import fit_table
from runcast.runs.tables import read_samples
from runcast.tables import write_table
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    names, samples = read_samples(Path(snakemake.input.runs), settings["measure"])
    fits = fit_table(names, samples, settings["families"])
    write_table(fits.assign(unit=settings["measure"]), Path(snakemake.output.fits))
