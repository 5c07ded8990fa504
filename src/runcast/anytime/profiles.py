"""A few averages of all runs on an instance, taken where they have so much of their gap left."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from runcast.anytime.events import Events
from runcast.anytime.traces import log_grid

SHARES, WIDTH = np.array([1, 0.75, 0.5, 0.33, 0.2, 0.1, 0.04]), 0.09  # the width in their roots
PRIOR_EVENTS = 2.0
MULTIPLES = 2.0 ** np.array([-1, 0, 1, 2, 3, 4, 5, 7, 9, 12])  # of an instance's own unit of time


@dataclass(frozen=True, eq=False)
class Profiles:
    step: float  # the usual improvement
    wait: float  # the log of a short wait
    pace: float  # the time to halve the first gap, over that gap
    grid: np.ndarray
    usual: np.ndarray | float = 0.0  # shares x measures, for a pool with few events there

    @classmethod
    def like(cls, events: Events) -> Self:
        traces = events.traces
        first = np.exp(events.first_gaps)
        halving = traces.hitting_times(first / 2)[0]
        step = np.median(np.exp(events.logs["step"])[traces.improves[events.points]])
        grid = log_grid(traces.beginning, traces.horizon)
        own = cls(step, np.quantile(events.logs["wait"], 0.1), np.median(halving / first) / 2, grid)
        weights = own._weights(events, events.logs["share"])
        usual = weights @ own._measures(events) / (weights.sum(axis=1, keepdims=True) + 1e-12)
        return cls(own.step, own.wait, own.pace, grid, usual)

    def of(self, events: Events, pools: np.ndarray) -> np.ndarray:
        traces, pool = events.traces, pools[events.owner]
        first = np.bincount(pools, np.exp(events.first_gaps)) / np.bincount(pools)
        measures, columns = self._measures(events), [np.log(first)]
        weights = self._weights(events, events.logs["gap"] - np.log(first)[pool])
        for near, usual in zip(weights, np.atleast_2d(self.usual), strict=True):
            total = np.bincount(pool, near, len(first)) + PRIOR_EVENTS
            for values, prior in zip(measures.T, usual, strict=True):
                columns.append(
                    (np.bincount(pool, near * values, len(first)) + PRIOR_EVENTS * prior) / total
                )
        curves = (
            pd.DataFrame(traces.at(self.grid))
            .ffill(axis=1)
            .groupby(pools)
            .mean()
            .fillna(0)
            .to_numpy()
        )
        scaled = [
            np.interp(np.log(self.pace * gap * MULTIPLES), np.log(self.grid), np.sqrt(curve / gap))
            for curve, gap in zip(curves, first, strict=True)
        ]
        unsolved = np.bincount(pools, traces.present > 0) / np.bincount(pools)
        return np.column_stack([*columns, scaled, np.sqrt(curves[:, -1]), unsolved])

    def _weights(self, events: Events, log_shares: np.ndarray) -> np.ndarray:
        offsets = (np.exp(log_shares / 2) - np.sqrt(SHARES)[:, None]) / WIDTH
        return np.exp(-(offsets**2) / 2) * events.traces.improves[events.points]

    def _measures(self, events: Events) -> np.ndarray:
        step, wait = np.minimum(np.exp(events.logs["step"]) / self.step, 10), events.logs["wait"]
        return np.column_stack(
            [step, step > 1.3, step > 2, wait, wait**2, wait <= self.wait, wait * step]
        )
