"""Forecasts for each instance from models that never saw it, beside what its runs show."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from runcast.errors import RuncastError
from runcast.models.dataset import Dataset, Forecast, Learner
from runcast.rtd.empirical import multiwalk_labels, raced_means
from runcast.seeds import stream

PAPER_RACES = 10
TELLING_MASS = 0.01  # of a forecast beyond the cutoff, from which its row counts as restricted
PREDICTION_COLUMNS = [
    *("model", "instance", "fold", "cores", "predicted", "lower", "upper", "actual", "restricted"),
    *("label_noise", "actual_10_races"),
]
FORECAST_COLUMNS = ["model", "instance", "fold", "family", "parameters", "log_likelihood"]


class Split(NamedTuple):
    """Masks of instances."""

    fold: int
    training: np.ndarray
    held_out: np.ndarray


def assign_folds(identities: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Folds of even size, from 1. Copies share a fold, and names and order play no part."""
    distinct, copy_of = np.unique(identities, return_inverse=True)
    return 1 + stream("folds", seed).permutation(len(distinct))[copy_of] % folds


def fold_splits(identities: np.ndarray, folds: int, seed: int) -> list[Split]:
    """One instance gives none."""
    fold_of = assign_folds(identities, folds, seed)
    numbers = np.unique(fold_of).tolist() if fold_of.max() > 1 else []
    return [Split(fold, fold_of != fold, fold_of == fold) for fold in numbers]


class Judge:
    """Holds a scenario's labels, and sets forecasts beside them."""

    def __init__(self, data: Dataset, cores: Sequence[int], seed: int) -> None:
        self.data, samples = data, data.samples
        self.labels = {n: multiwalk_labels(samples, n) for n in cores}
        self.raced = {
            n: raced_means(samples, n, PAPER_RACES, stream("races", seed, n)) for n in cores
        }

    def evaluate(
        self, learners: Mapping[str, Learner], splits: Iterable[Split]
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the predictions, and the central distribution behind each."""
        predictions, forecasts, splits = [], [], list(splits)
        for name, learner in learners.items():
            for fold, training, held_out in splits:
                try:
                    forecast = learner.train(training).forecast(self.data.features[held_out])
                except ValueError as error:  # how scikit-learn refuses data
                    raise RuncastError(f"the model {name} cannot be trained: {error}") from error
                keys = {"model": name, "instance": self.data.features.index[held_out], "fold": fold}
                described = {
                    "family": forecast.central.family.name,
                    "parameters": forecast.central.describe(),
                    "log_likelihood": forecast.log_likelihoods(self.data.samples.take(held_out)),
                }
                forecasts.append(pd.DataFrame(keys | described))
                predictions += [pd.DataFrame(keys | r) for r in self.rows(forecast, held_out)]
        if not predictions:
            return pd.DataFrame(columns=PREDICTION_COLUMNS), pd.DataFrame(columns=FORECAST_COLUMNS)
        return pd.concat(predictions, ignore_index=True), pd.concat(forecasts, ignore_index=True)

    def rows(self, forecast: Forecast, held_out: np.ndarray) -> Iterator[dict[str, object]]:
        # No label can show what lies beyond the cutoff, even one whose runs all beat it. To cut a
        # forecast off only where they did not would tell the model how they ended.
        cutoff = self.data.samples.horizon_for(forecast.central.family)
        for n, labels in self.labels.items():
            actual, horizon, variance = (column[held_out] for column in labels)
            restricted = np.isfinite(horizon) | (forecast.central.sf(cutoff, n) > TELLING_MASS)
            values = (n, *forecast.summarise(n, np.minimum(horizon, cutoff)), actual, restricted)
            values += (np.sqrt(variance), self.raced[n][held_out])
            yield dict(zip(PREDICTION_COLUMNS[3:], values, strict=True))


def cross_validate(
    data: Dataset, learners: Mapping[str, Learner], cores: Sequence[int], folds: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    return Judge(data, cores, seed).evaluate(learners, fold_splits(data.identities, folds, seed))
