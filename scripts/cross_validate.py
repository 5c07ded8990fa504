"""Writes predictions.csv, forecasts.csv and metrics.csv."""

from pathlib import Path

from runcast.models.crossvalidation import cross_validate
from runcast.models.default import DefaultLearner
from runcast.models.metrics import score_predictions
from runcast.models.named import make_regressor
from runcast.models.paper import PaperLearner
from runcast.tables import write_table
from runcast.workflow.dataset import read_scenario
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    data, unit, group_of, _ = read_scenario(snakemake.input, settings["families"])
    seed = settings["seed"]
    columns = list(group_of.index[group_of == settings["paper_group"]]) or list(data.features)
    learners = {
        name: PaperLearner(data, columns, make_regressor(regressor, seed))
        if regressor
        else DefaultLearner(data)
        for name, regressor in settings["models"]
    }
    predictions, forecasts = cross_validate(
        data, learners, settings["cores"], settings["folds"], seed
    )
    write_table(predictions.assign(unit=unit), Path(snakemake.output.predictions))
    write_table(forecasts.assign(unit=unit), Path(snakemake.output.forecasts))
    write_table(score_predictions(predictions, seed), Path(snakemake.output.metrics))
