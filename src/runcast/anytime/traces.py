"""The best quality so far of many runs, as gaps to a reference, so that less is always better."""

import functools
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

KEYS = ["algorithm", "instance", "run"]
POINTS_PER_DECADE, MOST_GRID_POINTS = 4, 32


@dataclass(frozen=True, eq=False, repr=False)
class Traces:
    """Points in order of run (`owner`, from 0) and time. Every run has at least one.

    `runs` has the KEYS, the `reference` of the run's instance, and the `end` up to which its
    quality is known. That is infinite for a run which ended because it could do no better.
    `best` is the reference too, unless that is a 0 which was only assumed and no run reached.
    """

    runs: pd.DataFrame
    owner: np.ndarray
    times: np.ndarray
    gaps: np.ndarray
    unit: str
    sign: int  # -1 where a higher quality is better
    is_bounded: bool  # whether no run can beat its reference
    floor: float  # the least gap by which Φ divides

    @classmethod
    def of(
        cls,
        points: pd.DataFrame,
        unit: str,
        maximise: bool = False,
        references: pd.Series | None = None,
        are_bounds: bool = True,
    ) -> Self:
        """From rows of the KEYS, `time` and `quality`, which need not improve.

        A run whose last row is no improvement ended there. Any other is taken to have gone on.
        `references` are by instance, and either cannot be beaten or are only the best known.
        """
        sign = -1 if maximise else 1
        run = points.groupby(KEYS, sort=False).ngroup().to_numpy()
        times, costs = points.time.to_numpy(float), sign * points.quality.to_numpy(float)
        order = np.lexsort((-costs, times, run))
        run, times = run[order], np.maximum(times[order], times[times > 0].min(initial=1.0) / 2)
        costs = pd.Series(costs[order]).groupby(run).cummin().to_numpy()
        is_last = np.diff(run, append=-1) != 0
        has_ended = ((np.diff(run, prepend=-1) == 0) & (np.diff(costs, prepend=0) == 0))[is_last]
        is_latest = is_last | (np.diff(times, append=0) != 0)  # of several at one time
        run, times, costs, is_last = (values[is_latest] for values in (run, times, costs, is_last))
        improves = (np.diff(run, prepend=-1) != 0) | (np.diff(costs, prepend=0) != 0)

        runs = points[KEYS].iloc[order[is_latest][is_last]].reset_index(drop=True)
        first = pd.Series(costs[np.diff(run, prepend=-1) != 0])
        best, worst = pd.Series(costs[is_last]).groupby(runs.instance), first.groupby(runs.instance)
        reference, is_bounded = _reference(best.min(), worst.max(), sign, references)
        reference, is_bounded = reference[runs.instance].to_numpy(), is_bounded and are_bounds
        is_done = is_bounded & (costs[is_last] <= reference)
        runs["reference"] = sign * reference + 0.0
        is_a_goal = references is not None or (costs <= reference[run]).any()
        runs["best"] = runs.reference if is_a_goal else sign * best.transform("min")
        runs["end"] = np.where(has_ended & ~is_done, times[is_last], np.inf)
        kept = improves | (is_last & ~is_done[run])
        gaps = (costs - reference[run])[kept]
        floor = 0.5 if (costs % 1 == 0).all() or not gaps.any() else gaps[gaps > 0].min() / 2
        return cls(runs, run[kept], times[kept], gaps, unit, sign, is_bounded, floor)

    def __repr__(self) -> str:
        counts = self.runs[["algorithm", "instance"]].nunique()
        sizes = f"{counts.algorithm} algorithms on {counts.instance} instances"
        return f"<runcast traces: {len(self):,} runs of {sizes}, in {self.unit}>"

    def __len__(self) -> int:
        return len(self.runs)

    @functools.cached_property
    def starts(self) -> np.ndarray:
        return np.searchsorted(self.owner, np.arange(len(self) + 1))

    @functools.cached_property
    def improves(self) -> np.ndarray:
        """Which points are better than the one before. A run's first is not."""
        return (np.diff(self.owner, prepend=-1) == 0) & (np.diff(self.gaps, prepend=0) < 0)

    @property
    def weights(self) -> np.ndarray:
        return 1 / np.maximum(self.gaps, self.floor)

    @property
    def horizon(self) -> float:
        """The longest time that any run was seen for."""
        return float(self.times.max())

    @property
    def beginning(self) -> float:
        """The time by which most runs have a first solution."""
        return float(np.median(self.times[self.starts[:-1]]))

    @property
    def present(self) -> np.ndarray:
        """Each run's last gap."""
        return self.gaps[self.starts[1:] - 1]

    def grid(self) -> np.ndarray:
        """Times evenly spaced in logarithm, up to the last improvement."""
        return log_grid(self.beginning, self.times[self.improves].max(initial=self.beginning))

    def qualities(self, gaps: np.ndarray, reference: np.ndarray | float) -> np.ndarray:
        return reference + self.sign * gaps

    def at(self, times: np.ndarray) -> np.ndarray:
        """Runs x rising times of gaps. Before a run's first point, that one; after its end, NaN."""
        table = np.full((len(self), len(times) + 1), np.inf)
        table[:, 0] = self.gaps[self.starts[:-1]]
        np.minimum.at(table, (self.owner, np.searchsorted(times, self.times)), self.gaps)
        table = np.minimum.accumulate(table[:, :-1], axis=1)
        return np.where(times <= self.runs.end.to_numpy()[:, None], table, np.nan)

    def best_so_far(self, times: np.ndarray) -> np.ndarray:
        """As `at`, but infinite before a run's first point; and an ended run keeps its gap for as
        long as any on its instance goes on."""
        ends = self.runs.groupby(["algorithm", "instance"]).end.transform("max")
        gaps = replace(self, runs=self.runs.assign(end=ends)).at(times)
        return np.where(times < self.times[self.starts[:-1], None], np.inf, gaps)

    def hitting_times(self, gaps: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """When each run first came within its gap, or else was last seen; and whether it did."""
        is_within = self.gaps <= np.broadcast_to(gaps, len(self))[self.owner]
        first = np.minimum.reduceat(np.where(is_within, self.times, np.inf), self.starts[:-1])
        last_seen = np.minimum(self.runs.end.to_numpy(), self.horizon)
        return np.where(np.isfinite(first), first, last_seen), np.isfinite(first)

    def take(self, runs: np.ndarray | pd.Series) -> Self:
        """The runs that a mask selects."""
        return self._keep(np.asarray(runs)[self.owner])

    def until(self, time: float) -> Self:
        """What had been seen by then, of the runs that had a point."""
        seen = self._keep(self.times <= time)
        return replace(seen, runs=seen.runs.assign(end=np.minimum(seen.runs.end, time)))

    def _keep(self, points: np.ndarray) -> Self:
        present = np.bincount(self.owner[points], minlength=len(self)) > 0
        return replace(
            self,
            runs=self.runs[present].reset_index(drop=True),
            owner=(np.cumsum(present) - 1)[self.owner[points]],
            times=self.times[points],
            gaps=self.gaps[points],
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each point, with its instance's `optimum` or `best_known`."""
        rows = self.runs.iloc[self.owner].reset_index(drop=True)
        quality = self.qualities(self.gaps, rows.reference.to_numpy())
        is_optimal = self.is_bounded and rows.best.equals(rows.reference)
        reference = {"optimum" if is_optimal else "best_known": rows.best}
        return rows[KEYS].assign(time=self.times, quality=quality, **reference)


def _reference(
    best: pd.Series, worst: pd.Series, sign: int, bounds: pd.Series | None
) -> tuple[pd.Series, bool]:
    """By instance: the bound; or 0 for costs that fall towards it; or else the best seen."""
    if bounds is not None:
        known = sign * bounds.reindex(best.index)
        return np.fmin(known, best), bool((known <= best).all())
    if sign > 0 and (best >= 0).all() and (2 * best <= worst).mean() >= 0.5:
        return 0 * best, True
    return best, False


def log_grid(first: float, last: float) -> np.ndarray:
    count = int(np.ceil(POINTS_PER_DECADE * np.log10(last / first))) + 1
    grid = np.geomspace(first, last, min(count, MOST_GRID_POINTS))
    return np.unique([float(f"{time:.3g}") for time in grid[1:-1]] + [first, last])
