"""A running job's future, from how earlier runs went on from a like state.

A ridge regression and a forest give the further progress from the trace so far. The forest's leaves
also say which earlier runs were alike, and their errors give the band, which is calibrated on runs
that the trees were not shown.
"""

import numpy as np
from scipy.sparse import csr_array
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import RidgeCV

from runcast.anytime.outlook import BAND, UNLIKELY, Outlook
from runcast.anytime.traces import Traces
from runcast.rtd.samples import GOLDEN

FEWEST_RUNS, MOST_RUNS, RUNS_TO_CALIBRATE = 20, 4000, 500
TREES, LEAST_LEAF = 60, 12
LOOKS = 0.5 ** np.array(
    [0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 12]
)  # back, as shares of the time so far
WIDENINGS = np.geomspace(0.6, 3, 30)


def usable_history(earlier: Traces, now: float, until: float) -> Traces:
    """The runs that were under way by now, with room to improve, and known up to then."""
    runs = earlier.runs
    has_begun = earlier.times[earlier.starts[:-1]] <= now
    has_room = (earlier.at(np.array([now]))[:, 0] > 0) | (not earlier.is_bounded)
    is_usable = has_begun & has_room & (runs.end.to_numpy() >= until)
    turn = np.cumsum(is_usable) * GOLDEN % 1
    return earlier.take(is_usable & (turn * is_usable.sum() < MOST_RUNS))


class Continuation:
    def __init__(self, earlier: Traces, now: float, times: np.ndarray) -> None:
        """`earlier` is a usable history."""
        self.now, self.times = now, times
        self.is_bounded, self.floor = earlier.is_bounded, earlier.floor
        qualities = earlier.qualities(
            earlier.gaps, earlier.runs.reference.to_numpy()[earlier.owner]
        )
        self.is_relative = self.is_bounded or bool((qualities * qualities[0] > 0).all())
        present, scales, states = self._states(earlier.until(now))
        progress = (present[:, None] - earlier.at(times)) / scales[:, None]
        self.scales = scales.min(), scales.max()
        self.centre, self.spread = states.mean(axis=0), states.std(axis=0) + 1e-12
        self.sizes = progress.std(axis=0) + 1e-6 * (np.abs(progress).max() or 1.0)
        inputs, target = self._scaled(states), progress / self.sizes
        weights = np.sqrt(scales / scales.mean()) if self.is_bounded else np.ones(len(scales))
        self.linear = RidgeCV(np.geomspace(0.1, 1e5, 13), alpha_per_target=True).fit(
            inputs, target, weights
        )
        trend = self._trend(inputs)
        self.forest = ExtraTreesRegressor(
            TREES, min_samples_leaf=LEAST_LEAF, max_features=0.4, bootstrap=True, random_state=0
        )
        # Its trees follow the progress itself, so that the runs in a leaf are alike in spread too.
        self.forest.fit(np.hstack([inputs, trend]), target if len(times) > 1 else target[:, 0])
        self.leaves = self._leaves(inputs, trend)
        self.errors, self.has_improved = target - trend, progress > 0
        last = np.maximum.reduceat(
            np.where(earlier.improves, earlier.times, 0), earlier.starts[:-1]
        )
        self.last_improvements = np.maximum(last, now)[:, None]
        self.horizon = np.inf if self.is_bounded and not earlier.present.any() else earlier.horizon
        self.widening = self._calibrated(present, scales, trend)

    def knows_the_like_of(self, running: Traces) -> bool:
        scales = self._states(running)[1]
        return bool(((self.scales[0] / 2 <= scales) & (scales <= 2 * self.scales[1])).all())

    def forecast(self, running: Traces) -> Outlook:
        """`running` holds what is known by now."""
        present, scales, states = self._states(running)
        inputs = self._scaled(states)
        trend, parts = self._trend(inputs), []
        leaves = self._leaves(inputs, trend)
        for rows in np.array_split(np.arange(len(running)), 1 + len(running) // 500):
            likeness = self._likeness(leaves[rows])
            shift = likeness @ self.errors
            ends = shift + self.widening * (_quantiles(self.errors, likeness, BAND) - shift)
            progress = (trend[rows] + np.array([shift, *ends[::-1]])) * self.sizes
            settles = _quantiles(self.last_improvements, likeness, np.array([1 - UNLIKELY]))[
                0, :, 0
            ]
            settles[settles > self.horizon / 2] = np.nan
            gaps = present[rows, None] - scales[rows, None] * progress
            parts.append((*gaps, likeness @ self.has_improved, settles))
        return Outlook(*map(np.concatenate, zip(*parts, strict=True))).tidied(running)

    def _states(self, seen: Traces) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each run's gap, the scale of its progress, and its state; none from an unknown best."""
        first, present = seen.starts[:-1], seen.present
        value = present if self.is_bounded else present + seen.sign * seen.runs.reference.to_numpy()
        scales = np.maximum(np.abs(value), self.floor) if self.is_relative else np.ones(len(seen))
        looks = self.now * LOOKS[::-1]
        past = np.fmax(np.column_stack([seen.gaps[first], seen.at(looks)]) - present[:, None], 0)
        counts = [
            np.bincount(seen.owner, seen.improves & (seen.times > t)) for t in (0, *looks[::2])
        ]
        latest = np.maximum.reduceat(
            np.where(seen.improves, seen.times, seen.times[first][seen.owner]), first
        )
        level = np.arcsinh(value / self.floor)
        columns = [
            *(level, level**2, self.floor / scales, np.log(latest), np.log(seen.times[first])),
            np.log(seen.gaps[first] - present + self.floor),
            np.log1p(past / scales[:, None]),
            *np.sqrt(counts),
        ]
        return present, scales, np.column_stack(columns)

    def _scaled(self, states: np.ndarray) -> np.ndarray:
        return ((states - self.centre) / self.spread).clip(-5, 5)

    def _trend(self, inputs: np.ndarray) -> np.ndarray:
        return self.linear.predict(inputs).reshape(len(inputs), -1)

    def _leaves(self, inputs: np.ndarray, trend: np.ndarray) -> csr_array:
        """Runs x the nodes of all trees."""
        offsets = np.cumsum([0, *(tree.tree_.node_count for tree in self.forest.estimators_)])
        nodes = (self.forest.apply(np.hstack([inputs, trend])) + offsets[:-1]).ravel()
        cells = np.repeat(np.arange(len(inputs)), TREES), nodes
        return csr_array((np.ones(len(nodes)), cells), (len(inputs), offsets[-1]))

    def _likeness(self, leaves: csr_array, itself: np.ndarray | None = None) -> np.ndarray:
        """Runs x earlier runs, each row summing to 1."""
        shared = (
            leaves.multiply(1 / np.maximum(self.leaves.sum(axis=0), 1)) @ self.leaves.T
        ).toarray()
        if itself is not None:
            shared[np.arange(len(itself)), itself] = 0
        return shared / shared.sum(axis=1, keepdims=True)

    def _calibrated(self, present: np.ndarray, scales: np.ndarray, trend: np.ndarray) -> float:
        """The least widening at which the bands of earlier runs, each left out, cover enough."""
        rows = np.arange(len(trend))[:: 1 + len(trend) // RUNS_TO_CALIBRATE]
        unseen = np.array([~np.isin(rows, drawn) for drawn in self.forest.estimators_samples_]).T
        leaves = self.leaves[rows]
        leaves.data = (unseen | ~unseen.any(axis=1, keepdims=True)).ravel().astype(float)
        likeness = self._likeness(leaves, rows)
        shift = likeness @ self.errors
        reach = _quantiles(self.errors, likeness, BAND) - shift
        most = (present / scales)[rows, None] / self.sizes if self.is_bounded else np.inf
        ends = np.clip(trend[rows] + shift + WIDENINGS[:, None, None, None] * reach, 0, most)
        actual = trend[rows] + self.errors[rows]
        covered = (ends[:, 0] - 1e-9 <= actual) & (actual <= ends[:, 1] + 1e-9)
        is_enough = covered.mean(axis=(1, 2)) >= BAND[1] - BAND[0]
        return float(WIDENINGS[is_enough.argmax() if is_enough.any() else -1])


def _quantiles(values: np.ndarray, weights: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Levels x rows of weights x columns of values."""
    found = []
    for column in values.T:
        order = np.argsort(column)
        totals = np.cumsum(weights[:, order], axis=1)
        found.append([column[order][(totals >= level).argmax(axis=1)] for level in levels])
    return np.stack(found, axis=-1)
