"""Writes predictions.csv, forecasts.csv and metrics.csv."""

from pathlib import Path

from runcast.models.crossvalidation import cross_validate
from runcast.models.metrics import score_predictions
from runcast.tables import write_table
from runcast.workflow.dataset import read_scenario
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    tables, seed = read_scenario(snakemake.input, settings["withheld"]), settings["seed"]
    predictions, forecasts = cross_validate(
        tables.data, tables.learners(settings), settings["cores"], settings["folds"], seed
    )
    write_table(predictions.assign(unit=tables.unit), Path(snakemake.output.predictions))
    write_table(forecasts.assign(unit=tables.unit), Path(snakemake.output.forecasts))
    write_table(score_predictions(predictions, forecasts, seed), Path(snakemake.output.metrics))
