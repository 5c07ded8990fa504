"""One instance's runtime as a distribution with the methods of scipy's."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from runcast.planning.beliefs import Beliefs, time_spent
from runcast.settings import core_count, core_counts
lazy from runcast.report.notebook import plot_runtimes

TIMES = 2000


@dataclass(frozen=True, eq=False, repr=False)
class Runtime:
    """The time of a single race, with what is unknown about the instance mixed in."""

    instance: str
    unit: str
    times: np.ndarray
    hazards: np.ndarray  # draws x times, of one walk
    horizon: float
    cores: int = 1

    @classmethod
    def of(cls, beliefs: Beliefs, instance: int) -> Self:
        beliefs = beliefs.as_raced()
        first, last = beliefs.time_at(1e-10)[instance] / 30, beliefs.time_at(40)[instance] * 100
        times = np.geomspace(first, np.clip(last, 2 * first, 1e24 * first), TIMES)
        hazards = beliefs.hazards(times, slice(instance, instance + 1))[0]
        return cls(
            beliefs.names[instance],
            beliefs.unit,
            times,
            np.minimum(hazards, 1e6),
            beliefs.horizons[instance],
        )

    def __repr__(self) -> str:
        low, median, high = (f"{time:.3g}" for time in self.ppf([0.05, 0.5, 0.95]))
        walks = f"{self.cores:,} core{'s' * (self.cores > 1)}"
        times = f"median {median} {self.unit}, 90% from {low} to {high}"
        return f"<runtime of {self.instance} on {walks}: {times}>"

    def on(self, cores: int) -> Self:
        """The first of so many independent walks."""
        return replace(self, cores=core_count(cores))

    @property
    def _solved(self) -> np.ndarray:
        return -np.expm1(-self.cores * self.hazards).mean(axis=0)

    def cdf(self, t: ArrayLike) -> Any:
        return np.interp(np.asarray(t, float), np.r_[0, self.times], np.r_[0, self._solved])

    def sf(self, t: ArrayLike) -> Any:
        return 1 - self.cdf(t)

    def pdf(self, t: ArrayLike) -> Any:
        return np.interp(
            np.asarray(t, float), self.times, np.gradient(self._solved, self.times), 0, 0
        )

    def ppf(self, q: ArrayLike) -> Any:
        """Infinite for a share of races that may never finish."""
        solved, shares = np.r_[0, self._solved], np.asarray(q, float)
        times = np.interp(shares, solved, np.r_[0, self.times], right=np.inf)
        return np.where((shares >= 0) & (shares <= 1), times, np.nan)[()]

    def isf(self, q: ArrayLike) -> Any:
        return self.ppf(1 - np.asarray(q, float))

    def median(self) -> float:
        return float(self.ppf(0.5))

    def interval(self, confidence: float = 0.9) -> tuple[float, float]:
        return float(self.ppf((1 - confidence) / 2)), float(self.ppf((1 + confidence) / 2))

    def mean(self) -> float:
        """Where many runs were cut off, or any failed, that of a race which starts again."""
        seen = max(int(np.searchsorted(self.times, self.horizon, "right")), 1)
        hazards = self.cores * self.hazards[:, :seen]
        chance = np.maximum(-np.expm1(-hazards[:, -1]), 1e-30)
        return float(np.mean(time_spent(hazards, self.times[:seen])[:, -1] / chance))

    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Any = None) -> Any:
        return self.ppf(np.random.default_rng(random_state).random(size))

    def plot(self, cores: Any = None, ax: Any = None) -> Any:
        """Draw the chance of being solved over time, for each number of cores."""
        return plot_runtimes(
            [self.on(n) for n in core_counts(self.cores if cores is None else cores)], ax
        )
