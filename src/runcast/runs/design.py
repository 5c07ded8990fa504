"""The adaptive design: a few full runs of each instance, then ever more that are ever shorter.

One core depends on the whole distribution, but n cores only on the fastest runs. So each block
doubles an instance's runs, and is cut off where the few fastest so far had finished. Every
doubling of the cores then has about as many finished runs to go by, at about the same cost.

A run's cutoff, and whether it is made at all, follow from earlier runs alone. That biases neither
a likelihood nor a product-limit estimate.
"""

import itertools
from typing import NamedTuple

import numpy as np

from runcast.rtd.empirical import multiwalk_labels
from runcast.rtd.samples import Samples
from runcast.settings import Settings

FEWEST_FINISHERS, FULL_RUNS_PER_FINISHER = 2, 1.5
LEEWAY = 1.1  # over the share of time, since the last block is trimmed to fit


class Seen(NamedTuple):
    """Instances x runs."""

    times: np.ndarray
    solved: np.ndarray


class Ladder(Settings):
    runs: int  # of each instance in the uniform design, and the most in this one
    time_share: float  # of that design's
    least_runs: int = 1  # that the most cores need for a label
    least_full_runs: int = 0
    tick: float = 1  # every cutoff is a multiple of it

    @property
    def finishers(self) -> int:
        """In each block; as many as keep exponential runs within the share of time."""
        counts = np.arange(FEWEST_FINISHERS, max(self.runs, FEWEST_FINISHERS) + 1)
        full = np.ceil(FULL_RUNS_PER_FINISHER * counts)
        costs = full + counts * np.log2(np.maximum(self.runs / full, 1))
        return int(
            counts[costs <= LEEWAY * self.time_share * self.runs].max(initial=FEWEST_FINISHERS)
        )

    @property
    def full_runs(self) -> int:
        needed = int(np.ceil(FULL_RUNS_PER_FINISHER * self.finishers))
        return min(max(needed, self.least_full_runs), self.runs)

    @property
    def worth_in_full_runs(self) -> float:
        """About what an instance's other runs cost."""
        return max(self.time_share * self.runs - self.full_runs, self.finishers)

    @property
    def blocks(self) -> list[range]:
        """The numbers of the runs after the full ones."""
        doublings = (self.full_runs * 2**k for k in range(self.runs.bit_length() + 1))
        edges = sorted({min(edge, self.runs) for edge in doublings})
        return list(itertools.starmap(range, itertools.pairwise(edges)))

    def next_block(self, seen: Seen, cutoffs: np.ndarray, size: int) -> tuple[np.ndarray, int]:
        """Each instance's cutoff, which never rises, and how many runs of the block to make.

        Where runs are much alike or mostly unsolved, a cutoff saves little, so fewer are made.
        All instances get as many: one that lost runs for having been slow would seem slower.
        """
        finished = np.sort(np.where(seen.solved, seen.times, np.inf))[:, self.finishers - 1]
        cutoffs = np.minimum(cutoffs, np.round((np.floor(finished / self.tick) + 1) * self.tick, 9))
        owners = np.indices(seen.times.shape)[0]
        means = multiwalk_labels(Samples.of(*map(np.ravel, (*seen, owners))), 1).mean
        left = self.time_share * self.runs * means.sum() - seen.times.sum()
        each = np.minimum(seen.times, cutoffs[:, None]).mean(axis=1).sum() + 1e-300
        affordable = max(left / each, self.least_runs - seen.times.shape[1])
        return cutoffs, round(np.clip(affordable, 0, size))
