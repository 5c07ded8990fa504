"""Forecasts of one algorithm's curves, beside those of instances that were not trained on."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from runcast.anytime import shapes
from runcast.anytime.continuation import FEWEST_RUNS, Continuation, usable_history
from runcast.anytime.extrapolation import extrapolate_curves, simulate
from runcast.anytime.fitting import Curves
from runcast.anytime.multiwalk import Level, best_by_instance, runs_to
from runcast.anytime.traces import KEYS, Traces
from runcast.anytime.unseen import UnseenCurves, paper_parameters
from runcast.models.crossvalidation import PREDICTION_COLUMNS, cross_validate
from runcast.models.dataset import Dataset
from runcast.models.training import DefaultLearner

TIMES_AHEAD = 8
MOST_RUNS_TESTED, ENOUGH_RUNS_TESTED = 20, 2000  # of an instance, and of all together
PHI_COLUMNS = ["instance", "own_logistic", "monotone_floor", "paper", "default"]
QUALITY_COLUMNS = ["instance", "cores", "time", "predicted", "lower", "upper", "actual"]
PROGRESS_COLUMNS = [
    "model",
    "now",
    "until",
    *KEYS[1:],
    "phi",
    "coverage",
    "present",
    "predicted",
    "actual",
]

Window = tuple[float, float]  # the time seen so far, and that up to which to forecast


def score_unseen(
    traces: Traces,
    features: pd.DataFrame,
    groups: Mapping[str, Sequence[str]],
    size: str | None,
    cores: Sequence[int],
    held_out: Iterable[Sequence[str]],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Φ of each instance's forecast curve, and its expected best quality by cores and time."""
    times, phis, qualities = traces.grid(), [], []
    sizes = features[size].fillna(features[size].median()).fillna(0) if size else None
    for names in held_out:
        is_new = traces.runs.instance.isin(names)
        known, new = traces.take(~is_new), traces.take(is_new)
        model, own = UnseenCurves(known, features, groups), Curves(new, per_run=False)
        described, at = features.loc[own.keys.instance], np.unique(own.times)
        values = model.curve(described, at)[own.curve, np.searchsorted(at, own.times)]
        scores = {"own_logistic": own.phi("LGMP"), "monotone_floor": own.monotone_floor()}
        scores["default"] = own.phi_of(values)
        if sizes is not None:
            found = paper_parameters(
                Curves(known, per_run=False), sizes, sizes[described.index].to_numpy()
            )
            scores["paper"] = own.phi_of(
                shapes.evaluate("LGMP", found[own.curve], own.times).clip(0)
            )
        phis.append(own.keys.assign(**scores))
        runs = new.runs.groupby("instance", sort=False).size().to_numpy()[:, None]
        gaps = [best_by_instance(new, times, n).where(runs >= n + 0 * times) for n in sorted(cores)]
        actual = new.qualities(np.stack(gaps, axis=1), own.keys.reference.to_numpy()[:, None, None])
        qualities.append(model.table(described, times, cores).assign(actual=actual.ravel()))
    return _joined(phis, PHI_COLUMNS), _joined(qualities, QUALITY_COLUMNS)


def score_reach(
    traces: Traces,
    data: Dataset,
    levels: Iterable[Level],
    cores: Sequence[int],
    folds: int,
    seed: int,
) -> pd.DataFrame:
    """The default runtime model's forecasts of the time to each level."""
    parts = []
    for level in levels:
        names, samples = runs_to(traces, level)
        rows = data.features.index.get_indexer(names)
        own = Dataset(data.features.iloc[rows], samples, data.identities[rows], data.groups)
        predictions, _ = cross_validate(own, {"default": DefaultLearner(own)}, cores, folds, seed)
        parts.append(predictions.assign(target=str(level)))
    return _joined(parts, ["target", *PREDICTION_COLUMNS])


def usual_windows(traces: Traces) -> list[Window]:
    """From where a fifth and a half of all improvements have been made, on to ten times that."""
    if not traces.improves.any():
        return []
    nows = {float(f"{t:.1g}") for t in np.quantile(traces.times[traces.improves], [0.2, 0.5])}
    return [(now, min(10 * now, traces.horizon)) for now in sorted(nows) if now < traces.horizon]


def times_ahead(window: Window) -> np.ndarray:
    return np.geomspace(*window, TIMES_AHEAD + 1)[1:]


def score_progress(
    traces: Traces, windows: Iterable[Window], held_out: Sequence[Sequence[str]]
) -> pd.DataFrame:
    """Each run's Φ on a fixed logarithmic grid, and forecast and outcome at the window's end."""
    parts = []
    each = np.clip(ENOUGH_RUNS_TESTED // traces.runs.instance.nunique(), 1, MOST_RUNS_TESTED)
    for now, until in windows:
        times, usable = times_ahead((now, until)), usable_history(traces, now, until)
        is_tested = usable.runs.groupby("instance").cumcount() < each
        for names in held_out:
            is_new = usable.runs.instance.isin(names)
            if not (is_new & is_tested).any():
                continue
            known, new = usable.take(~is_new), usable.take(is_new & is_tested)
            running, actual = new.until(now), new.at(times)
            outlooks = {"own_trace": simulate(running, now, times)}
            outlooks["default"] = outlooks["own_trace"]
            if len(known) >= FEWEST_RUNS:
                outlooks["default"] = Continuation(known, now, times).forecast(running)
            forecasts = {
                "paper_curve": extrapolate_curves(running, "LGMP", times),
                "paper_network": extrapolate_curves(running, "ANN", times),
                **{name: outlook.expected for name, outlook in outlooks.items()},
            }
            for name, gaps in forecasts.items():
                rows = new.runs.assign(
                    model=name, now=now, until=until, phi=grid_phi(gaps, actual, new.floor)
                )
                ends = new.qualities(
                    np.array([running.present, gaps[:, -1], actual[:, -1]]),
                    rows.reference.to_numpy(),
                )
                rows[PROGRESS_COLUMNS[-3:]] = ends.T
                if band := outlooks.get(name):
                    slack = 1e-6 * new.floor
                    is_within = (band.least - slack <= actual) & (actual <= band.greatest + slack)
                    rows["coverage"] = is_within.mean(axis=1)
                parts.append(rows)
    return _joined(parts, PROGRESS_COLUMNS)


def grid_phi(forecast: np.ndarray, actual: np.ndarray, floor: float) -> np.ndarray:
    return np.mean((forecast - actual) ** 2 / np.maximum(actual, floor), axis=1)


def _joined(parts: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    return (pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()).reindex(
        columns=columns
    )
