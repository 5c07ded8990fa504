"""What the runs say by themselves, with no family: the labels that forecasts are scored on."""

from typing import NamedTuple

import numpy as np
from scipy.special import polygamma

from runcast.rtd.samples import Samples

# With less chance than this of outlasting the cutoff, a mean is not marked as restricted.
NEGLIGIBLE_MASS = 1e-4
RUNS_PER_CORE_FOR_NOISE = 2  # it takes two separate races to show how races differ


class Labels(NamedTuple):
    """One entry per instance; missing with fewer runs, failures apart, than there are cores."""

    mean: np.ndarray
    horizon: np.ndarray  # infinite unless the mean is restricted
    log10_variance: np.ndarray  # missing with too few runs to show it


def survival_after(solved: np.ndarray, cores: int = 1) -> np.ndarray:
    """P(Z_n > t) just after each of an instance's sorted runs.

    For one core this is Kaplan-Meier. For complete runs it is C(N - i, n) / C(N, n), the unbiased
    chance that n runs drawn without replacement are all slower than the i-th.
    """
    at_risk = np.arange(len(solved), 0, -1)
    return np.cumprod(np.maximum(1 - solved * cores / at_risk, 0))


def multiwalk_labels(samples: Samples, cores: int) -> Labels:
    rows = [_label(times, solved, cores) for times, solved in samples]
    mean, horizon, relative_variance = np.reshape(rows, (-1, 3)).T
    # A mean restricted to the moment of a crash would be forecast perfectly by any model.
    races = samples.total(~samples.failed) / cores
    mean[races < 1], horizon[races < 1] = np.nan, np.inf
    relative_variance[races < RUNS_PER_CORE_FOR_NOISE] = np.nan
    return Labels(mean, horizon, log10_variance_of(relative_variance))


def log10_variance_of(relative_variance: np.ndarray) -> np.ndarray:
    """For a gamma variable."""
    return polygamma(1, 1 / np.maximum(relative_variance, 1e-12)) / np.log(10) ** 2


def _label(times: np.ndarray, solved: np.ndarray, cores: int) -> tuple[float, float, float]:
    informative = len(times) - cores + 1  # later on, fewer than n runs are at risk
    if informative < 1:
        return np.nan, np.inf, np.nan
    survival = survival_after(solved, cores)[:informative]
    areas = np.diff(times[:informative], prepend=0) * np.r_[1, survival[:-1]]
    mean = areas.sum()
    at_risk = len(times) - np.arange(informative)
    # Greenwood's formula, for S^n.
    influence = solved[:informative] * cores * (mean - np.cumsum(areas))
    variance = np.sum(influence**2 / np.maximum(at_risk * (at_risk - cores), 1))
    if solved.sum() > 1:
        variance *= solved.sum() / (solved.sum() - 1)
    horizon = times[informative - 1] if survival[-1] > NEGLIGIBLE_MASS else np.inf
    return mean, horizon, variance / mean**2


def raced_means(
    samples: Samples, cores: int, races: int, random: np.random.RandomState
) -> np.ndarray:
    """The mean of a few multi-walks replayed from the runs, with a timeout taken as its value."""
    means = np.full(samples.size, np.nan)
    sound, present = samples.keep(~samples.failed)
    for instance, (times, solved) in zip(np.flatnonzero(present), sound, strict=True):
        if len(times) >= cores:
            finished_by = 1 - survival_after(solved, cores)[: len(times) - cores]
            means[instance] = times[np.searchsorted(finished_by, random.random(races))].mean()
    return means
