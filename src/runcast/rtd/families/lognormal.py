"""ln(T - shift) is normal with mean mu and deviation sigma, with and without the shift."""

from typing import ClassVar

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from runcast.rtd.families.family import (
    LEAST_SPREAD,
    Family,
    Parameters,
)
from runcast.rtd.newton import maximise
from runcast.rtd.samples import Samples

TINY = 1e-300


class Lognormal(Family):
    name = "lognormal"
    parameter_names: ClassVar[tuple[str, ...]] = ("mu", "sigma")

    def log_pdf(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        mu, sigma = parameters
        logs = np.log(np.maximum(t, TINY))
        return -(((logs - mu) / sigma) ** 2) / 2 - logs - np.log(sigma * np.sqrt(2 * np.pi))

    def hazard(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        mu, sigma = parameters
        return -log_ndtr((mu - np.log(np.maximum(t, TINY))) / sigma)

    def time_at(self, hazard: np.ndarray, parameters: Parameters) -> np.ndarray:
        mu, sigma = parameters
        return np.exp(mu - sigma * ndtri_exp(-hazard))

    def fit(self, samples: Samples) -> Parameters:
        return _fit_at_shift(samples, np.zeros(samples.size))[:2]


class ShiftedLognormal(Lognormal):
    name = "shifted_lognormal"
    parameter_names = ("mu", "sigma", "shift")

    def log_pdf(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        return super().log_pdf(t - parameters[2], parameters[:2])

    def hazard(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        return super().hazard(t - parameters[2], parameters[:2])

    def time_at(self, hazard: np.ndarray, parameters: Parameters) -> np.ndarray:
        return parameters[2] + super().time_at(hazard, parameters[:2])

    def fit(self, samples: Samples) -> Parameters:
        """The likelihood has no bound as the shift nears the fastest run, so take its first peak.

        The search is over depth = -ln(1 - shift / fastest). With no peak, the shift is 0.
        """

        def at(depth: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            return _fit_at_shift(samples, -np.expm1(-depth) * samples.fastest)

        grid = np.array([0, 0.01, 0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 6.5, 8, 10, 12])
        falls = np.diff([at(np.full(samples.size, depth))[2] for depth in grid], axis=0) < 0
        peak = falls.argmax(axis=0)
        depth, radius = grid[peak], (grid[peak + 1] - grid[peak]) * (peak > 0)
        low, high = grid[np.maximum(peak - 1, 0)], depth + radius
        for shrink in (0.5, 0.1, 0.01, 0.01):  # the vertex of ever narrower parabolas
            step = np.minimum(radius * shrink, depth)
            left, middle, right = (at(depth + side * step)[2] for side in (-1, 0, 1))
            move = step * (right - left) / (2 * np.maximum(2 * middle - left - right, TINY))
            depth = np.clip(depth + move, low, high)
        return (*at(depth)[:2], -np.expm1(-depth) * samples.fastest)


def _fit_at_shift(samples: Samples, shift: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return mu, sigma and the log-likelihood, up to a constant."""
    logs = np.log(np.maximum(samples.times - shift[samples.owner], TINY))
    mean = samples.solved_mean(logs)
    variance = samples.solved_mean((logs - mean[samples.owner]) ** 2)
    variance = np.maximum(variance, LEAST_SPREAD**2)
    owner, times, count = samples.censored
    censored_logs = np.log(np.maximum(times - shift[owner], TINY))

    def log_likelihood(mu: np.ndarray, log_sigma: np.ndarray) -> np.ndarray:
        sigma = np.exp(log_sigma)
        density = -(variance + (mean - mu) ** 2) / (2 * sigma**2) - log_sigma - mean
        survival = count * log_ndtr((mu[owner] - censored_logs) / sigma[owner])
        return samples.solved_runs * density + np.bincount(owner, survival, samples.size)

    mu, log_sigma = mean, np.log(variance) / 2
    if len(owner):
        start = np.log(variance + (np.log(samples.longest - shift) - mean) ** 2) / 2
        is_complete = samples.solved_runs == samples.runs
        mu, log_sigma = maximise(log_likelihood, mu, np.where(is_complete, log_sigma, start))
    return mu, np.exp(log_sigma), log_likelihood(mu, log_sigma)
