"""Regression trees as plain arrays, so that they can be saved, and used without scikit-learn."""

from dataclasses import dataclass

import numpy as np

from runcast.arrays import Indices, Vector


@dataclass(frozen=True, eq=False)
class Trees:
    """One entry per node, but for `roots`. A node's left child follows it; a leaf has no right."""

    roots: Indices
    right: Indices  # 0 at a leaf
    feature: Indices
    value: Vector  # the threshold, or at a leaf the forecast

    def __post_init__(self) -> None:
        """Every step leads onwards, so that even a damaged tree ends."""
        inner = np.flatnonzero(self.right)
        if not len(self.right) == len(self.feature) == len(self.value):
            raise ValueError("its trees are cut short")
        if np.any(self.right[inner] <= inner) or np.r_[self.right, self.roots].max() >= len(
            self.right
        ):
            raise ValueError("its trees lead astray")

    def each(self, inputs: np.ndarray) -> np.ndarray:
        """Rows x trees of forecasts."""
        nodes = np.tile(self.roots, len(inputs))
        moving = np.flatnonzero(self.right[nodes])
        while len(moving):
            at = nodes[moving]
            goes_left = inputs[moving // len(self.roots), self.feature[at]] <= self.value[at]
            nodes[moving] = np.where(goes_left, at + 1, self.right[at])
            moving = moving[self.right[nodes[moving]] > 0]
        return self.value[nodes].reshape(len(inputs), -1)
