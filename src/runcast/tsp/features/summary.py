"""The three statistics that Hutter et al. take of a sample."""

import numpy as np


def summarise(name: str, values: np.ndarray, weights: np.ndarray | None = None) -> dict[str, float]:
    if not len(values):
        return from_moments(name, np.nan, np.nan, np.nan)
    mean = np.average(values, weights=weights)
    second, third = (np.average((values - mean) ** power, weights=weights) for power in (2, 3))
    return from_moments(name, mean, second, third)


def from_moments(name: str, mean: float, second: float, third: float) -> dict[str, float]:
    """As in the original, `_std` is the coefficient of variation."""
    is_constant = second <= (1e-9 * mean) ** 2
    return {
        f"{name}_avg": mean,
        f"{name}_std": 0.0 if is_constant else second**0.5 / (mean or np.nan),
        f"{name}_skew": 0.0 if is_constant else third / second**1.5,
    }
