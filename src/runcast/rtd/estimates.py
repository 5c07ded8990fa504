"""Expected multi-walk times of instances that have been run, with intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from runcast.rtd.bootstrap import bootstrap_means
from runcast.rtd.distribution import Distribution
from runcast.rtd.empirical import multiwalk_labels
from runcast.rtd.families import FAMILIES
from runcast.rtd.fitting import Fit, choose_family, fit_distribution, fit_families, least_mean
from runcast.rtd.misfit import Misfit, find_misfits, measure_misfit, most_cores_shown
from runcast.rtd.pooled import PooledFit
from runcast.rtd.samples import Samples
from runcast.rtd.shape import Shape
from runcast.seeds import stream

CANDIDATES = (*FAMILIES, Shape.name)
TRIAL_CORES = (1, 4, 16)
FEWEST_TO_POOL = 5
AMPLE_RUNS = 50
MUCH_CENSORING = 0.1


class Fitted(NamedTuple):
    families: np.ndarray
    central: Distribution
    means: np.ndarray  # core counts x (estimate, lower, upper) x instances
    horizon: float = np.inf


def estimate_multiwalks(
    samples: Samples, cores: Sequence[int], candidates: Sequence[str], seed: int
) -> pd.DataFrame:
    """A row for each instance (by its number) and core count."""
    if np.any(samples.times[samples.times >= 1] % 1) or samples.times.max() < 1:
        samples = samples.unrounded()  # whole steps are exact, and seconds are not
    most = most_cores_shown(samples)
    counts = sorted({1, *cores, min(most, max(cores))})
    families, central, means, horizon = _fit(samples, counts, candidates, seed)
    # Whoever names one family gets it as it is. Where runs stall, a label mostly counts the stalls.
    is_open = len(candidates) > 1 and np.isinf(horizon)
    corrected, misfit = [], Misfit.none(samples.size)
    for n, own in zip(counts, means, strict=True):
        if is_open and n <= most:  # beyond that, the last misfit that could be seen is carried on
            misfit = measure_misfit(samples, central, own, n)
        corrected.append(misfit.corrected(own))
    by_cores = dict(zip(counts, np.minimum.accumulate(corrected), strict=True))
    tables, is_solved = [], samples.solved_runs > 0
    for n in cores:
        expected, lower, upper = np.where(is_solved, by_cores[n], least_mean(samples) / n)
        is_bound = ~is_solved | central.outlasts(horizon, n)
        columns = {
            "instance": np.arange(samples.size),
            "cores": n,
            "family": np.where(is_solved, families, "exponential"),
            "expected": expected,
            "lower": lower,
            "upper": np.where(is_bound, np.inf, upper),
            "speedup": np.where(is_solved, by_cores[1][0] / expected, np.nan),
            "lower_bound": is_bound,
        }
        tables.append(pd.DataFrame(columns))
    apart = np.flatnonzero(is_open and samples.size > 1 and find_misfits(samples, central))
    tables = [table.drop(index=apart) for table in tables]
    for instance in apart:
        alone = samples.take(np.arange(samples.size) == instance)
        tables.append(estimate_multiwalks(alone, cores, candidates, seed).assign(instance=instance))
    return pd.concat(tables).sort_values("instance", kind="stable", ignore_index=True)


def _fit(samples: Samples, cores: list[int], candidates: Sequence[str], seed: int) -> Fitted:
    families = [name for name in candidates if name in FAMILIES]
    fits = fit_families(samples, families)
    family = choose_family(fits, families, samples) if families else None
    if Shape.name in candidates and (pooled := pooled_if_better(samples, family, seed)):
        horizon, draws = pooled.horizon, pooled.draws(stream("shapes", seed))
        each = [np.hstack([drawn.mean(n, horizon) for drawn in draws]) for n in cores]
        means = np.quantile(each, [0.5, 0.05, 0.95], axis=2).swapaxes(0, 1)
        return Fitted(np.full(samples.size, Shape.name), pooled.central(), means, horizon)
    return _by_family(samples, fits, str(family), cores, seed)


def _by_family(
    samples: Samples, fits: dict[str, Fit], family: str, cores: list[int], seed: int
) -> Fitted:
    families = np.where(fits[family].fitted, family, "exponential")
    means = np.full((len(cores), 3, samples.size), np.nan)
    for instance, (times, solved) in enumerate(samples):
        if solved.any():
            fitted = fits[families[instance]].distribution[instance]
            means[..., instance] = bootstrap_means(fitted, times, solved, cores, seed)
    return Fitted(families, fits[family].distribution, means)


def pooled_if_better(samples: Samples, family: str | None, seed: int) -> PooledFit | None:
    """Each half of the runs forecasts the other's multi-walks. In doubt, the family is kept."""
    if family is None:
        return PooledFit.of(samples)
    judges = (samples.runs > 1) & (samples.solved_runs > 0)
    if not judges.any() or (judges.sum() < FEWEST_TO_POOL and np.isinf(samples.cutoff)):
        return None
    pooled = PooledFit.of(samples)
    if np.isfinite(pooled.horizon):  # which no family can express
        return pooled
    is_rigid = pooled.pool.smoothness.is_rigid
    if judges.sum() < FEWEST_TO_POOL or (is_rigid and np.median(samples.runs) >= AMPLE_RUNS):
        return None
    # No trial can look beyond the cutoff, and there only the easy instances can show the shape.
    if not is_rigid and samples.share_cut_off > MUCH_CENSORING:
        return pooled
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
    margin = stdtrit(runs.size - 1, 0.95) * gains.std(ddof=1) / np.sqrt(runs.size)
    return pooled if gains.mean() > margin or not np.any(gains) else None
