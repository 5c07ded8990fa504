"""The mixing distributions that Pace regression estimates from its own effects (Wang 2000)."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import nnls
from scipy.special import ndtr

Mixture = tuple[np.ndarray, np.ndarray]  # support points and their weights

SEPARATION = 0.05
INTERVAL = 3.0
NEGLIGIBLE_SQUARE = 0.5


def normal_mixture(effects: np.ndarray) -> Mixture:
    """The distribution of theta, where each effect is one draw from N(theta, 1)."""
    values = np.sort(effects)
    return _pool(np.split(values, _breaks(values)), _fit_normal_cluster)


def chi_square_mixture(squares: np.ndarray) -> Mixture:
    """The distribution of the non-centrality, where each square has one degree of freedom."""
    values = np.sort(squares)
    return _pool(np.split(values, _breaks(np.sqrt(values))), _fit_chi_square_cluster)


def _breaks(values: np.ndarray) -> list[int]:
    """Where the sorted values fall into clusters too far apart to bear on each other."""
    starts = [0]
    for cut in range(1, len(values)):
        left = ndtr(values[starts[-1] : cut] - values[cut]).sum()
        right = ndtr(values[cut - 1] - values[cut:]).sum()
        if max(left, right) < SEPARATION:
            starts.append(cut)
    return starts[1:]


def _pool(clusters: list[np.ndarray], fit: Callable[[np.ndarray], Mixture]) -> Mixture:
    fits = [fit(cluster) if len(cluster) > 1 else (cluster, np.ones(1)) for cluster in clusters]
    weights = np.concatenate([w * len(c) for (_, w), c in zip(fits, clusters, strict=True)])
    points = np.concatenate([points for points, _ in fits])
    return points[weights > 0], weights[weights > 0] / weights.sum()


def _fit_normal_cluster(values: np.ndarray) -> Mixture:
    low = np.r_[values, values - INTERVAL][:, None]
    high = np.r_[values + INTERVAL, values][:, None]
    return values, _match(ndtr(high - values) - ndtr(low - values), values, low, high)


def _fit_chi_square_cluster(values: np.ndarray) -> Mixture:
    points = values[values > NEGLIGIBLE_SQUARE]
    if values[0] < NEGLIGIBLE_SQUARE or not len(points):
        points = np.r_[0.0, points]
    reach = np.sqrt(values) - INTERVAL
    low = np.r_[
        np.where(reach < NEGLIGIBLE_SQUARE, 0, reach**2),
        np.where(values < NEGLIGIBLE_SQUARE, 0, values),
    ][:, None]
    high = np.r_[np.maximum(values, NEGLIGIBLE_SQUARE), (np.sqrt(values) + 0.5) ** 2][:, None]

    def cdf(square: np.ndarray) -> np.ndarray:
        return ndtr(np.sqrt(square) - np.sqrt(points)) - ndtr(-np.sqrt(square) - np.sqrt(points))

    return points, _match(cdf(high) - cdf(low), values, low, high)


def _match(
    chances: np.ndarray, values: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """Weights under which the intervals' chances come closest to their observed shares."""
    inside = (low < values) & (values < high)
    on_edge = (values == low) | (values == high)
    weights, _ = nnls(chances, (inside + on_edge / 2).mean(axis=1), maxiter=100 * len(values))
    return weights / weights.sum()
