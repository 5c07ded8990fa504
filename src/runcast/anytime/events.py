"""A trace as a series of events: each improvement, and the end of a run that stalled."""

import functools
import itertools
from dataclasses import dataclass
from typing import Self

import numpy as np

from runcast.anytime.traces import Traces

KNOTS = {"time": 9, "wait": 8, "step": 7, "share": 7, "gap": 7, "pace": 7}
# How long an improvement took and how large it was, given when and where it came.
PAIRS = [
    *itertools.product(["wait", "step"], ["time", "share", "gap"]),
    *[("step", "wait"), ("pace", "share"), ("pace", "time"), ("time", "share")],
]
LOOKING_BACK = 4


@dataclass(frozen=True, eq=False)
class Events:
    traces: Traces

    @functools.cached_property
    def points(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.traces.owner, prepend=-1) == 0)

    @functools.cached_property
    def owner(self) -> np.ndarray:
        return self.traces.owner[self.points]

    @functools.cached_property
    def first_gaps(self) -> np.ndarray:
        """In logarithm, by run. They tell the instance's scale."""
        return np.log(self.traces.gaps[self.traces.starts[:-1]] + self.traces.floor)

    @functools.cached_property
    def logs(self) -> dict[str, np.ndarray]:
        """`wait`, `pace` and `step` are the event's own; the others are known before it."""
        traces, now = self.traces, self.points
        times, gaps, start = traces.times, traces.gaps, traces.starts[self.owner]
        time, gap = np.log(times[now - 1]), np.log(gaps[now - 1] + traces.floor)
        wait = np.log(times[now] - times[now - 1])
        step = np.log(gaps[now - 1] - gaps[now] + traces.floor)
        earlier = times[np.maximum(now - 1 - LOOKING_BACK, start)]
        return {
            "time": time,
            "gap": gap,
            "share": gap - self.first_gaps[self.owner],
            "wait": wait,
            "pace": wait - time,
            "step": step,
            "last_wait": np.where(now > start + 1, np.roll(wait, 1), time),
            "last_step": np.where(now > start + 1, np.roll(step, 1), np.log(traces.floor)),
            "lately": np.log(times[now - 1] - earlier + times[start]),
            "rank": np.log(now - start),
        }


@dataclass(frozen=True, eq=False)
class Tallies:
    """Smooth two-way histograms of a run's events, on knots that follow those of training."""

    knots: dict[str, np.ndarray]

    @classmethod
    def like(cls, events: Events) -> Self:
        knots = {}
        for name, count in KNOTS.items():
            ranks = np.r_[0, np.linspace(0.1, 0.9, count - 3), 0.97, 1]
            values = np.unique(np.quantile(events.logs[name] if len(events.owner) else 0, ranks))
            knots[name] = values if len(values) > 1 else values + np.arange(2)
        return cls(knots)

    def of(self, events: Events) -> np.ndarray:
        shares = {}  # of each event, between two neighbouring knots
        for name, knots in self.knots.items():
            place = np.interp(events.logs[name], knots, np.arange(len(knots)))
            lower = np.minimum(place.astype(int), len(knots) - 2)
            shares[name] = (lower, 1 + lower - place), (lower + 1, place - lower)
        tables, runs = [events.first_gaps[:, None]], len(events.traces)
        for one, two in PAIRS:
            rows, columns = len(self.knots[one]), len(self.knots[two])
            parts = [
                np.bincount((events.owner * rows + i) * columns + j, a * b, runs * rows * columns)
                for (i, a), (j, b) in itertools.product(shares[one], shares[two])
            ]
            tables.append(np.sum(parts, axis=0).reshape(runs, -1))
        return np.hstack(tables)
