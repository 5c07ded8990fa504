"""What an instance's own runs say of n walks: their best quality by a time, or time to a target."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from runcast.anytime.traces import Traces
from runcast.rtd.empirical import survival_after
from runcast.rtd.samples import Samples

RESAMPLES = 100


class Level(NamedTuple):
    """A target: a quality, or else a gap to each instance's best as a share of it."""

    value: float
    is_share: bool = False

    def __str__(self) -> str:
        return f"{100 * self.value:.4g}%" if self.is_share else f"{self.value:.10g}"

    def gaps(self, traces: Traces) -> np.ndarray:
        reference, best = traces.runs.reference.to_numpy(), traces.runs.best.to_numpy()
        if self.is_share:  # 29% of 100 is a little less than 29 in floating point
            return traces.sign * (best - reference) + self.value * np.abs(best) * (1 + 1e-12)
        return traces.sign * (self.value - reference)


def middle_level(traces: Traces) -> Level:
    """What the median run has reached once it has made three quarters of its improvements."""
    typical = traces.gaps[traces.starts[:-1] + (np.diff(traces.starts) - 1) * 3 // 4]
    reference, best = traces.runs.reference.to_numpy(), traces.runs.best.to_numpy()
    if np.ptp(reference) > 0 and (best != 0).all():
        return Level(float(f"{np.median(typical / np.abs(best)):.1g}"), is_share=True)
    return Level(float(np.quantile(traces.qualities(typical, reference), 0.5, method="lower")))


def runs_to(traces: Traces, level: Level) -> tuple[pd.Index, Samples]:
    """The instances, and their runtimes to the level, censored where it was not reached."""
    owner, names = pd.factorize(traces.runs.instance)
    return pd.Index(names, name="instance"), Samples.of(
        *traces.hitting_times(level.gaps(traces)), owner
    )


def expected_best(gaps: np.ndarray, cores: int) -> np.ndarray:
    """From runs x times of gaps. Unbiased for as many cores as there are runs, and NaN if none.

    Beyond that the fall of its logarithm is carried on, as in the tail of a normal.
    """
    ordered, known = np.sort(gaps, axis=0), np.sum(~np.isnan(gaps), axis=0)
    means = np.full(gaps.shape[1], np.nan)
    for runs in np.unique(known[known > 0]):
        own = ordered[:runs, known == runs]
        best = _best_of(own, min(cores, runs))
        if cores > runs > 1:
            fewer = max(runs // 4, 1)
            scores = ndtri(
                (np.array([fewer, runs, cores]) - 0.375) / (np.array([fewer, runs, cores]) + 0.25)
            )
            ratio = best / np.maximum(_best_of(own, fewer), 1e-300)
            best = best * ratio ** ((scores[2] - scores[1]) / (scores[1] - scores[0]))
        means[known == runs] = best if runs > 1 or cores == 1 else np.nan
    return means


def _best_of(ordered: np.ndarray, cores: int) -> np.ndarray:
    """NaN where so many runs may all be without a solution."""
    chances = -np.diff(survival_after(np.ones(len(ordered)), cores), prepend=1)[
        : len(ordered) - cores + 1
    ]
    counted = ordered[: len(chances)]
    return chances @ np.where(np.isinf(counted), np.nan, counted)


def best_by_instance(traces: Traces, times: np.ndarray, cores: int) -> pd.DataFrame:
    """Instances x times of the expected best gap."""
    gaps, rows = traces.best_so_far(times), traces.runs.groupby("instance", sort=False).indices
    return pd.DataFrame([expected_best(gaps[own], cores) for own in rows.values()], list(rows))


def measured_quality(traces: Traces, times: np.ndarray, cores: list[int]) -> pd.DataFrame:
    """With a 90% interval, from resampling the runs."""
    gaps, parts, random = traces.best_so_far(times), [], np.random.RandomState(0)
    for instance, own in traces.runs.groupby("instance", sort=False).indices.items():
        resampled = gaps[own[random.randint(len(own), size=(len(own), RESAMPLES))]]
        for n in cores:
            best = expected_best(gaps[own], n)
            if n > len(own):  # where the runs still differ most, extrapolation overshoots most
                best = np.where(np.isnan(best), np.nan, np.fmax.accumulate(best[::-1])[::-1])
            draws = expected_best(resampled.reshape(len(own), -1), n).reshape(RESAMPLES, -1)
            # Resampling never finds a better run, so the spread is taken to be even.
            half = ndtri(0.95) * draws.std(axis=0, ddof=1) if len(own) > 1 else np.nan
            band = np.maximum([best, best - half, best + half], 0 if traces.is_bounded else -np.inf)
            keys = {"instance": instance, "cores": n, "time": times}
            columns = banded(traces, band, traces.runs.reference[own[0]])
            parts.append(pd.DataFrame(keys | columns).assign(extrapolated=n > len(own)))
    return pd.concat(parts, ignore_index=True)


def banded(
    traces: Traces, band: np.ndarray, reference: np.ndarray | float
) -> dict[str, np.ndarray]:
    """Columns of qualities, from rows for the expected gap, its least and its greatest."""
    expected, *ends = traces.qualities(band, reference)
    return {"expected": expected, "lower": np.minimum(*ends), "upper": np.maximum(*ends)}


def summarise_quality(forecasts: pd.DataFrame, floor: float) -> pd.DataFrame:
    """The mean error and the coverage of forecasts of the best quality, by cores."""
    rows = forecasts.dropna(subset=["actual", "predicted"])
    slack = 1e-6 * floor
    scored = rows.assign(
        error=(rows.predicted - rows.actual).abs(),
        coverage=rows.actual.between(rows.lower - slack, rows.upper + slack),
    )
    return scored.groupby("cores")[["error", "coverage"]].mean().reset_index()
