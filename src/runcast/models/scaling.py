"""Features as regressions take them, and how far an instance lies from those of training."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from runcast.arrays import Vector
from runcast.models.dataset import column_medians, filled

LIMIT = 8.0  # deviations, beyond which a feature says no more
LONG_TAIL = 3.0  # ratio of a feature's upper spread to its lower, or the reverse
EDGE_RANK, EDGE_ROOM = 4, 3.0


@dataclass(frozen=True, eq=False)
class Scaling:
    """One entry per feature. One with a long tail is taken as asinh(x / unit), much like a log."""

    names: list[str]
    medians: Vector  # for missing values
    units: Vector  # 0 for a feature that is taken as it is
    centre: Vector
    scale: Vector
    low: Vector  # the training range in deviations, with room for the next instance
    high: Vector

    def __post_init__(self) -> None:
        if len({len(values) for values in vars(self).values()}) > 1 or (self.scale <= 0).any():
            raise ValueError("its scaling does not fit its features")

    @classmethod
    def of(cls, features: pd.DataFrame) -> Self:
        medians = column_medians(features)
        raw = filled(features, medians)
        below, middle, above = np.quantile(raw, [0.05, 0.5, 0.95], axis=0)
        sizes = np.where(raw != 0, np.abs(raw), np.inf)
        units = np.quantile(sizes, 0.05, axis=0, method="lower")
        is_long = (above - middle > LONG_TAIL * (middle - below)) & (below >= 0) & (above > below)
        units = np.where(is_long & np.isfinite(units), units, 0)
        values = _compressed(raw, units)
        centre, scale = values.mean(axis=0), values.std(axis=0)
        scale = np.where(scale > 1e-9 * np.abs(centre), scale, 1e-3 * np.abs(centre) + 1e-9)
        # Where the extremes lie far apart, the next instance may well go further. A size, whose
        # largest value many instances share, has no such room.
        ordered, rank = np.sort((values - centre) / scale, axis=0), min(EDGE_RANK, len(raw) - 1)
        low = ordered[0] - EDGE_ROOM * (ordered[rank] - ordered[0])
        high = ordered[-1] + EDGE_ROOM * (ordered[-1] - ordered[-1 - rank])
        return cls(list(medians.index), medians.to_numpy(float), units, centre, scale, low, high)

    @np.errstate(over="ignore")  # an infinite deviation is clipped like any other
    def _deviations(self, features: pd.DataFrame) -> np.ndarray:
        values = _compressed(filled(features, pd.Series(self.medians, self.names)), self.units)
        return (values - self.centre) / self.scale

    def inputs(self, features: pd.DataFrame) -> np.ndarray:
        return self._deviations(features).clip(-LIMIT, LIMIT)

    def missing(self, features: pd.DataFrame) -> np.ndarray:
        return ~np.isfinite(features[self.names].to_numpy(float))

    def excess(self, features: pd.DataFrame) -> np.ndarray:
        """The most deviations by which any feature of each instance leaves the training range."""
        deviations = self._deviations(features)
        beyond = np.maximum(deviations - self.high, self.low - deviations).max(axis=1, initial=0)
        return np.where(beyond > 1e-3, beyond, 0)


def _compressed(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    return np.where(units > 0, np.arcsinh(values / np.where(units > 0, units, 1)), values)
