"""The chance of each next event under each algorithm, from which a trace's likelihood follows.

A small network gives the wait and the size of an improvement from the state before it and from
the scale of the instance. That scale is hidden in a new trace, and is summed over.
"""

import warnings

import numpy as np
from scipy.special import logsumexp
from sklearn.neural_network import MLPClassifier

from runcast.anytime.events import Events

WAIT_RANKS = np.r_[np.linspace(0.1, 0.9, 12), 0.93, 0.96, 0.98]
STEP_RANKS = [0.2, 0.5, 0.7, 0.85, 0.95, 0.985]
SCALES, NEGLIGIBLE = 10, -6.0
LEARNING_RATES = (0.01, 0.007, 0.005, 0.003, 0.002, 0.001, 0.0005, 0.0002)
STATE = ("time", "gap", "last_wait", "last_step", "lately", "rank")


class Transitions:
    def __init__(self, events: Events, labels: np.ndarray) -> None:
        """`labels` number each run's algorithm from 0."""
        first, self.algorithms = events.first_gaps, np.eye(labels.max() + 1, dtype=np.float32)
        instance = events.traces.runs.instance.factorize()[0]
        own = np.log(np.bincount(instance, np.exp(first)) / np.bincount(instance))[instance]
        scales = np.quantile(own, (np.arange(SCALES) + 0.5) / SCALES)
        used, nearest = np.unique(np.abs(own[:, None] - scales).argmin(axis=1), return_inverse=True)
        self.scales = scales[used]
        errors = (first - self.scales[nearest]) ** 2
        self.variances = np.bincount(nearest, errors) / np.bincount(nearest) + 1e-4
        self.edges = [
            np.unique(np.quantile(events.logs[name], ranks))
            for name, ranks in (("wait", WAIT_RANKS), ("step", STEP_RANKS))
        ]
        states = _states(events, slice(None), own[events.owner])
        self.centre, self.spread = states.mean(axis=0), states.std(axis=0) + 1e-6
        inputs, outcomes = self._inputs(states, labels[events.owner]), self._outcomes(events)
        self.network = MLPClassifier(
            (48, 32), batch_size=256, max_iter=1, warm_start=True, random_state=0
        )
        for epoch, rate in enumerate(LEARNING_RATES):
            with warnings.catch_warnings(action="ignore"):  # that one epoch does not converge
                self.network.set_params(learning_rate_init=rate, random_state=epoch)
                self.network.fit(inputs, outcomes)

    def log_likelihoods(self, events: Events, units: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Units x algorithms. A unit's runs are of one instance; `weights` are by event."""
        count, outcomes = units.max() + 1, self._outcomes(events)
        each = (events.first_gaps[:, None] - self.scales) ** 2 / self.variances + np.log(
            self.variances
        )
        priors = np.column_stack([np.bincount(units, -column / 2) for column in each.T])
        priors -= priors.max(axis=1, keepdims=True)
        totals = np.repeat(
            np.where(priors > NEGLIGIBLE, priors, -np.inf)[None], len(self.algorithms), 0
        )
        column = np.searchsorted(self.network.classes_, outcomes).clip(
            max=len(self.network.classes_) - 1
        )
        for k, scale in enumerate(self.scales):
            possible = np.flatnonzero(np.isfinite(totals[0, units[events.owner], k]))
            for rows in (
                np.array_split(possible, 1 + len(possible) // 2**16) if len(possible) else ()
            ):
                states = _states(events, rows, np.full(len(rows), scale))
                for label, own in enumerate(totals):
                    chances = self.network.predict_proba(
                        self._inputs(states, np.full(len(rows), label))
                    )
                    logs = np.log(chances[np.arange(len(rows)), column[rows]] + 1e-7)
                    own[:, k] += np.bincount(units[events.owner[rows]], weights[rows] * logs, count)
        return logsumexp(totals, axis=2).T

    def _inputs(self, states: np.ndarray, labels: np.ndarray) -> np.ndarray:
        scaled = ((states - self.centre) / self.spread).clip(-6, 6).astype(np.float32)
        return np.hstack([scaled, 2 * self.algorithms[labels]])

    def _outcomes(self, events: Events) -> np.ndarray:
        wait = np.searchsorted(self.edges[0], events.logs["wait"])
        step = 1 + np.searchsorted(self.edges[1], events.logs["step"])
        return wait * (len(STEP_RANKS) + 2) + step * events.traces.improves[events.points]


def _states(events: Events, rows: np.ndarray | slice, scales: np.ndarray) -> np.ndarray:
    time, gap, *rest = (events.logs[name][rows] for name in STATE)
    first = events.first_gaps[events.owner[rows]]
    relative = [gap - scales, time - scales, first - scales]
    linear = [np.exp(np.minimum(values, 2)) for values in relative[:2]]
    return np.column_stack([time, gap, *rest, scales, *relative, *linear])
