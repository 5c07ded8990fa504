"""Train on the small instances, and forecast the large."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from runcast.errors import RuncastError, unknown
from runcast.models import metrics
from runcast.models.crossvalidation import Judge, Split
from runcast.models.dataset import Dataset, Learner

COLUMNS = [*metrics.COLUMNS, "by", "trained_up_to", "tested_up_to"]


def no_extrapolation() -> pd.DataFrame:
    return pd.DataFrame(columns=COLUMNS)


def score_extrapolation(
    data: Dataset,
    learners: Mapping[str, Learner],
    cores: Sequence[int],
    seed: int,
    by: str,
    train_share: float,
) -> pd.DataFrame:
    """`by` names the feature that measures size. Instances of one size stay on one side."""
    if by not in data.features:
        raise RuncastError(f"extrapolate: {unknown('feature', by, data.features.columns)}")
    sizes = data.features[by].to_numpy()
    distinct = np.unique(sizes[np.isfinite(sizes)])
    if len(distinct) < 2:
        raise RuncastError(f"extrapolate: the instances do not differ in {by!r}")
    edge = min(np.nanquantile(sizes, train_share, method="lower"), distinct[-2])
    split = Split(1, sizes <= edge, sizes > edge)
    tables = Judge(data, cores, seed).evaluate(learners, [split])
    scores = metrics.score_predictions(*tables, seed)
    return scores.assign(by=by, trained_up_to=edge, tested_up_to=distinct[-1])
