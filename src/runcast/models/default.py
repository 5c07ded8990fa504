"""The default model: censored fits, ridge regression on their parameters, and its own error."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri, softmax

from runcast.models.dataset import Dataset, Forecast
from runcast.models.ridge import OUTLIER, Ridge, Scaling
from runcast.rtd.distribution import Distribution
from runcast.rtd.families import FAMILIES, Family
from runcast.rtd.fitting import choose_family, run_log_likelihoods
from runcast.rtd.samples import Samples

DRAWS, DRAWS_FOR_PILOTS = 128, 4096
UNKNOWN_SPREAD = 1.0


@dataclass(frozen=True, eq=False)
class DefaultModel:
    """The family's free coordinates are normal, around a linear function of the features."""

    family: Family
    scaling: Scaling
    coefficients: np.ndarray  # a column per coordinate; the first row is the intercept
    covariance: np.ndarray

    def forecast(self, features: pd.DataFrame) -> Forecast:
        central, draws = self._draw(features, DRAWS)
        return Forecast(_from_free(self.family, central), _from_free(self.family, draws))

    def forecast_after(self, features: pd.DataFrame, pilot: Samples) -> Forecast:
        """For one instance, once some runs have been made on it, finished or not."""
        draws = self._draw(features, DRAWS_FOR_PILOTS)[1][0]
        log_prior = np.zeros(len(draws))
        # Widen the scale's draws and weigh them back, so that runs can overrule a poor forecast.
        centre, spread = draws[:, 0].mean(), draws[:, 0].std()
        deviation = (draws[:, 0] - centre) / spread
        draws[:, 0] = centre + 3 * spread * deviation
        log_prior -= 4 * deviation**2
        candidates = _from_free(self.family, draws)
        log_likelihood = sum(
            run_log_likelihoods(candidates, time, solved).clip(-1e6)
            for time, solved in zip(pilot.times, pilot.solved, strict=True)
        )
        order = np.argsort(draws[:, 0])
        reached = np.cumsum(softmax((log_prior + log_likelihood)[order]))
        kept = draws[order[np.searchsorted(reached, (np.arange(DRAWS) + 0.5) / DRAWS)]][None]
        return Forecast(_from_free(self.family, kept.mean(axis=1)), _from_free(self.family, kept))

    def is_outside(self, features: pd.DataFrame) -> np.ndarray:
        return self._widening(features) > 1

    def _widening(self, features: pd.DataFrame) -> np.ndarray:
        """Errors seen in training say little about an instance unlike any there."""
        furthest = np.abs(self.scaling.deviations(features)).max(axis=1, initial=0)
        return 1 + np.log(np.clip(furthest / OUTLIER, 1, 100))

    def _draw(self, features: pd.DataFrame, count: int) -> tuple[np.ndarray, np.ndarray]:
        central = self.coefficients[0] + self.scaling.inputs(features) @ self.coefficients[1:]
        errors = _even_normals(count, central.shape[1]) @ np.linalg.cholesky(self.covariance).T
        draws = central[:, None] + errors
        draws[:, :, 0] += np.outer(self._widening(features) - 1, errors[:, 0])
        return central, draws


@dataclass(frozen=True)
class DefaultLearner:
    data: Dataset

    def train(self, among: np.ndarray) -> DefaultModel:
        data = self.data
        name = choose_family(data.fits, data.families, data.samples, among)
        family, samples = FAMILIES[name], data.samples.take(among)
        free = np.column_stack(family.to_free(data.fits[name].distribution[among].parameters))
        unfitted = ~np.isfinite(free).all(axis=1)
        free[unfitted, 1:] = np.median(free[~unfitted, 1:], axis=0) if not unfitted.all() else 0
        crude = np.log(samples.total(samples.times) / np.maximum(samples.solved_runs, 1))
        free[unfitted, 0] = crude[unfitted]

        # Many weak features drown a few strong ones, so each group may also stand alone.
        choices = [*(data.groups if len(data.groups) > 1 else []), list(data.features)]
        ridges = [
            Ridge(data.features.loc[among, columns], data.identities[among]) for columns in choices
        ]
        ridge = min(ridges, key=lambda one: np.sum(one.fit(free[:, :1])[1] ** 2))
        coefficients, errors = ridge.fit(free)
        # An instance with too few solved runs for a fit still has a likelihood. Expectation-
        # maximisation moves its scale to where its runs and the regression together put it.
        for _ in range(10 if unfitted.any() else 0):
            spread = max(errors[:, 0].std(), 0.3)
            prior = (free - errors)[unfitted]
            free[unfitted, 0] = _expected_scale(family, samples.take(unfitted), prior, spread)
            coefficients, errors = ridge.fit(free)
        # One imagined error of typical size keeps a handful of instances from claiming certainty.
        scatter = errors.T @ errors + np.diag([UNKNOWN_SPREAD**2, *[1e-4] * (free.shape[1] - 1)])
        return DefaultModel(family, ridge.scaling, coefficients, scatter / len(errors))


def _expected_scale(
    family: Family, samples: Samples, prior: np.ndarray, spread: float
) -> np.ndarray:
    grid = np.linspace(-5, 5, 41)
    log_posterior = []
    for deviation in grid:
        free = prior.copy()
        free[:, 0] += deviation * spread
        per_run = run_log_likelihoods(
            _from_free(family, free)[samples.owner], samples.times, samples.solved
        )
        log_posterior.append(samples.total(per_run.clip(-1e6)) - deviation**2 / 2)
    return prior[:, 0] + spread * grid @ softmax(log_posterior, axis=0)


def _even_normals(count: int, dimensions: int) -> np.ndarray:
    """A lattice, which gives steady quantiles from few draws."""
    strides = np.array([1 / count, (5**0.5 - 1) / 2, 2**0.5 - 1])[:dimensions]
    return ndtri(np.outer(np.arange(count) + 0.5, strides) % 1)


def _from_free(family: Family, free: np.ndarray) -> Distribution:
    return Distribution(family, family.from_free(list(np.moveaxis(free, -1, 0))))
