"""Writes curve_scores.csv, quality.csv, progress.csv and reach.csv."""

from pathlib import Path

from runcast.anytime.evaluation import score_progress, score_reach, score_unseen, usual_windows
from runcast.anytime.multiwalk import Level, middle_level
from runcast.models.crossvalidation import fold_splits
from runcast.tables import write_table
from runcast.workflow.dataset import read_scenario
from runcast.workflow.job import job
from runcast.workflow.traces import read_scenario_traces, size_feature

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    traces = read_scenario_traces([snakemake.wildcards.scenario], settings["reading"])
    data = read_scenario(snakemake.input, settings["withheld"]).default_data
    data = data.take(data.features.index.isin(traces.runs.instance))
    cores, folds, seed, asked = (settings[key] for key in ("cores", "folds", "seed", "curves"))
    held_out = [data.features.index[s.held_out] for s in fold_splits(data.identities, folds, seed)]
    size = size_feature(asked["size"], settings["usual_size"], data.features)
    levels = [*map(Level, asked["qualities"]), *(Level(gap, True) for gap in asked["gaps"])]
    tables = (
        *score_unseen(traces, data.features, data.groups, size, cores, held_out),
        score_progress(traces, asked["windows"] or usual_windows(traces), held_out),
        score_reach(traces, data, levels or [middle_level(traces)], cores, folds, seed),
    )
    for table, path in zip(tables, snakemake.output, strict=True):
        write_table(table.assign(unit=traces.unit), Path(path))
