"""A forecast of one number: a linear function of the features, which trees then correct."""

from dataclasses import dataclass

import numpy as np

from runcast.arrays import Vector
from runcast.models.trees import Trees


@dataclass(frozen=True, eq=False)
class Ensemble:
    intercept: float
    slopes: Vector
    tree_share: float
    trees: Trees | None  # over the features and, after them, the linear forecast

    def __post_init__(self) -> None:
        if self.trees and self.trees.feature.max() > len(self.slopes):
            raise ValueError("its trees ask for a feature that it lacks")

    def forecast(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Also how much the trees disagree, which tells where errors are large."""
        linear = self.intercept + inputs @ self.slopes
        if self.trees is None:
            return linear, np.zeros(len(inputs))
        each = self.trees.each(np.column_stack([inputs, linear]))
        return linear + self.tree_share * each.mean(axis=1), each.std(axis=1)
