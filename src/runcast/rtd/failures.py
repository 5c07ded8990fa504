"""When walks crash or run out of memory. Fits censor them, but a race has to do without them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from runcast.arrays import Matrix, Vector
from runcast.rtd.empirical import survival_after
from runcast.rtd.samples import Samples

POINTS = 8


@dataclass(frozen=True, eq=False)
class Failures:
    """Each has one entry for every instance, or one for all."""

    chance: Vector  # that a walk would fail, if it were never solved
    times: Matrix  # rising, and equally likely for one that fails
    longest: Vector  # of the runs

    def __post_init__(self) -> None:
        fits = self.times.shape == (len(self.chance), POINTS) == (len(self.longest), POINTS)
        if not (fits and (abs(self.chance - 0.5) <= 0.5).all() and (self.longest > 0).all()):
            raise ValueError("its failures are not sound")

    @classmethod
    def of(cls, samples: Samples) -> Self | None:
        """By Kaplan-Meier, with the other runs censored. None if no run failed."""
        if not samples.failed.any():
            return None
        chance, times = np.zeros(samples.size), np.zeros((samples.size, POINTS))
        for instance in np.flatnonzero(samples.total(samples.failed)):
            own = slice(*samples.bounds[instance : instance + 2])
            order = np.lexsort((~samples.failed[own], samples.times[own]))
            failed_by = 1 - survival_after(samples.failed[own][order])
            chance[instance] = failed_by[-1]
            ranks = np.searchsorted(failed_by, failed_by[-1] * (np.arange(POINTS) + 0.5) / POINTS)
            times[instance] = samples.times[own][ranks]
        # Where runs only ever fail, nothing shows that one could finish first.
        times[(samples.solved_runs == 0) & (chance == 1)] = 0
        return cls(chance, times, samples.longest)

    @classmethod
    def pooled(cls, samples: Samples) -> Self | None:
        return cls.of(Samples.of(samples.times, samples.solved, failed=samples.failed))
