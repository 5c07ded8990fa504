"""Writes the features of a set's instances from some groups or a command, and their CPU seconds."""

from pathlib import Path

from runcast.files import write_json
from runcast.instances.features import group_features, stored_features
from runcast.instances.groups import Group
from runcast.runs.feature_command import features_of_commands
from runcast.tables import read_table
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    instances, recipes = read_table(Path(snakemake.input.instances)), dict(settings["recipes"])
    is_command = any("command" in recipe for recipe in recipes.values())
    keys = instances.bytes_digest if is_command else instances.digest
    found = stored_features(
        features_of_commands if is_command else group_features,
        sources={
            Path(settings["store"], "features", own["version"]): own.get("command")
            or Group(**own["group"])
            for own in recipes.values()
        },
        files=dict(zip(keys, map(Path, instances.path), strict=True)),
        jobs=snakemake.threads,
        label=f"{snakemake.wildcards.instances} features",
    )
    by_source = {
        name: dict(zip(instances.instance, map(own.get, keys), strict=True))
        for name, own in zip(recipes, found, strict=True)
    }
    write_json(Path(snakemake.output[0]), by_source)
