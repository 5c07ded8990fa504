"""The right-censored runtimes of many instances, laid out so that all are fitted at once."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

lazy from runcast.rtd.families.family import Form

FEWEST_TIES = 3
GOLDEN = (5**0.5 - 1) / 2  # its multiples fill an interval evenly


@dataclass(frozen=True, eq=False)
class Samples:
    """Runs in order of instance (`owner`, from 0) and time, with solved runs first among ties.

    Every instance has at least one run.
    """

    size: int
    owner: np.ndarray
    times: np.ndarray
    solved: np.ndarray
    failed: np.ndarray  # censored by a crash or by memory, and not by the cutoff
    short: np.ndarray  # made under a lower cutoff than the scenario's

    @classmethod
    def of(
        cls,
        times: ArrayLike,
        solved: ArrayLike = True,
        owner: ArrayLike = 0,
        failed: ArrayLike = False,
        short: ArrayLike = False,
    ) -> Self:
        """A time of 0 is below the clock's resolution, and is taken as half of that."""
        spent, finished, owners, broken, brief = np.broadcast_arrays(
            np.asarray(times, float),
            np.asarray(solved, bool),
            np.asarray(owner, np.intp),
            np.asarray(failed, bool),
            np.asarray(short, bool),
        )
        spent = np.maximum(spent, spent[spent > 0].min(initial=1.0) / 2)
        order = np.lexsort((~finished, spent, owners))
        columns = (values[order] for values in (owners, spent, finished, broken, brief))
        return cls(int(owners.max()) + 1, *columns)

    @classmethod
    def of_rows(cls, times: np.ndarray, solved: np.ndarray) -> Self:
        """One instance per row, of positive times with no ties between solved and censored."""
        order = times.argsort(axis=1, kind="stable")  # fastest on rows that are nearly sorted
        times, solved = (np.take_along_axis(array, order, 1).ravel() for array in (times, solved))
        owner = np.repeat(np.arange(len(order)), order.shape[1])
        return cls(len(order), owner, times, solved, np.zeros_like(solved), np.zeros_like(solved))

    @functools.cached_property
    def bounds(self) -> np.ndarray:
        return np.searchsorted(self.owner, np.arange(self.size + 1))

    @property
    def runs(self) -> np.ndarray:
        return np.diff(self.bounds)

    @functools.cached_property
    def solved_runs(self) -> np.ndarray:
        return self.total(self.solved)

    @functools.cached_property
    def rank(self) -> np.ndarray:
        """Each run's place among those of its instance, from 0."""
        return np.arange(len(self.times)) - self.bounds[self.owner]

    @functools.cached_property
    def fastest(self) -> np.ndarray:
        """The least time of a solved run; infinite without one."""
        return np.minimum.reduceat(np.where(self.solved, self.times, np.inf), self.bounds[:-1])

    @property
    def longest(self) -> np.ndarray:
        return self.times[self.bounds[1:] - 1]

    @functools.cached_property
    def cutoff(self) -> float:
        """The longest time, if more runs were stopped at the last limit than outlasted it."""
        stopped = self.times[~self.solved & ~self.failed & ~self.short]
        last = stopped.max(initial=0)
        is_cut = np.sum(stopped > 0.9 * last) > np.sum(self.times[self.solved] > last)
        return float(self.times[~self.failed].max()) if is_cut else np.inf

    def horizon_for(self, form: Form) -> float:
        """The cutoff or, for a form in which runs stall although none is known, the longest time.

        That happens where runs are cut off in steps and measured in seconds.
        """
        return min(self.cutoff, form.horizon(float(self.times.max())))

    @property
    def share_cut_off(self) -> float:
        """Of the full runs that did not fail."""
        is_full = ~self.short & ~self.failed
        return float(np.sum(is_full & ~self.solved) / max(is_full.sum(), 1))

    @functools.cached_property
    def censored(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Owner, time and count of the censored runs, of which most share one cutoff."""
        owner, times = self.owner[~self.solved], self.times[~self.solved]
        first = np.flatnonzero((np.diff(owner, prepend=-1) != 0) | (np.diff(times, prepend=0) != 0))
        return owner[first], times[first], np.diff(first, append=len(times))

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.bounds[:-1], dtype=float)

    def solved_mean(self, values: np.ndarray) -> np.ndarray:
        return self.total(np.where(self.solved, values, 0)) / np.maximum(self.solved_runs, 1)

    def unrounded(self) -> Self:
        """With times spread over their tick of the clock, if ties show that there is one."""
        gaps = np.where(np.diff(self.owner) == 0, np.diff(self.times), np.nan)
        all_solved = self.solved[:-2] & self.solved[1:-1] & self.solved[2:]
        after_ties = gaps[1:][(gaps[:-1] == 0) & (gaps[1:] > 0) & all_solved]
        if len(after_ties) < FEWEST_TIES:
            return self
        tick, shares = (
            np.median(after_ties),
            0.01 + 0.99 * (np.arange(len(self.times)) * GOLDEN % 1),
        )
        spread = self.times + (np.where(self.solved, shares, 1) - 0.5) * tick
        times = np.where(self.times < 0.75 * tick, shares * self.times, spread)
        return self.of(times, self.solved, self.owner, self.failed, self.short)

    def turns(self, random: np.random.RandomState) -> np.ndarray:
        """Each run's place, from 0, in a random order of those of its instance."""
        return self.rank[np.lexsort((random.random(len(self.times)), self.owner))]

    def cut_at(self, limits: np.ndarray | float) -> Self:
        """As if the runs had been stopped there, by instance."""
        limit = np.broadcast_to(limits, self.size)[self.owner]
        solved = self.solved & (self.times <= limit)
        return replace(self, times=np.minimum(self.times, limit), solved=solved)

    def take(self, instances: np.ndarray) -> Self:
        """Keep the instances that a mask selects."""
        return self.keep(instances[self.owner])[0]

    def keep(self, runs: np.ndarray) -> tuple[Self, np.ndarray]:
        """The runs that a mask selects, and a mask of the instances that have any."""
        present = self.total(runs) > 0
        owner = (np.cumsum(present) - 1)[self.owner[runs]]
        columns = (values[runs] for values in (self.times, self.solved, self.failed, self.short))
        return type(self)(int(present.sum()), owner, *columns), present

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for start, end in zip(self.bounds[:-1], self.bounds[1:], strict=True):
            yield self.times[start:end], self.solved[start:end]
