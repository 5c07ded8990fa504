"""Intervals for a family that was fitted to one instance's runs."""

import functools
from collections.abc import Sequence

import numpy as np

from runcast.rtd.distribution import Distribution
from runcast.rtd.empirical import survival_after
from runcast.rtd.families import FAMILIES
from runcast.rtd.fitting import fit_distribution
from runcast.rtd.samples import Samples
from runcast.seeds import stream

REPLICATES = 200


def bootstrap_means(
    fitted: Distribution, times: np.ndarray, solved: np.ndarray, cores: Sequence[int], seed: int
) -> np.ndarray:
    """For each core count, the mean and the ends of its 90% interval."""
    refitted, rows = _refit_simulations(fitted, times, solved, seed), []
    for n in cores:
        expected = float(fitted.mean(n))
        # A refit misses the fit by the ratios by which the fit may miss the truth.
        high, low = np.nanquantile(refitted.mean(n) / expected, [0.95, 0.05])
        with np.errstate(over="ignore", divide="ignore"):  # the interval may have no upper end
            rows.append((expected, min(expected / high, expected), max(expected / low, expected)))
    return np.array(rows)


@functools.lru_cache(maxsize=1)  # most instances have as many runs as the one before
def _luck(runs: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each replicate's log hazards in rising order, the runs that drew them, and a share by run."""
    random = stream("bootstrap", seed)
    logs = np.log(random.exponential(size=(REPLICATES, runs)))
    return np.sort(logs), logs.argsort(), random.random(runs)


def _refit_simulations(
    fitted: Distribution, times: np.ndarray, solved: np.ndarray, seed: int
) -> Distribution:
    """A parametric bootstrap, under the cutoffs that the real runs had."""
    # Interpolating a fine table of quantiles is far cheaper than inverting each draw.
    log_hazards = np.linspace(-25, 3.5, 2000)
    log_times = np.log(fitted.family.time_at(np.exp(log_hazards), fitted.parameters).clip(1e-300))
    rising, order, shares = _luck(len(times), seed)
    drawn = np.exp(np.interp(rising, log_hazards, log_times))
    # A solved run does not show its cutoff, so it draws one of those that lay beyond it.
    uncut = survival_after(~solved)
    beyond = np.searchsorted(-uncut, -uncut * shares, "right")
    cutoffs = np.where(solved, np.r_[times, np.inf][beyond], times)[order]
    simulated = Samples.of_rows(np.minimum(drawn, cutoffs), drawn <= cutoffs)
    return fit_distribution(FAMILIES[fitted.family.name], simulated)
