"""Writes model.json."""

from pathlib import Path

from runcast.files import write_json
from runcast.models.saving import train_for_saving
from runcast.workflow.dataset import read_scenario
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    data, unit, group_of, pace = read_scenario(snakemake.input, settings["families"])
    saved = train_for_saving(data, unit, settings["sources"], group_of, pace)
    write_json(Path(snakemake.output.model), saved.model_dump())
