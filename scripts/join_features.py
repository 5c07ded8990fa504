"""Writes features.csv, and feature_groups.csv with each feature's group and that group's cost."""

from collections import ChainMap
from pathlib import Path

from runcast.files import read_json
from runcast.instances.feature_tables import read_feature_table, rows_for
from runcast.instances.features import Features, feature_table, join_groups
from runcast.tables import read_table, write_table
from runcast.traces.points import TraceReading
from runcast.traces.reading import read_sources
from runcast.workflow.job import job

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    names = list(read_table(Path(snakemake.input.names), ["instance"]).instance.unique())
    tables, seconds = {}, {}
    computed = ChainMap(*(read_json(Path(path)) for path in snakemake.input.sources))
    for group in settings["groups"]:
        features = {name: Features(*saved) for name, saved in computed[group].items()}
        tables[group] = rows_for(feature_table(features), names, "the set of instances")
        seconds[group] = sum(one.seconds for one in features.values()) / len(features)
    if path := settings["table"]:
        tables["table"] = rows_for(read_feature_table(Path(path), settings["key"]), names, path)
    elif source := settings["traces"]:
        reading = TraceReading(**source["reading"])
        tables["table"] = read_sources([Path(source["source"])], reading).features
    joined, groups = join_groups(names, tables)
    write_table(joined.reset_index(), Path(snakemake.output.features))
    costs = groups.assign(group_seconds=groups.group.map(seconds))
    write_table(costs, Path(snakemake.output.feature_groups))
