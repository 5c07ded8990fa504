"""The default model's error with other features, fewer instances or fewer runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from runcast.models.crossvalidation import Judge, fold_splits
from runcast.models.dataset import Dataset
from runcast.models.metrics import score_rows
from runcast.models.training import DefaultLearner
from runcast.rtd.empirical import RUNS_PER_CORE_FOR_NOISE
from runcast.seeds import stream

FOLDS = 4
FEWEST_INSTANCES, FEWEST_TO_TRAIN_ON = 20, 8
ENOUGH_HELD_OUT = 400  # once the folds so far hold so many instances, the others are skipped
INSTANCE_SHARES, RUN_SHARES = (1 / 8, 1 / 4, 1 / 2), (0, 1 / 64, 1 / 16, 1 / 4)
COLUMNS = [
    *("study", "group", "training_instances", "training_runs", "cores", "rmse", "rmse_corrected"),
    *("rmse_corrected_lower", "rmse_corrected_upper"),
]


class Variant(NamedTuple):
    study: str
    data: Dataset  # of all the instances
    group: str = ""
    share: float = 1  # of the training instances


def diagnose(data: Dataset, cores: Sequence[int], seed: int, by_group: bool = True) -> pd.DataFrame:
    """Every variant is scored on the same instances, by labels from all their runs."""
    data = data.distinct()
    if data.samples.size < FEWEST_INSTANCES:
        return pd.DataFrame(columns=COLUMNS)
    most_cores = np.median(data.samples.runs) / RUNS_PER_CORE_FOR_NOISE
    labelled = [n for n in cores if n <= most_cores] or [1]
    judge = Judge(data, sorted({min(labelled), max(labelled)}), seed)
    splits = fold_splits(data.identities, FOLDS, seed)
    splits = splits[: 1 + ENOUGH_HELD_OUT * FOLDS // data.samples.size]
    shuffled = stream("diagnostics", seed).permutation(data.samples.size)
    rows = []
    for study, variant, group, share in _variants(data, seed, by_group):
        predictions, sizes = list[pd.DataFrame](), []
        for _, training, held_out in splits:
            among = training & (shuffled <= np.quantile(shuffled[training], share))
            forecast = DefaultLearner(variant).train(among).forecast(variant.features[held_out])
            predictions += map(pd.DataFrame, judge.rows(forecast, held_out))
            sizes.append(among.sum())
        keys = (study, group, round(np.mean(sizes)), round(variant.samples.runs.mean()))
        for n, own in pd.concat(predictions).groupby("cores"):
            rows.append(dict(zip(COLUMNS, (*keys, n), strict=False)) | score_rows(own, seed))
    alone = [row for row in rows if row["study"] == "only"]
    if len(pair := {row["group"] for row in alone}) == 2:  # each alone is the other left out
        rows += [row | {"study": "without", "group": min(pair - {row["group"]})} for row in alone]
    return pd.DataFrame(rows, columns=COLUMNS)


def _variants(data: Dataset, seed: int, by_group: bool) -> Iterator[Variant]:
    yield Variant("everything", data)
    groups = [name for name, own in data.groups.items() if data.features[own].nunique().max() > 1]
    if groups:
        yield Variant("no_features", data.without(data.groups))
    for name in groups if len(groups) > 1 and by_group else ():
        yield Variant("only", data.without(data.groups.keys() - {name}), name)
        if len(groups) > 2:
            yield Variant("without", data.without([name]), name)
    for share in INSTANCE_SHARES:
        if share * data.samples.size * (FOLDS - 1) / FOLDS >= FEWEST_TO_TRAIN_ON:
            yield Variant("fewer_instances", data, share=share)
    samples, random = data.samples, stream("diagnostics", seed, "runs")
    kinds = pd.Series(random.random(len(samples.times))).groupby([samples.owner, samples.short])
    turn, runs = kinds.rank().to_numpy(), kinds.transform("size").to_numpy()
    # Full and short runs are thinned alike, down to one of each.
    masks = (turn <= np.maximum(np.round(share * runs), 1) for share in RUN_SHARES)
    for kept in {mask.sum(): mask for mask in masks if not mask.all()}.values():
        yield Variant("fewer_runs", replace(data, samples=samples.keep(kept)[0]))
