"""Expected multi-walk times of instances that have been run, with intervals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from runcast.rtd.distribution import Distribution
from runcast.rtd.empirical import NEGLIGIBLE_MASS, multiwalk_labels
from runcast.rtd.families import FAMILIES
from runcast.rtd.fitting import choose_family, fit_distribution, fit_families, least_mean
from runcast.rtd.pooled import PooledFit
from runcast.rtd.samples import Samples
from runcast.rtd.shape import Shape
from runcast.seeds import stream

CANDIDATES = (*FAMILIES, Shape.name)
REPLICATES = 200
TAIL = 0.05  # on each side of the 90% interval
TRIAL_CORES = (1, 4, 16)
FEWEST_TO_POOL = 5
COLUMNS = ["instance", "cores", "family", "expected", "lower", "upper", "speedup", "lower_bound"]


def estimate_multiwalks(
    samples: Samples, cores: Sequence[int], candidates: Sequence[str], seed: int
) -> pd.DataFrame:
    """A row for each instance (by its number) and core count."""
    families, is_solved = [name for name in candidates if name in FAMILIES], samples.solved_runs > 0
    rows = [
        (instance, n, "exponential", least / n, least / n, np.inf, np.nan, True)
        for instance, least in enumerate(least_mean(samples))
        if not is_solved[instance]
        for n in cores
    ]
    if is_solved.any():
        fits = fit_families(samples, families)
        family = choose_family(fits, families, samples, is_solved) if families else None
        if Shape.name in candidates and (pooled := _pooled_if_better(samples, family, seed)):
            rows += [row for row in _pooled_rows(pooled, cores, seed) if is_solved[row[0]]]
        elif family:
            for instance, runs in enumerate(samples):
                if is_solved[instance]:
                    fit = fits[family if fits[family].fitted[instance] else "exponential"]
                    own = _rows_by_family(fit.distribution[instance], *runs, cores, seed)
                    rows += [(instance, *row) for row in own]
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.sort_values("instance", kind="stable", ignore_index=True)


def _pooled_if_better(samples: Samples, family: str | None, seed: int) -> PooledFit | None:
    """Each half of the runs forecasts the other's multi-walks. In doubt, the family is kept."""
    if family is None:
        return PooledFit.of(samples)
    judges = (samples.runs > 1) & (samples.solved_runs > 0)
    if not judges.any() or (judges.sum() < FEWEST_TO_POOL and np.isinf(samples.cutoff)):
        return None
    pooled = PooledFit.of(samples)
    if np.isfinite(pooled.population.shape.horizon(samples.cutoff)):  # which no family can express
        return pooled
    if judges.sum() < FEWEST_TO_POOL:
        return None
    runs = samples.take(judges)
    is_even = runs.turns(stream("halves", seed)) % 2 == 0
    halves, gains = [runs.keep(side)[0] for side in (is_even, ~is_even)], np.zeros(runs.size)
    for seen, unseen in (halves, halves[::-1]):
        rivals = fit_distribution(FAMILIES[family], seen), pooled.refitted(seen).central()
        for n in TRIAL_CORES:
            actual, horizon, _ = multiwalk_labels(unseen, n)
            ratios = [actual / rival.mean(n, np.minimum(horizon, runs.cutoff)) for rival in rivals]
            losses = ratios - np.log(ratios)  # least for the true mean, however noisy the label
            gains += np.nan_to_num(np.subtract(*losses)).clip(-1, 1)
    margin = stdtrit(runs.size - 1, 1 - TAIL) * gains.std(ddof=1) / np.sqrt(runs.size)
    return pooled if gains.mean() > margin or not np.any(gains) else None


def _pooled_rows(pooled: PooledFit, cores: Sequence[int], seed: int) -> list[tuple]:
    horizon = pooled.population.shape.horizon(pooled.samples.cutoff)
    draws, central = pooled.draws(stream("shapes", seed)), pooled.central()
    quantiles = {
        n: np.quantile(np.hstack([d.mean(n, horizon) for d in draws]), [0.5, TAIL, 1 - TAIL], 1)
        for n in {1, *cores}
    }
    rows: list[tuple] = []
    for n in cores:
        expected, lower, upper = quantiles[n]
        is_bound = np.isfinite(horizon) & (central.sf(horizon, n) > NEGLIGIBLE_MASS)
        upper, speedup = np.where(is_bound, np.inf, upper), quantiles[1][0] / expected
        columns = zip(expected, lower, upper, speedup, is_bound, strict=True)
        rows += [(instance, n, Shape.name, *row) for instance, row in enumerate(columns)]
    return rows


def _rows_by_family(
    fitted: Distribution, times: np.ndarray, solved: np.ndarray, cores: Sequence[int], seed: int
) -> list[tuple]:
    refitted = _refit_simulations(fitted, times, solved, stream("bootstrap", seed))
    rows, sequential = [], float(fitted.mean())
    for n in cores:
        expected = float(fitted.mean(n))
        # A refit misses the fit by the ratios by which the fit may miss the truth.
        high, low = np.nanquantile(refitted.mean(n) / expected, [1 - TAIL, TAIL])
        interval = min(expected / high, expected), max(expected / low, expected)
        rows.append((n, fitted.family.name, expected, *interval, sequential / expected, False))
    return rows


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
