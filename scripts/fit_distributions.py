"""Writes fits.csv, cores.csv and restarts.csv."""

from pathlib import Path

from runcast.planning.beliefs import Beliefs
from runcast.planning.restarts import best_restarts
from runcast.planning.scaling import DOUBLINGS, scaling_table
from runcast.rtd.fitting import fit_table
from runcast.runs.tables import read_own_runs
from runcast.tables import write_table
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    runs = read_own_runs(Path(snakemake.input.runs))
    names, samples = runs.samples()
    fits = fit_table(names, samples, settings["families"])
    write_table(fits.assign(unit=runs.unit), Path(snakemake.output.fits))
    beliefs = Beliefs.from_runs(names, samples, runs.unit, runs.pace().to_numpy())
    write_table(scaling_table(beliefs, DOUBLINGS), Path(snakemake.output.cores))
    write_table(best_restarts(beliefs, [1]), Path(snakemake.output.restarts))
