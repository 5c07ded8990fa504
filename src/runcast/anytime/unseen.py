"""The curve of an instance that was never run, from its features.

At each time, a regression over the training instances gives the gap. Its errors on instances that
it was not shown give the band. Where the optimum is unknown, the reference is forecast too.
"""

import warnings
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neural_network import MLPRegressor

from runcast.anytime.fitting import Curves
from runcast.anytime.multiwalk import best_by_instance
from runcast.anytime.shapes import UNITS, evaluate
from runcast.anytime.traces import Traces, log_grid
from runcast.models.default import WIDEST
from runcast.models.scaling import Scaling
from runcast.models.stacking import stack

WIDE_RANGE = 1.5  # a positive feature that varies by this factor is given as a logarithm too
LINEAR_BELOW = 0.05  # of the mean gap: where its logarithm gives way to a line through 0
FEWEST_NEIGHBOURS = 30
WEIGHT_DECAYS = [0.001, 0.1]


class Regressed(NamedTuple):
    forecast: np.ndarray  # for the new instances
    held_out: np.ndarray  # for those of training


class UnseenCurves:
    def __init__(
        self, traces: Traces, features: pd.DataFrame, groups: Mapping[str, Sequence[str]]
    ) -> None:
        """The traces are of one algorithm, and the features are indexed by instance."""
        self.traces = traces
        self.references = traces.runs.groupby("instance", sort=False).reference.first()
        features = features.loc[self.references.index]
        self.logged = [n for n, x in features.items() if 0 < x.min() < x.max() / WIDE_RANGE]
        self.scaling = Scaling.of(self._extended(features))
        self.inputs = self.scaling.inputs(self._extended(features))
        names = [name.removeprefix("ln ") for name in self.scaling.names]
        self.groups = [np.isin(names, list(members)) for members in groups.values()]

    def _extended(self, features: pd.DataFrame) -> pd.DataFrame:
        logs = np.log(features[self.logged].where(features[self.logged] > 0))
        return pd.concat([features, logs.add_prefix("ln ")], axis=1)

    def is_outside(self, features: pd.DataFrame) -> np.ndarray:
        return self.scaling.excess(self._extended(features)) > 0

    def _regress(self, new: np.ndarray, target: np.ndarray, weights: np.ndarray) -> Regressed:
        known, held_out = np.isfinite(target) & (weights > 0), np.full(len(target), np.nan)
        if not known.any():
            return Regressed(np.full(len(new), np.nan), held_out)
        rows = self.inputs[known], target[known], weights[known]
        stacked = stack(*rows, self.groups, with_trees=False, with_sparse=False)
        held_out[known] = stacked.held_out
        return Regressed(stacked.ensemble.forecast(new)[0], held_out)

    def _regress_gaps(self, new: np.ndarray, gaps: np.ndarray, weights: np.ndarray) -> Regressed:
        """Features may add to the gap or multiply it. The errors in training decide which."""
        unit = max(2 * self.traces.floor, LINEAR_BELOW * np.nan_to_num(gaps).mean())
        added = self._regress(new, gaps, weights)
        multiplied = self._regress(
            new, np.arcsinh(gaps / unit), weights * (np.abs(gaps) + unit) ** 2
        )
        choices = [
            Regressed(*(np.maximum(part, 0) for part in added)),
            Regressed(*(unit * np.sinh(np.clip(part, 0, 100)) for part in multiplied)),
        ]
        return min(choices, key=lambda choice: np.nansum(weights * (choice.held_out - gaps) ** 2))

    def curve(self, features: pd.DataFrame, times: np.ndarray) -> np.ndarray:
        """Instances x times: the gaps of least Φ, which weighs the points where runs improve."""
        traces, new = self.traces, self.scaling.inputs(self._extended(features))
        knots = np.log(log_grid(traces.times.min(), traces.horizon))
        instance = self.references.index.get_indexer(traces.runs.instance)[traces.owner]
        shares = traces.weights / np.bincount(instance)[instance]
        # Each instance's own curve gives the level at a knot, and its points nearby correct that.
        curves = Curves(traces, per_run=False)
        smooth = evaluate("LGMP", curves.fit("LGMP")[:, None], np.exp(knots))
        misses = traces.gaps - evaluate("LGMP", curves.fit("LGMP")[instance], traces.times)
        place, columns = np.interp(np.log(traces.times), knots, np.arange(len(knots))), []
        for k in range(len(knots)):
            near = shares * np.maximum(1 - np.abs(place - k), 0)
            weights = np.bincount(instance, near)
            gaps = smooth[:, k] + np.bincount(instance, near * misses) / np.where(
                weights > 0, weights, np.nan
            )
            columns.append(self._regress_gaps(new, gaps, weights).forecast)
        curves = pd.DataFrame(columns).ffill().cummin().to_numpy().T
        return np.array([np.interp(np.log(times), knots, curve) for curve in curves])

    def table(
        self, features: pd.DataFrame, times: np.ndarray, cores: Sequence[int]
    ) -> pd.DataFrame:
        """The `predicted` best quality by instance, cores and time. More cores never do worse."""
        counts, sign = sorted(cores), self.traces.sign
        new = self.scaling.inputs(extended := self._extended(features))
        known = new, np.minimum(1 + self.scaling.excess(extended), WIDEST), *self._reference(new)
        costs = np.array([sign * self._quality(times, n, *known) for n in counts])
        predicted, *ends = sign * np.fmin.accumulate(costs).transpose(1, 2, 0, 3).reshape(3, -1)
        index = pd.MultiIndex.from_product(
            [features.index, counts, times], names=["instance", "cores", "time"]
        )
        columns = {"predicted": predicted, "lower": np.minimum(*ends), "upper": np.maximum(*ends)}
        return pd.DataFrame(columns, index).reset_index()

    def _quality(
        self,
        times: np.ndarray,
        cores: int,
        new: np.ndarray,
        strangeness: np.ndarray,
        reference: np.ndarray,
        misses: np.ndarray,
    ) -> np.ndarray:
        """The expected best quality of so many walks, and its 90% band: 3 x instances x times."""
        bands, sign = [], self.traces.sign
        for gaps in best_by_instance(self.traces, times, cores).to_numpy().T:
            offset = max(self.traces.floor, np.nan_to_num(gaps).mean())
            forecast, held_out = self._regress_gaps(new, gaps, 1 / (gaps + offset))
            if not (known := np.isfinite(held_out)).any():
                bands.append(np.full((3, len(new)), np.nan))
                continue
            # Errors are taken from the instances whose forecasts were most alike.
            count = min(known.sum(), max(FEWEST_NEIGHBOURS, known.sum() // 2))
            alike = np.argsort(np.abs(forecast[:, None] - held_out), axis=1)[:, :count]
            spreads = np.sqrt((forecast[:, None] + offset) / (held_out[alike] + offset))
            spreads *= strangeness[:, None]
            drawn = np.maximum(forecast[:, None] + spreads * (gaps - held_out)[alike], 0)
            costs = drawn + np.take_along_axis(misses, alike, 1)
            ends = np.quantile(costs, [0.05, 0.95], axis=1, method="weibull")
            bands.append(np.vstack([np.clip(forecast, *ends), ends]))
        falling = np.stack(bands, axis=-1)
        falling = np.where(np.isnan(falling), np.nan, np.fmin.accumulate(falling, axis=-1))
        return reference[:, None] + sign * np.where(times < self.traces.beginning, np.nan, falling)

    def _reference(self, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Also new x training instances of errors in it, as costs."""
        known = self.references.to_numpy()
        if np.ptp(known) == 0:
            return np.full(len(new), known[0]), np.zeros((len(new), len(known)))
        side = np.sign(known[0]) if (known * known[0] > 0).all() else 0
        target = np.log(side * known) if side else known
        forecast, held_out = self._regress(new, target, np.ones(len(known)))
        drawn = forecast[:, None] + target - held_out
        if side:
            forecast, drawn = side * np.exp(forecast), side * np.exp(drawn)
        return forecast, self.traces.sign * (drawn - forecast[:, None])


def paper_parameters(curves: Curves, sizes: pd.Series, new_sizes: np.ndarray) -> np.ndarray:
    """The paper's network, from an instance's size to the parameters of its logistic curve."""
    fitted = curves.fit("LGMP")
    fitted = fitted.clip(*np.quantile(fitted, [0.02, 0.98], axis=0))
    known = sizes[curves.keys.instance].to_numpy(float)
    centre, spread = fitted.mean(axis=0), fitted.std(axis=0) + 1e-12
    inputs, new = ((x[:, None] - known.mean()) / (known.std() or 1) for x in (known, new_sizes))
    network = MLPRegressor(
        hidden_layer_sizes=(UNITS,), activation="tanh", solver="lbfgs", random_state=0
    )
    if len(known) >= 6:
        inner = KFold(3, shuffle=True, random_state=0)
        network = GridSearchCV(
            network, {"alpha": WEIGHT_DECAYS}, scoring="neg_root_mean_squared_error", cv=inner
        )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return centre + spread * network.fit(inputs, (fitted - centre) / spread).predict(new)
