"""Curves fitted to each run, or to all runs of an algorithm on an instance, and their Φ.

Φ is the mean over the points of (M(t) - q)² / q, where q is the gap to the reference, and at least
the traces' floor.
"""

import functools
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from runcast.anytime import shapes
from runcast.anytime.marquardt import Points, Room, fit_each
from runcast.anytime.traces import KEYS, Traces

PARAMETERS = ["A", "B", "C", "D"]


class Curves:
    """The points of each curve, with those at one time merged, which leaves every fit the same."""

    def __init__(self, traces: Traces, per_run: bool) -> None:
        self.traces, keys = traces, KEYS if per_run else KEYS[:2]
        groups = traces.runs.groupby(keys, sort=False)
        self.keys = groups.reference.first().reset_index()
        self.curve_of = groups.ngroup().to_numpy()[traces.owner]  # by point
        order = np.lexsort((traces.times, self.curve_of))
        curve, times, weights = self.curve_of[order], traces.times[order], traces.weights[order]
        first = np.flatnonzero((np.diff(curve, prepend=-1) != 0) | (np.diff(times, prepend=0) != 0))
        self.merged_of = np.empty_like(order)
        self.merged_of[order] = np.repeat(np.arange(len(first)), np.diff(first, append=len(order)))
        self.curve, self.times, self.weights = (
            curve[first],
            times[first],
            np.add.reduceat(weights, first),
        )
        self.values = np.add.reduceat(weights * traces.gaps[order], first) / self.weights
        self.starts = np.searchsorted(self.curve, np.arange(len(self.keys) + 1))
        self.fit = functools.cache(self._fit)

    def _fit(self, model: str) -> np.ndarray:
        """Curves x parameters, for the gap."""
        if model == "LGMN":  # the same curve, written the other way round
            a, b, c, d = self.fit("LGMP").T
            return np.column_stack([a + b, -b, -c, -d])
        form, sign = shapes.MODELS[model]
        shares = self.weights / np.bincount(self.curve, self.weights)[self.curve]
        mean = np.bincount(self.curve, shares * self.values)
        spread = np.sqrt(np.bincount(self.curve, shares * (self.values - mean[self.curve]) ** 2))
        scaled = (self.values - mean[self.curve]) / np.where(spread > 0, spread, 1)[self.curve]
        points = Points(self.times, np.log(self.times), scaled, shares)
        found = np.zeros((len(mean), shapes.WEIGHTS if form == shapes.NETWORK else 4))
        fit_each(form, sign, points, self.starts, Room.empty(), found)
        first, last = self.times[self.starts[:-1]], self.times[self.starts[1:] - 1]
        if form == shapes.NETWORK:
            found[:, :-1:3] /= np.maximum(np.log(last / first), 1e-9)[:, None]
            found[:, 1::3] -= found[:, :-1:3] * np.log(first)[:, None]
            found[:, 2::3] *= spread[:, None]
            found[:, -1] = mean + spread * found[:, -1]
            return found
        a, b, steep, bend = mean + spread * found[:, 0], spread * found[:, 1], *found[:, 2:].T
        return np.column_stack([a, *_as_published(form, sign, b, np.exp(steep), bend, first)])

    def phi(self, model: str) -> np.ndarray:
        parameters = self.fit(model)
        chunks = np.array_split(np.arange(len(self.times)), 1 + len(self.times) // 2**16)
        values = [shapes.evaluate(model, parameters[self.curve[c]], self.times[c]) for c in chunks]
        return self.phi_of(np.concatenate(values))

    def phi_of(self, values: np.ndarray) -> np.ndarray:
        """For any curves, given at the merged points."""
        errors = self.traces.weights * (values[self.merged_of] - self.traces.gaps) ** 2
        return np.bincount(self.curve_of, errors) / np.bincount(self.curve_of)

    def monotone_floor(self) -> np.ndarray:
        """The least Φ of any curve that never rises."""
        parts = (np.split(column, self.starts[1:-1]) for column in (self.values, self.weights))
        best = [
            isotonic_regression(v, weights=w, increasing=False).x
            for v, w in zip(*parts, strict=True)
        ]
        return self.phi_of(np.concatenate(best))

    def table(self, models: Sequence[str]) -> pd.DataFrame:
        """With A and B in the quality's own terms. The network has `weights` instead."""
        parts, sign = [], self.traces.sign
        for model in models:
            found = self.fit(model) if model != "ANN" else np.full((len(self.keys), 4), np.nan)
            columns = dict(zip(PARAMETERS, found.T * [[sign], [sign], [1], [1]], strict=True))
            columns["A"] = columns["A"] + self.keys.reference
            parts.append(self.keys.assign(model=model, **columns, phi=self.phi(model)))
            parts[-1]["weights"] = self._network_weights() if model == "ANN" else ""
        table = pd.concat(parts).sort_index(kind="stable").rename_axis("curve").reset_index()
        table["best"] = table.index.isin(table.groupby("curve").phi.idxmin())
        rest = [*(["run"] if "run" in table else []), "best", "reference", "weights"]
        return table[[*KEYS[:2], "model", *PARAMETERS, "phi", *rest]].assign(unit=self.traces.unit)

    def _network_weights(self) -> list[str]:
        weights = self.fit("ANN").copy()
        weights[:, 2::3] *= self.traces.sign
        weights[:, -1] = self.traces.qualities(weights[:, -1], self.keys.reference.to_numpy())
        return [" ".join(f"{x:.10g}" for x in row) for row in weights.tolist()]


def _as_published(
    form: int, sign: int, b: np.ndarray, steep: np.ndarray, bend: np.ndarray, first: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """B, C and D."""
    if form == shapes.LOGISTIC:
        return b, steep, -steep * bend
    if form == shapes.DECAY:
        return b, -np.exp(np.clip(-sign * steep * bend, -700, 700)), sign * steep
    if form == shapes.EXP_LINEAR:
        return b * np.exp(sign * steep * bend), -sign * steep, np.exp(bend) - first
    return b, -steep, sign * np.exp(-bend)
