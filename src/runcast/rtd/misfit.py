"""Draws fitted means towards what the runs say by themselves, as far as the fits are seen to miss.

This is the estimator of Fay and Herriot (1979). Where labels stray from the fits by no more than
their noise, nothing changes.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from runcast.rtd.distribution import Distribution
from runcast.rtd.empirical import multiwalk_labels
from runcast.rtd.samples import Samples

Z = ndtri(0.95)
FEWEST_SOLVED, RUNS_PER_CORE = 12, 3  # with fewer, a label says too little of its own noise
LEAST_OWN_NOISE = 0.25  # the share of a label's variance that a fit to the same runs escapes
FALSE_ALARMS, LEAST_NOISE = 0.01, 0.005


def most_cores_shown(samples: Samples) -> int:
    return max(int(np.median(samples.runs)) // RUNS_PER_CORE, 1)


class Misfit(NamedTuple):
    """Of each instance's log mean."""

    shift: np.ndarray
    variance: np.ndarray

    @classmethod
    def none(cls, instances: int) -> Misfit:
        return cls(np.zeros(instances), np.zeros(instances))

    def corrected(self, means: np.ndarray) -> np.ndarray:
        """`means` has rows for the estimate and the two ends of its interval."""
        reach = np.hypot(np.log(means / means[0]), Z * np.sqrt(self.variance))
        with np.errstate(over="ignore"):
            return means[0] * np.exp(self.shift + np.array([[0], [-1], [1]]) * reach)


def _misses(samples: Samples, fitted: Distribution, cores: int) -> tuple[np.ndarray, np.ndarray]:
    """The log of each label over its fit, and its variance; missing with too few solved runs."""
    actual, horizon, log10_variance = multiwalk_labels(samples, cores)
    misses = np.log(actual / fitted.mean(cores, np.minimum(horizon, samples.cutoff)))
    noise = np.where(samples.solved_runs >= FEWEST_SOLVED, log10_variance, np.nan)
    return misses, noise * np.log(10) ** 2


def find_misfits(samples: Samples, fitted: Distribution) -> np.ndarray:
    """The instances that miss their fit by so much that they are not of a kind with the rest."""
    found = np.zeros(samples.size, bool)
    for cores in {1, max(most_cores_shown(samples) // RUNS_PER_CORE, 1)}:
        misses, noise = _misses(samples, fitted, cores)
        freedom = np.maximum(np.minimum(samples.solved_runs, samples.runs / cores) / 2 - 1, 0.5)
        bar = -stdtrit(freedom, FALSE_ALARMS / samples.size)
        found |= np.abs(misses) > bar * np.sqrt(noise + LEAST_NOISE**2)
    return found


def measure_misfit(samples: Samples, fitted: Distribution, means: np.ndarray, cores: int) -> Misfit:
    misses, noise = _misses(samples, fitted, cores)
    known = np.isfinite(misses + noise)
    if not known.any():
        return Misfit.none(samples.size)
    noise = (noise + noise[known].mean()) / 2
    misses += noise / 2  # the logarithm of an unbiased label runs low
    shared = (np.log(means[2] / means[1]) / (2 * Z)) ** 2
    own = np.maximum(noise - shared, LEAST_OWN_NOISE * noise) + 1e-12
    by_chance = own[known].mean() * (1 + 2 * np.sqrt(2 / known.sum()))
    excess = max(np.mean(misses[known] ** 2) - by_chance, 0)
    trust = excess / (excess + own)
    return Misfit(np.where(known, trust * misses, 0), np.where(known, trust * own, excess))
