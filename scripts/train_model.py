"""Writes model.json."""

from pathlib import Path

from runcast.models.saving import Sources, train_for_saving
from runcast.workflow.dataset import read_scenario
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    _, data, unit, pace = read_scenario(snakemake.input, settings["withheld"])
    train_for_saving(data, unit, Sources(**settings["sources"]), pace).write(
        Path(snakemake.output.model)
    )
