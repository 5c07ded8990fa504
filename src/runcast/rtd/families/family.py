"""What a family of runtime distributions provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.polynomial.legendre import leggauss

from runcast.rtd.samples import Samples

# One array per parameter. All of them broadcast with the times they are used on.
Parameters = Sequence[np.ndarray]

# Equal runtimes would otherwise be fitted by a spike with no density.
LEAST_SPREAD = 1e-3


class Form(ABC):
    """All that a distribution needs."""

    name: ClassVar[str]
    parameter_names: ClassVar[tuple[str, ...]]
    quadrature: ClassVar = leggauss(12)  # the nodes and weights for each piece of a mean

    def __repr__(self) -> str:
        return self.name

    @property
    def constants(self) -> dict[str, list[float]]:
        """What it takes besides the parameters to describe a distribution."""
        return {}

    def horizon(self, cutoff: float) -> float:
        """Where a mean has to end, given the longest time that runs were seen for."""
        return np.inf

    @abstractmethod
    def log_pdf(self, t: np.ndarray, parameters: Parameters) -> np.ndarray: ...

    @abstractmethod
    def hazard(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        """The cumulative hazard -ln S(t), which keeps its precision deep in the left tail."""

    @abstractmethod
    def time_at(self, hazard: np.ndarray, parameters: Parameters) -> np.ndarray:
        """The inverse of `hazard`."""


class Family(Form):
    """A form that is fitted to each instance by itself."""

    @abstractmethod
    def fit(self, samples: Samples) -> Parameters:
        """Censored maximum likelihood. Each instance has as many solved runs as parameters."""
