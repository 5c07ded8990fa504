"""Expected multi-walk times of instances that have been run, with intervals."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from runcast.rtd.distribution import Distribution
from runcast.rtd.fitting import choose_family, fit_distribution, fit_families, least_mean
from runcast.rtd.samples import Samples
from runcast.seeds import stream

REPLICATES = 200
TAIL = 0.05  # on each side of the 90% interval


def estimate_multiwalks(
    samples: Samples, cores: Sequence[int], families: Iterable[str], seed: int
) -> pd.DataFrame:
    """A row for each instance (by its number) and core count."""
    candidates = list(families)
    fits = fit_families(samples, candidates)
    chosen = choose_family(fits, candidates, samples, np.ones(samples.size, bool))
    rows, bounds = [], least_mean(samples)
    for instance, (times, solved) in enumerate(samples):
        family = chosen if fits[chosen].fitted[instance] else "exponential"
        if not solved.any():
            least = bounds[instance]
            rows += [
                (instance, n, family, least / n, least / n, np.inf, np.nan, True) for n in cores
            ]
            continue
        fitted = fits[family].distribution[instance]
        refitted = _refit_simulations(fitted, times, solved, stream("bootstrap", seed))
        sequential = float(fitted.mean())
        for n in cores:
            expected = float(fitted.mean(n))
            # A refit misses the fit by the ratios by which the fit may miss the truth.
            high, low = np.nanquantile(refitted.mean(n) / expected, [1 - TAIL, TAIL])
            interval = min(expected / high, expected), max(expected / low, expected)
            rows.append((instance, n, family, expected, *interval, sequential / expected, False))
    columns = [
        "instance",
        "cores",
        "family",
        "expected",
        "lower",
        "upper",
        "speedup",
        "lower_bound",
    ]
    return pd.DataFrame(rows, columns=columns)


def _refit_simulations(
    fitted: Distribution, times: np.ndarray, solved: np.ndarray, random: np.random.RandomState
) -> Distribution:
    """A parametric bootstrap, under the cutoffs that the real runs had."""
    cutoff = np.inf if solved[-1] else times[-1]
    cutoffs = np.where(solved, cutoff, times)
    # Interpolating a fine table of quantiles is far cheaper than inverting each draw.
    log_hazards = np.linspace(-25, 3.5, 2000)
    log_times = np.log(fitted.family.time_at(np.exp(log_hazards), fitted.parameters).clip(1e-300))
    hazards = random.exponential(size=(REPLICATES, len(times)))
    drawn = np.exp(np.interp(np.log(hazards), log_hazards, log_times))
    simulated = Samples.of_rows(np.minimum(drawn, cutoffs), drawn <= cutoffs)
    return fit_distribution(fitted.family, simulated)
