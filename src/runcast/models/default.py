"""The default model: from an instance's features to what is known of its distribution."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import digamma, expit, logit

from runcast.arrays import Vector
from runcast.models.dataset import Forecast
from runcast.models.ensemble import Ensemble
from runcast.models.scaling import Scaling
from runcast.rtd.distribution import Distribution
from runcast.rtd.effects import Binned, Posterior, Prior
from runcast.rtd.pooling import Population
from runcast.rtd.samples import Samples

DRAWS = 256
WIDEST = 4.0
TELLING_STAKE = 0.25
MISLED_CHANCE, MISLED_WIDENING = 0.01, 6.0


@dataclass(frozen=True, eq=False)
class Link:
    """From the ensembles' forecasts to the inputs of the population."""

    centre: float  # of the levels
    bends: Vector  # levels at which their effect may change
    doubt: float  # the trees' usual disagreement

    def inputs(self, level: np.ndarray, spread: np.ndarray, doubt: np.ndarray) -> np.ndarray:
        beyond = (level[:, None] - self.bends) * np.where(self.bends < self.centre, -1, 1)
        doubts = np.log((doubt + 0.2 * self.doubt + 1e-9) / (1.2 * self.doubt + 1e-9))
        columns = [np.ones(len(level)), level - self.centre, spread, doubts, np.maximum(beyond, 0)]
        return np.column_stack(columns)


@dataclass(frozen=True, eq=False)
class DefaultModel:
    scaling: Scaling
    level: Ensemble  # the log of a middling solved run's time
    spread: Ensemble  # how much further the left tail reaches than is usual at that level
    link: Link
    population: Population
    stakes: Vector  # by feature: the variance that its absence adds, over that of the effects

    def forecast(self, features: pd.DataFrame) -> Forecast:
        forecast = self._forecast(self._prior(features).draws(DRAWS))
        return forecast._replace(is_widened=self.is_outside(features))

    def forecast_after(self, features: pd.DataFrame, pilots: Samples) -> Forecast:
        """Once some runs have been made on each instance, finished or not.

        There is a small chance that the features mislead, so runs that contradict them prevail.
        """
        prior = self._prior(features)
        reach = prior.location + np.outer([-6, 6], np.exp(prior.log_scale))
        runs = Binned.of(pilots, self.population.spread, reach.ravel(), fine=True)
        usual, misled = (
            Posterior(runs, self.population.shape, known)
            for known in (prior, _widened(prior, np.array(MISLED_WIDENING)))
        )
        chance = expit(logit(MISLED_CHANCE) + misled.log_evidence - usual.log_evidence)
        is_misled = (np.arange(DRAWS) + 0.5) * 2**0.5 % 1 < chance[:, None]
        return self._forecast(list(np.where(is_misled, misled.draws(DRAWS), usual.draws(DRAWS))))

    def is_outside(self, features: pd.DataFrame) -> np.ndarray:
        return (self.scaling.excess(features) > 0) | (self._lacking(features) > TELLING_STAKE)

    def _lacking(self, features: pd.DataFrame) -> np.ndarray:
        return self.scaling.missing(features) @ self.stakes

    def _forecast(self, draws: list[np.ndarray]) -> Forecast:
        central, shape = [np.median(values, axis=1) for values in draws], self.population.shape
        return Forecast(Distribution(shape, central), Distribution(shape, draws))

    def _prior(self, features: pd.DataFrame) -> Prior:
        inputs = self.scaling.inputs(features)
        level, doubt = self.level.forecast(inputs)
        spread = self.spread.forecast(inputs)[0]
        prior = self.population.prior(self.link.inputs(level, spread, doubt))
        # Errors seen in training say little about an instance unlike any there.
        strangeness = np.minimum(1 + self.scaling.excess(features), WIDEST)
        return _widened(prior, np.sqrt(strangeness**2 + self._lacking(features)))


def _widened(prior: Prior, factor: np.ndarray) -> Prior:
    log_order = np.maximum(prior.log_order - 2 * np.log(factor), np.minimum(prior.log_order, -1.5))
    drift = _mean_log_gamma(log_order) - _mean_log_gamma(prior.log_order)
    log_scale = prior.log_scale + np.log(factor)
    return prior._replace(log_rate=prior.log_rate - drift, log_scale=log_scale, log_order=log_order)


def _mean_log_gamma(log_order: np.ndarray) -> np.ndarray:
    return digamma(np.exp(log_order)) - log_order
