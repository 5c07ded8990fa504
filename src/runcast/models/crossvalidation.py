"""Forecasts for each instance from models that never saw it, beside what its runs show."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from runcast.errors import RuncastError
from runcast.models.dataset import Dataset, Learner
from runcast.rtd.empirical import multiwalk_labels, raced_means
from runcast.seeds import stream

PAPER_RACES = 10
PREDICTION_COLUMNS = [
    *("model", "instance", "fold", "cores", "predicted", "lower", "upper", "actual", "restricted"),
    *("label_noise", "actual_10_races"),
]
FORECAST_COLUMNS = ["model", "instance", "fold", "family", "parameters"]


def assign_folds(identities: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Folds of even size, from 1. Copies share a fold, and names and order play no part."""
    distinct, copy_of = np.unique(identities, return_inverse=True)
    return 1 + stream("folds", seed).permutation(len(distinct))[copy_of] % folds


def cross_validate(
    data: Dataset, learners: Mapping[str, Learner], cores: Sequence[int], folds: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the predictions, and the central distribution behind each. One instance gives none."""
    fold_of = assign_folds(data.identities, folds, seed)
    if fold_of.max() == 1:
        return pd.DataFrame(columns=PREDICTION_COLUMNS), pd.DataFrame(columns=FORECAST_COLUMNS)
    labels = {n: multiwalk_labels(data.samples, n) for n in cores}
    raced = {n: raced_means(data.samples, n, PAPER_RACES, stream("races", seed, n)) for n in cores}
    predictions, forecasts = [], []
    for name, learner in learners.items():
        for fold in np.unique(fold_of):
            held_out = fold_of == fold
            try:
                forecast = learner.train(~held_out).forecast(data.features[held_out])
            except ValueError as error:  # how scikit-learn refuses data
                raise RuncastError(f"the model {name} cannot be trained: {error}") from error
            keys = {"model": name, "instance": data.features.index[held_out], "fold": fold}
            central = forecast.central
            described = {"family": central.family.name, "parameters": central.describe()}
            forecasts.append(pd.DataFrame(keys | described))
            for n in cores:
                actual, horizon, variance = (column[held_out] for column in labels[n])
                values = (n, *forecast.summarise(n, horizon), actual, np.isfinite(horizon))
                values += (np.sqrt(variance), raced[n][held_out])
                columns = dict(zip(PREDICTION_COLUMNS[len(keys) :], values, strict=True))
                predictions.append(pd.DataFrame(keys | columns))
    return pd.concat(predictions, ignore_index=True), pd.concat(forecasts, ignore_index=True)
