"""Censored fits of each family to each instance, their goodness, and the choice of a family."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from runcast.rtd.distribution import Distribution
from runcast.rtd.empirical import survival_after
from runcast.rtd.families import FAMILIES, Family
from runcast.rtd.samples import Samples

# The left tail decides a multi-walk, and plain likelihood hardly sees it. The tail score adds the
# likelihood of the runs as if they had been cut off when these shares of them had finished.
TAIL_SHARES = (0.25, 0.05)
# What a parameter gains by chance. A shift acts on the left tail alone, which counts thrice.
PENALTY, PENALTY_FOR_SHIFT = 2.0, 4.0
FEWEST_TO_JUDGE = 5  # solved runs; a family with nearly as many parameters fits anything


@dataclass(frozen=True, eq=False)
class Fit:
    """One family on all instances; NaN where an instance has too few solved runs for it."""

    distribution: Distribution
    log_likelihood: np.ndarray
    tail_score: np.ndarray

    @property
    def fitted(self) -> np.ndarray:
        return np.isfinite(self.distribution.parameters[0])


def fit_distribution(family: Family, samples: Samples) -> Distribution:
    parameters = np.full((len(family.parameter_names), samples.size), np.nan)
    enough = samples.solved_runs >= len(family.parameter_names)
    if enough.any():
        with np.errstate(all="ignore"):  # searches stray into overflow, and turn back
            parameters[:, enough] = family.fit(samples.take(enough))
    return Distribution(family, list(parameters))


def fit_families(samples: Samples, names: Iterable[str] = FAMILIES) -> dict[str, Fit]:
    """The exponential is always among the fits, since one solved run is enough for it."""
    fits = {}
    for name in dict.fromkeys(["exponential", *names]):
        distribution = fit_distribution(FAMILIES[name], samples)
        per_run = distribution[samples.owner].log_likelihoods(samples.times, samples.solved)
        penalties = (
            PENALTY_FOR_SHIFT if p == "shift" else PENALTY for p in FAMILIES[name].parameter_names
        )
        score = samples.total(per_run) - sum(penalties)
        for share in TAIL_SHARES:
            last = np.ceil(share * samples.runs).astype(int) - 1
            cutoff = samples.times[samples.bounds[:-1] + last]
            score += samples.total(np.where(samples.rank <= last[samples.owner], per_run, 0))
            score -= (samples.runs - last - 1) * FAMILIES[name].hazard(
                cutoff, distribution.parameters
            )
        fits[name] = Fit(distribution, samples.total(per_run), score)
    return fits


def choose_family(fits: Mapping[str, Fit], names: Iterable[str], samples: Samples) -> str:
    """The candidate of best total tail score."""
    candidates = list(names)
    judges = samples.solved_runs >= FEWEST_TO_JUDGE
    if not judges.any():
        simplest = min(candidates, key=lambda name: len(FAMILIES[name].parameter_names))
        return simplest if fits[simplest].fitted.any() else "exponential"
    # As in BIC, a further parameter has to earn its place once for the scenario as a whole.
    price = np.log(samples.solved_runs[judges].sum()) / 2
    return max(
        candidates,
        key=lambda name: (
            np.nan_to_num(fits[name].tail_score[judges].sum(), nan=-np.inf)
            - price * len(FAMILIES[name].parameter_names)
        ),
    )


def ks_distances(distribution: Distribution, samples: Samples) -> np.ndarray:
    """The largest gap between each instance's fitted distribution and its Kaplan-Meier curve."""
    after = np.concatenate([survival_after(solved) for _, solved in samples])
    before = np.where(samples.rank == 0, 1, np.roll(after, 1))
    fitted = distribution[samples.owner].sf(samples.times)
    gaps = np.maximum(np.abs(fitted - after), np.abs(fitted - before))
    return np.maximum.reduceat(gaps, samples.bounds[:-1])


def fit_table(names: pd.Index, samples: Samples, families: Sequence[str]) -> pd.DataFrame:
    """A row for each instance and family; empty where too few runs were solved for a fit."""
    fits = fit_families(samples, families)
    chosen = choose_family(fits, families, samples)
    tables = []
    for family in dict.fromkeys([*families, chosen]):
        fit = fits[family]
        columns = {
            "instance": names,
            "family": family,
            "parameters": fit.distribution.describe(),
            "log_likelihood": fit.log_likelihood,
            "aic": 2 * len(fit.distribution.parameters) - 2 * fit.log_likelihood,
            "ks_distance": ks_distances(fit.distribution, samples),
            "tail_score": fit.tail_score,
            "chosen": family == chosen,
            "mean": fit.distribution.mean(),
            "runs": samples.runs,
            "solved": samples.solved_runs.astype(int),
            "mean_at_least": np.where(samples.solved_runs, np.nan, least_mean(samples)),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables).sort_index(kind="stable")


def least_mean(samples: Samples) -> np.ndarray:
    """The mean at which an exponential would leave every run unsolved 5% of the time."""
    return samples.total(samples.times) / -np.log(0.05)
