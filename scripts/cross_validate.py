"""Writes predictions.csv, forecasts.csv and metrics.csv."""

from pathlib import Path

from runcast.models.crossvalidation import cross_validate
from runcast.models.default import DefaultLearner
from runcast.models.metrics import score_predictions
from runcast.models.named import make_regressor
from runcast.models.paper import PaperLearner
from runcast.tables import read_table, write_table
from runcast.workflow.dataset import read_dataset
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    data, seed = read_dataset(snakemake.input, settings), settings["seed"]
    groups = read_table(Path(snakemake.input.feature_groups))
    columns = list(groups.feature[groups.group == settings["paper_group"]]) or list(data.features)
    learners = {
        name: PaperLearner(data, columns, make_regressor(regressor, seed))
        if regressor
        else DefaultLearner(data)
        for name, regressor in settings["models"]
    }
    predictions, forecasts = cross_validate(
        data, learners, settings["cores"], settings["folds"], seed
    )
    write_table(predictions.assign(unit=settings["measure"]), Path(snakemake.output.predictions))
    write_table(forecasts.assign(unit=settings["measure"]), Path(snakemake.output.forecasts))
    write_table(score_predictions(predictions, seed), Path(snakemake.output.metrics))
