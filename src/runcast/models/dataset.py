"""What models learn from, and what they give back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from runcast.rtd.distribution import Distribution
from runcast.rtd.samples import Samples

LEAST_LOG_LIKELIHOOD = -20.0  # or one run below a predicted shift would decide the score
MOST_TIMES = 96
INSTANCES_AT_ONCE = 4  # whose draws and quadrature nodes fit in a CPU's cache
CAPPED = 0.5  # of the horizon, from where it bends an interval


@dataclass(frozen=True, eq=False)
class Dataset:
    features: pd.DataFrame  # indexed by instance name, in the order of `samples`
    samples: Samples
    identities: np.ndarray  # equal for copies of one instance
    groups: Mapping[str, list[str]] = field(default_factory=dict)  # of features, by name

    def take(self, among: np.ndarray) -> Dataset:
        parts = self.features[among], self.samples.take(among), self.identities[among]
        return Dataset(*parts, self.groups)

    def without(self, groups: Collection[str]) -> Dataset:
        kept = {name: columns for name, columns in self.groups.items() if name not in groups}
        dropped = [column for name in groups for column in self.groups.get(name, [])]
        return replace(self, features=self.features.drop(columns=dropped), groups=kept)

    def distinct(self) -> Dataset:
        """Copies count once, or each would predict the other."""
        return self.take(~pd.Index(self.identities).duplicated())


class Forecast(NamedTuple):
    central: Distribution  # one per instance
    draws: Distribution | None = None  # instances x draws, from a model that knows its own error
    is_widened: np.ndarray | bool = False  # for caution, which is not to move the forecast

    @property
    def size(self) -> int:
        return len(self.central.parameters[0])

    def summarise(self, cores: int, horizon: np.ndarray) -> np.ndarray:
        """Rows for the median and the 90% interval of each instance's E[Z_n].

        All n walks share what is unknown about their instance, so each draw is raced by itself.
        """
        if self.draws is None:
            return np.outer([1, np.nan, np.nan], self.central.mean(cores, horizon))
        chunks = np.array_split(np.arange(len(horizon)), 1 + len(horizon) // INSTANCES_AT_ONCE)
        means = np.concatenate([self.draws[c].mean(cores, horizon[c, None]) for c in chunks])
        median, lower, upper = np.quantile(means, [0.5, 0.05, 0.95], axis=1, method="hazen")
        # Once half the draws lie at the horizon, their median ignores the chance of a quick finish.
        is_capped = (upper > CAPPED * horizon) & np.logical_not(self.is_widened)
        geometric = np.exp(np.log(means).mean(axis=1)).clip(lower, upper)
        return np.array([np.where(is_capped, geometric, median), lower, upper])

    def log_likelihoods(self, samples: Samples) -> np.ndarray:
        """Each instance's mean over its runs, by the density of ln T where they were solved."""
        mixtures = self.central[:, None] if self.draws is None else self.draws
        means = []
        for instance, (times, solved) in enumerate(samples):
            # A mixture is smooth, so that it can be interpolated between some of many times.
            ranks = np.linspace(0, 1, MOST_TIMES)
            spaced = np.r_[np.quantile(times, ranks), np.geomspace(times[0], times[-1], MOST_TIMES)]
            at = np.unique(times if self.draws is None or len(times) < len(spaced) else spaced)
            each = mixtures[instance].log_likelihoods(at[:, None], np.array([[[True]], [[False]]]))
            density, survival = (
                np.interp(times, at, np.maximum(logs, LEAST_LOG_LIKELIHOOD))
                for logs in logsumexp(each, axis=2, b=1 / each.shape[2])
                + np.outer([1, 0], np.log(at))
            )
            means.append(np.where(solved, density, survival).mean())
        return np.array(means)


class Model(Protocol):
    def forecast(self, features: pd.DataFrame) -> Forecast: ...


class Learner(Protocol):
    def train(self, among: np.ndarray) -> Model:
        """Learn from the instances that the mask selects, and from nothing else."""


def column_medians(features: pd.DataFrame) -> pd.Series:
    """What stands in for a missing value, for each feature that has any value."""
    values = features.to_numpy(float)  # as one block, where pandas may hold one for each column
    finite = pd.DataFrame(np.where(np.isfinite(values), values, np.nan), columns=features.columns)
    return finite.dropna(axis=1, how="all").median()


def filled(features: pd.DataFrame, medians: pd.Series) -> np.ndarray:
    values = features[medians.index].to_numpy(float)
    return np.where(np.isfinite(values), values, medians.to_numpy(float))
