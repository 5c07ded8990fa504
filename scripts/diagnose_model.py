"""Writes diagnostics.csv and extrapolation.csv."""

from pathlib import Path

from runcast.models.diagnostics import diagnose
from runcast.models.extrapolation import no_extrapolation, score_extrapolation
from runcast.tables import write_table
from runcast.workflow.dataset import read_scenario
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    tables = read_scenario(snakemake.input, settings["withheld"])
    cores, seed, scores = settings["cores"], settings["seed"], no_extrapolation()
    if asked := settings["extrapolate"]:
        scores = score_extrapolation(tables.data, tables.learners(settings), cores, seed, **asked)
    write_table(scores, Path(snakemake.output.extrapolation))
    found = diagnose(tables.default_data, cores, seed, settings["weigh_features"])
    write_table(found, Path(snakemake.output.diagnostics))
