"""Restarts at a fixed cutoff, beside none and beside the sequence of Luby et al. (1993)."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from runcast.planning.beliefs import FEWER_DRAWS, Beliefs, lattice, rounded_up, time_spent

EARLIEST_HAZARD = 0.01  # no cutoff is proposed that fewer runs beat, since little is known there
WORTHWHILE_GAIN = 1.1
CLEAR_GAIN = 2.0  # standard errors, since many cutoffs are looked at
OCTAVES_BELOW_THE_UNIT = 8
TIMES_BETWEEN = 16


def best_restarts(
    beliefs: Beliefs, cores: Sequence[int], luby_unit: float | None = None
) -> pd.DataFrame:
    """A cutoff is given only where every draw gains by it. All walks restart at the same times."""
    earliest = beliefs.time_at(EARLIEST_HAZARD)
    unit = luby_unit or float(np.median(earliest))
    below = max(np.ceil(np.log2(unit / earliest.min())), 0) + OCTAVES_BELOW_THE_UNIT
    ends = np.minimum(beliefs.horizons, 30 * beliefs.time_at(12))
    times = lattice(unit / 2**below, max(ends.max(), unit))
    is_luby = (times >= unit) & (
        np.abs(np.log2(times / unit) - np.round(np.log2(times / unit))) < 1e-6
    )
    # Means are taken over more times than are tried as cutoffs, or narrow ones would be missed.
    between = beliefs.times_of_finishing(1e-3 / max(cores), TIMES_BETWEEN)
    every = np.hstack([np.broadcast_to(times, (len(beliefs), len(times))), between])
    places = every.argsort(axis=1).argsort(axis=1)[:, None, : len(times)]
    every = np.minimum(np.sort(every), beliefs.horizons[:, None])

    def describe(rows: slice) -> Iterator[dict[str, Any]]:
        own = np.minimum(times, beliefs.horizons[rows, None])
        each = beliefs.hazards(every, rows)[:, FEWER_DRAWS]
        for n in cores:
            spent = np.take_along_axis(time_spent(n * each, every[rows, None]), places[rows], 2)
            chance = -np.expm1(-n * np.take_along_axis(each, places[rows], 2))
            fixed = spent / np.maximum(chance, 1e-200)
            is_bound = np.median(chance[..., -1], axis=1) < 1 - 1e-3
            # Where runs stall, going on to the end means starting again only there.
            doubtful = np.max(fixed / fixed[..., -1:], axis=1)
            if beliefs.source.is_counted:
                doubtful = np.maximum(doubtful, _with_luck(fixed, chance))
            best = np.where(times >= earliest[rows, None], doubtful, np.inf).argmin(axis=1)
            index = np.arange(len(best))
            pays = doubtful[index, best] * WORTHWHILE_GAIN < 1
            plain = np.median(fixed[..., -1], axis=1)
            yield {
                "cores": n,
                "cutoff": np.where(pays, rounded_up(own[index, best]), np.nan),
                "expected": np.where(pays, np.median(fixed[index, :, best], axis=1), plain),
                "without": plain,
                "luby": np.median(_luby(spent[..., is_luby], 1 - chance[..., is_luby]), axis=1),
                "restarted": is_bound,
            }

    table = beliefs.table(describe)
    gains = {"gain": table.without / table.expected, "gain_over_luby": table.luby / table.expected}
    return table.assign(**gains, luby_unit=unit, unit=beliefs.unit)


def _with_luck(means: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """From instances x draws x cutoffs, to a cautious ratio of each cutoff's mean to the last's.

    A draw moves all hazards together. But where they are counted from the runs, the luck of the
    early ones reaches the last mean only by the share of runs that finish so early.
    """
    variances, early = np.log(means).var(axis=1), np.median(chance, axis=1)
    errors = np.sqrt(np.maximum(variances * (1 - 2 * early) + variances[:, -1:], 0))
    return np.median(means / means[..., -1:], axis=1) * np.exp(CLEAR_GAIN * errors)


def _luby(spent: np.ndarray, survival: np.ndarray) -> np.ndarray:
    """From the cutoffs 1, 2, 4... Each comes after the whole sequence so far, run twice."""
    cost, unsolved = np.zeros(spent.shape[:-1]), np.ones(spent.shape[:-1])
    for level in range(spent.shape[-1] + 20):
        k = min(level, spent.shape[-1] - 1)
        cost, unsolved = (
            cost * (1 + unsolved) + unsolved**2 * spent[..., k],
            unsolved**2 * survival[..., k],
        )
    return cost
