"""The best solver, or mix of solvers, to race on n cores."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from runcast.planning.beliefs import FEWER_DRAWS, Beliefs, lattice, time_spent

MOST_LOTS = 16  # in which cores are handed out
WORTHWHILE_GAIN = 1.02


def best_mixes(solvers: Mapping[str, Beliefs], cores: Sequence[int]) -> pd.DataFrame:
    """All are of the same instances, in one unit. A column for each solver has its cores."""
    every = [beliefs.as_raced() for beliefs in solvers.values()]
    # Runs that all gave up early would otherwise pass for fast ones.
    is_unsolved = np.array([np.broadcast_to(b.is_unsolved, len(b)) for b in every])
    is_in = ~is_unsolved | is_unsolved.all(axis=0)
    first = min(beliefs.time_at(0.01 / max(cores)).min() for beliefs in every)
    last = 30 * np.min([beliefs.time_at(12) for beliefs in every], axis=0).max()
    cutoffs = np.concatenate([beliefs.horizons for beliefs in every])
    last = max(min(last, first * 1e15), cutoffs[np.isfinite(cutoffs)].max(initial=0))
    times = lattice(first, last, per_octave=6, most=160)
    random = np.random.RandomState(0)

    def describe(rows: slice) -> Iterator[dict[str, Any]]:
        # One solver's draw says nothing of another's.
        hazards = np.array(
            [
                random.permutation(_with_restarts(b, times, rows)[:, FEWER_DRAWS].swapaxes(0, 1))
                for b in every
            ]
        )
        hazards = np.minimum(hazards.swapaxes(1, 2), 1e6).astype(np.float32)
        hazards *= is_in[:, rows, None, None]
        for n in cores:
            yield {"cores": n, **_mix(hazards, times, n, list(solvers))}

    return every[0].table(describe).assign(unit=every[0].unit)


def _with_restarts(beliefs: Beliefs, times: np.ndarray, rows: slice) -> np.ndarray:
    """Beyond the cutoff of its runs, a solver's hazard goes on at its mean rate up to there."""
    seen = np.minimum(times, beliefs.horizons[:, None])
    return beliefs.hazards(seen, rows) * (times / seen)[rows, None]


def _mix(hazards: np.ndarray, times: np.ndarray, cores: int, names: list[str]) -> dict[str, object]:
    """From solvers x instances x draws x times. Each lot goes to the solver that it helps most."""

    def typical(total: np.ndarray) -> np.ndarray:
        means = time_spent(total, times)[..., -1] / np.maximum(-np.expm1(-total[..., -1]), 1e-20)
        return np.exp(np.log(means.astype(float)).mean(axis=-1))

    lots = np.diff(np.linspace(0, cores, min(cores, MOST_LOTS) + 1).round().astype(int))
    index, total = np.arange(hazards.shape[1]), np.zeros_like(hazards[0])
    shares = np.zeros(hazards.shape[:2], np.int64)
    for lot in lots.tolist():
        chosen = typical(total + lot * hazards).argmin(axis=0)
        total += lot * hazards[chosen, index]
        shares[chosen, index] += lot
    alone, mixed = typical(cores * hazards), typical(total)
    is_single = mixed * WORTHWHILE_GAIN >= alone.min(axis=0)
    shares = np.where(
        is_single, cores * (np.arange(len(names))[:, None] == alone.argmin(axis=0)), shares
    )
    expected = np.where(is_single, alone.min(axis=0), mixed)
    return {
        "expected": expected,
        "best_single": np.array(names)[alone.argmin(axis=0)],
        "gain": alone.min(axis=0) / expected,
        **{f"cores of {name}": own for name, own in zip(names, shares, strict=True)},
    }
