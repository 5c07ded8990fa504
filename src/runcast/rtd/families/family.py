"""What a family of runtime distributions provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from runcast.rtd.samples import Samples

# One array per parameter. All of them broadcast with the times they are used on.
Parameters = Sequence[np.ndarray]

# Equal runtimes would otherwise be fitted by a spike with no density.
LEAST_SPREAD = 1e-3


class Family(ABC):
    name: ClassVar[str]
    parameter_names: ClassVar[tuple[str, ...]]

    def __repr__(self) -> str:
        return self.name

    @abstractmethod
    def log_pdf(self, t: np.ndarray, parameters: Parameters) -> np.ndarray: ...

    @abstractmethod
    def hazard(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        """The cumulative hazard -ln S(t), which keeps its precision deep in the left tail."""

    @abstractmethod
    def time_at(self, hazard: np.ndarray, parameters: Parameters) -> np.ndarray:
        """The inverse of `hazard`."""

    @abstractmethod
    def fit(self, samples: Samples) -> Parameters:
        """Censored maximum likelihood. Each instance has as many solved runs as parameters."""

    @abstractmethod
    def to_free(self, parameters: Parameters) -> Parameters:
        """Unbounded coordinates to regress on: the log of a time scale, then those of shape."""

    @abstractmethod
    def from_free(self, free: Parameters) -> Parameters: ...


def shift_to_free(shift: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Like the logarithm of shift / scale, but finite at 0."""
    return np.arcsinh(1000 * shift / scale)


def shift_from_free(free: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return scale * np.sinh(np.maximum(free, 0)) / 1000
