"""The summary statistics of SATzilla's base features."""

import numpy as np


def summarise(name: str, values: np.ndarray, spread: str = "coeff-variation") -> dict[str, float]:
    """Mean, spread and range; missing where the formula has nothing left to measure."""
    if len(values) == 0:
        values = np.array([np.nan])
    mean, deviation = values.mean(), values.std()
    if spread == "coeff-variation":
        deviation = 0.0 if max(mean, deviation) < 1e-10 else deviation / mean
    return {
        f"{name}-mean": mean,
        f"{name}-{spread}": deviation,
        f"{name}-min": values.min(),
        f"{name}-max": values.max(),
    }


def summarise_counts(name: str, counts: np.ndarray, total: int) -> dict[str, float]:
    return {**summarise(name, counts / max(total, 1)), f"{name}-entropy": _entropy(counts)}


def summarise_shares(
    name: str, shares: np.ndarray, spread: str = "coeff-variation"
) -> dict[str, float]:
    # Many shares lie on a bin's edge, where x / 0.01 and x * 100 round differently.
    return {**summarise(name, shares, spread), f"{name}-entropy": _entropy(np.floor(shares / 0.01))}


def _entropy(bins: np.ndarray) -> float:
    frequencies = np.unique(bins, return_counts=True)[1] / len(bins)
    return abs(float(frequencies @ np.log(frequencies))) if len(bins) else np.nan
