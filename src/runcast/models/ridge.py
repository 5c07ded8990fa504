"""Ridge regression on standardised features, with penalties chosen by leave-one-out error."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from runcast.models.dataset import column_medians, filled

PENALTIES = np.logspace(-3, 4, 29)  # per instance
OUTLIER = 5.0  # deviations, beyond which a feature says no more


@dataclass(frozen=True, eq=False)
class Scaling:
    medians: pd.Series
    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, features: pd.DataFrame) -> Self:
        medians = column_medians(features)
        values = filled(features, medians)
        centre, scale = values.mean(axis=0), values.std(axis=0)
        return cls(
            medians,
            centre,
            np.where(scale > 1e-9 * np.abs(centre), scale, 1e-3 * np.abs(centre) + 1e-9),
        )

    def deviations(self, features: pd.DataFrame) -> np.ndarray:
        return (filled(features, self.medians) - self.centre) / self.scale

    def inputs(self, features: pd.DataFrame) -> np.ndarray:
        return self.deviations(features).clip(-OUTLIER, OUTLIER)


class Ridge:
    def __init__(self, features: pd.DataFrame, identities: np.ndarray) -> None:
        self.scaling = Scaling.of(features)
        # Copies count once, or each would predict the other.
        _, self.distinct, self.copy_of = np.unique(
            identities, return_index=True, return_inverse=True
        )
        inputs = self.scaling.inputs(features)[self.distinct]
        self.offset = inputs.mean(axis=0)
        self.u, self.s, self.vt = np.linalg.svd(inputs - self.offset, full_matrices=False)

    def fit(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the coefficients and the leave-one-out errors."""
        targets = targets[self.distinct]
        rows, mean = len(targets), targets.mean(axis=0)
        projected = self.u.T @ (targets - mean)
        gain = self.s / (self.s**2 + rows * PENALTIES[:, None])
        kept = gain * self.s
        leverage = 1 / rows + kept @ (self.u**2).T
        residuals = targets - mean - self.u @ (kept[:, :, None] * projected)
        errors = residuals / np.maximum(1 - leverage, 1e-9)[:, :, None]
        best = (errors**2).sum(axis=1).argmin(axis=0)
        slopes = self.vt.T @ (gain[best].T * projected)
        chosen_errors = errors[best, :, np.arange(len(best))].T
        return np.vstack([mean - self.offset @ slopes, slopes]), chosen_errors[self.copy_of]
