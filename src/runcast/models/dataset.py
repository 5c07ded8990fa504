"""What models learn from, and what they give back."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from runcast.rtd.distribution import Distribution
from runcast.rtd.fitting import Fit, fit_families
from runcast.rtd.samples import Samples


@dataclass(frozen=True, eq=False)
class Dataset:
    """A scenario's instances. Fits to one instance use no other, so all folds can share them."""

    features: pd.DataFrame  # indexed by instance name, in the order of `samples`
    samples: Samples
    identities: np.ndarray  # equal for copies of one instance
    families: tuple[str, ...]
    groups: Sequence[list[str]] = ()  # of features that come and go together

    @functools.cached_property
    def fits(self) -> dict[str, Fit]:
        return fit_families(self.samples, self.families)


class Forecast(NamedTuple):
    central: Distribution  # one per instance
    draws: Distribution | None = None  # instances x draws, from a model that knows its own error

    def summarise(self, cores: int, horizon: np.ndarray) -> np.ndarray:
        """Rows for the median and the 90% interval of each instance's E[Z_n].

        All n walks share what is unknown about their instance, so each draw is raced by itself.
        """
        if self.draws is None:
            return np.outer([1, np.nan, np.nan], self.central.mean(cores, horizon))
        chunks = np.array_split(np.arange(len(horizon)), 1 + len(horizon) // 32)
        means = np.concatenate([self.draws[c].mean(cores, horizon[c, None]) for c in chunks])
        return np.quantile(means, [0.5, 0.05, 0.95], axis=1, method="hazen")


class Model(Protocol):
    def forecast(self, features: pd.DataFrame) -> Forecast: ...


class Learner(Protocol):
    def train(self, among: np.ndarray) -> Model:
        """Learn from the instances that the mask selects, and from nothing else."""


def column_medians(features: pd.DataFrame) -> pd.Series:
    """What stands in for a missing value, for each feature that has any value."""
    return features.where(np.isfinite(features)).dropna(axis=1, how="all").median()


def filled(features: pd.DataFrame, medians: pd.Series) -> np.ndarray:
    values = features[medians.index].to_numpy(float)
    return np.where(np.isfinite(values), values, medians.to_numpy(float))
