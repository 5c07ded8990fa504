"""The default model: censored fits, ridge regression on their parameters, and its own error."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri, softmax
from scipy.stats import qmc

from runcast.models.dataset import Dataset, Forecast, column_medians, filled
from runcast.rtd.distribution import Distribution
from runcast.rtd.families import FAMILIES, Family
from runcast.rtd.fitting import choose_family, run_log_likelihoods
from runcast.rtd.samples import Samples

PENALTIES = np.logspace(-3, 4, 29)  # per instance
OUTLIER = 5.0  # deviations, beyond which a feature says no more
DRAWS = 128
UNKNOWN_SPREAD = 1.0


@dataclass(frozen=True, eq=False)
class DefaultModel:
    """The family's free coordinates are normal, around a linear function of the features."""

    family: Family
    medians: pd.Series
    centre: np.ndarray
    scale: np.ndarray
    coefficients: np.ndarray  # a column per coordinate; the first row is the intercept
    covariance: np.ndarray

    def forecast(self, features: pd.DataFrame) -> Forecast:
        inputs = _standardise(filled(features, self.medians), self.centre, self.scale)
        free = self.coefficients[0] + inputs @ self.coefficients[1:]
        # Evenly spread points give steady quantiles from few draws.
        normal = ndtri(qmc.Sobol(free.shape[1], scramble=False).random(DRAWS) + 0.5 / DRAWS)
        draws = free[:, None] + normal @ np.linalg.cholesky(self.covariance).T
        return Forecast(_from_free(self.family, free), _from_free(self.family, draws))

    def to_json(self) -> dict[str, Any]:
        arrays = ("medians", "centre", "scale", "coefficients", "covariance")
        return {
            "family": self.family.name,
            "features": list(self.medians.index),
            **{name: getattr(self, name).tolist() for name in arrays},
        }


@dataclass(frozen=True)
class DefaultLearner:
    data: Dataset

    def train(self, among: np.ndarray) -> DefaultModel:
        data = self.data
        name = choose_family(data.fits, data.families, data.samples, among)
        family, samples = FAMILIES[name], data.samples.take(among)
        medians = column_medians(data.features[among])
        values = filled(data.features[among], medians)
        centre, scale = values.mean(axis=0), values.std(axis=0)
        scale = np.where(scale > 1e-9 * np.abs(centre), scale, 1 + np.abs(centre))
        ridge = _Ridge(_standardise(values, centre, scale), data.identities[among])

        free = np.column_stack(family.to_free(data.fits[name].distribution[among].parameters))
        unfitted = ~np.isfinite(free).all(axis=1)
        free[unfitted, 1:] = np.median(free[~unfitted, 1:], axis=0) if not unfitted.all() else 0
        crude = np.log(samples.total(samples.times) / np.maximum(samples.solved_runs, 1))
        free[unfitted, 0] = crude[unfitted]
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
        return DefaultModel(family, medians, centre, scale, coefficients, scatter / len(errors))


class _Ridge:
    """Ridge regression, with each target's penalty chosen by leave-one-out error."""

    def __init__(self, inputs: np.ndarray, identities: np.ndarray) -> None:
        # Copies count once, or each would predict the other.
        _, self.distinct, self.copy_of = np.unique(
            identities, return_index=True, return_inverse=True
        )
        self.offset = inputs[self.distinct].mean(axis=0)
        self.u, self.s, self.vt = np.linalg.svd(inputs[self.distinct] - self.offset, False)

    def fit(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the coefficients and the leave-one-out errors."""
        targets = targets[self.distinct]
        rows, mean = len(targets), targets.mean(axis=0)
        projected = self.u.T @ (targets - mean)
        gain = self.s / (self.s**2 + rows * PENALTIES[:, None])
        kept = gain * self.s
        leverage = 1 / rows + kept @ (self.u**2).T
        residuals = targets - mean - self.u @ (kept[:, :, None] * projected)
        errors = residuals / np.maximum(1 - leverage, 1e-9)[:, :, None]
        best = (errors**2).sum(axis=1).argmin(axis=0)
        slopes = self.vt.T @ (gain[best].T * projected)
        chosen_errors = errors[best, :, np.arange(len(best))].T
        return np.vstack([mean - self.offset @ slopes, slopes]), chosen_errors[self.copy_of]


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


def _standardise(values: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return np.clip((values - centre) / scale, -OUTLIER, OUTLIER)


def _from_free(family: Family, free: np.ndarray) -> Distribution:
    return Distribution(family, family.from_free(list(np.moveaxis(free, -1, 0))))
