"""The method of Arbelaez, Truchet and O'Sullivan (2016), kept as the baseline.

As published, a timeout counts as a runtime, the shift is the fastest run, and the family is the one
that wins most Kolmogorov-Smirnov tests. Positive parameters are regressed as logarithms, and runs
that failed or had a short cutoff are left out.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import ConvergenceWarning

from runcast.errors import RuncastError
from runcast.models.dataset import Dataset, Forecast, column_medians, filled
from runcast.rtd.distribution import Distribution
from runcast.rtd.families import FAMILIES
from runcast.rtd.families.family import LEAST_SPREAD
from runcast.rtd.fitting import ks_distances


@dataclass(frozen=True, eq=False)
class PaperModel:
    family: str
    medians: pd.Series
    regressors: list[Any]  # one for each parameter
    limits: np.ndarray

    def forecast(self, features: pd.DataFrame) -> Forecast:
        inputs = filled(features, self.medians)
        logs = np.clip([np.ravel(r.predict(inputs)) for r in self.regressors], *self.limits)
        return Forecast(_from_logs(self.family, logs))


class PaperLearner:
    def __init__(self, data: Dataset, columns: Sequence[str], regressor: Any) -> None:
        self.features, self.regressor = data.features[list(columns)], regressor
        runs, self.usable = data.samples.keep(~data.samples.failed & ~data.samples.short)
        as_solved = replace(runs, solved=np.ones_like(runs.solved))
        mean, least = as_solved.solved_mean(runs.times), as_solved.fastest
        mu, sigma = FAMILIES["lognormal"].fit(as_solved)
        self.targets = {
            "lognormal": np.array([mu, np.log(sigma)]),
            "shifted_exponential": np.log([np.maximum(mean - least, LEAST_SPREAD * mean), least]),
            "exponential": np.log([mean]),
        }
        # Among tests on the same runs, the least distance has the highest p-value.
        distances = [
            ks_distances(_from_logs(*target), as_solved) for target in self.targets.items()
        ]
        self.winners = np.argmin(distances, axis=0)

    def train(self, among: np.ndarray) -> PaperModel:
        among, rows = among & self.usable, among[self.usable]
        if not rows.any():
            raise RuncastError("every run of the instances to train on failed; see failures.csv")
        family = list(self.targets)[np.bincount(self.winners[rows]).argmax()]
        targets = self.targets[family][:, rows]
        medians = column_medians(self.features[among])
        inputs = filled(self.features[among], medians)
        regressor = self.regressor if len(medians) and len(inputs) > 1 else DummyRegressor()
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            regressors = [clone(regressor).fit(inputs, target) for target in targets]
        # A linear model that extrapolates wildly would overflow, and one instance decide the score.
        low, high = targets.min(axis=1, keepdims=True), targets.max(axis=1, keepdims=True)
        return PaperModel(family, medians, regressors, np.array([2 * low - high, 2 * high - low]))


def _from_logs(family: str, logs: np.ndarray) -> Distribution:
    parameters = [logs[0], np.exp(logs[1])] if family == "lognormal" else list(np.exp(logs))
    return Distribution(FAMILIES[family], parameters)
