"""Writes the features of a set's instances from one group or command, with their CPU seconds."""

from functools import partial
from pathlib import Path

from runcast.files import write_json
from runcast.instances.features import group_features, stored_features
from runcast.instances.groups import Group
from runcast.runs.feature_command import command_features
from runcast.tables import read_table
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    instances = read_table(Path(snakemake.input.instances))
    if "group" in settings:
        compute, keys = partial(group_features, Group(**settings["group"])), instances.digest
    else:
        compute, keys = partial(command_features, settings["command"]), instances.bytes_digest
    features = stored_features(
        compute,
        files=dict(zip(keys, map(Path, instances.path), strict=True)),
        folder=Path(settings["store"], "features", settings["version"]),
        jobs=snakemake.threads,
        label=f"{snakemake.wildcards.instances} features",
    )
    by_name = {name: features[key] for name, key in zip(instances.instance, keys, strict=True)}
    write_json(Path(snakemake.output[0]), by_name)
