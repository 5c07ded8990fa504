"""Writes model.json."""

from pathlib import Path

from runcast.models.saving import train_and_save
from runcast.workflow.dataset import read_dataset
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    train_and_save(
        read_dataset(snakemake.input, settings),
        settings["problem"],
        settings["sources"],
        settings["measure"],
        Path(snakemake.output.model),
    )
