"""Writes round.json, with a task for each worker or, if no run is missing, the tables of runs."""

import shutil
from pathlib import Path

from runcast.files import read_json
from runcast.runs.request import Request
from runcast.runs.rounds import Neighbours, write_round
from runcast.runs.scheduling import Scheduling
from runcast.tables import read_table
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    folder = Path(snakemake.output[0])
    for other in folder.parents[1].iterdir():  # later rounds belong to an earlier plan
        if other.name.isdigit() and int(other.name) > int(snakemake.wildcards.round):
            shutil.rmtree(other)
    identity = settings["identity"] or read_json(Path(snakemake.input.identity))["identity"]
    previous = snakemake.input.get("previous")
    neighbours = Neighbours(
        previous and Path(previous),
        leaders=list(map(Path, snakemake.input.get("leaders", []))),
        peers=[read_json(Path(path))["identity"] for path in snakemake.input.trusted],
    )
    write_round(
        folder,
        neighbours,
        Request(**settings["request"]),
        identity,
        read_table(Path(snakemake.input.instances)),
        Scheduling(**settings["cluster"]),
        snakemake.resources.at_once,
    )
