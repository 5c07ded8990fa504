"""A running job's future from its own trace alone."""

import numpy as np

from runcast.anytime import shapes
from runcast.anytime.fitting import Curves
from runcast.anytime.outlook import BAND, UNLIKELY, Outlook
from runcast.anytime.traces import Traces

PATHS, STEP, REACH = 400, 0.25, 12.0  # the last two in ln t
WINDOW = 1.2  # in ln t: that of the latest rate, and of the one before
# The rate of improvements changes with ln t by a trend, which itself bends down.
TREND_TRUST, TREND_PRIOR, TREND_DOUBT, BEND = 0.4, -0.2, 0.65, 0.15
PRIOR_COUNT, SIZE_DOUBT = 0.4, 0.4


def extrapolate_curves(running: Traces, model: str, times: np.ndarray) -> np.ndarray:
    """The paper's way: runs x times of a curve fitted to each, kept between now and the bound."""
    gaps = shapes.evaluate(model, Curves(running, per_run=True).fit(model)[:, None], times)
    return np.clip(gaps, 0 if running.is_bounded else -np.inf, running.present[:, None])


def simulate(running: Traces, now: float, times: np.ndarray) -> Outlook:
    """Improvements go on as a Poisson process in log time, at a rate and size like the latest."""
    ahead, random = np.log(times / now), np.random.RandomState(0)
    steps = np.arange(0, max(REACH, ahead.max()) + STEP, STEP)
    points = np.union1d(steps, ahead)
    rows = []
    for run in range(len(running)):
        own = slice(running.starts[run], running.starts[run + 1])
        ages, gaps = np.log(now / running.times[own]), running.gaps[own]
        counts = random.poisson(_rates(ages, running.improves[own], points, random))
        size = _size(gaps, running.floor) * random.lognormal(0, SIZE_DOUBT, (PATHS, 1))
        progress = size * np.cumsum(random.gamma(2 * counts + 1e-9, 0.5) * (counts > 0), axis=1)
        if running.is_bounded:  # each improvement takes a share of what is left
            room = gaps[-1] + 2 * running.floor
            progress = np.minimum(-room * np.expm1(-progress / room), gaps[-1])
        paths = gaps[-1] - progress[:, np.searchsorted(points, ahead)]
        last = np.quantile(points[(progress == progress[:, -1:]).argmax(axis=1)], 1 - UNLIKELY)
        settles = now * np.exp(last) if last < points[-1] - 1 else np.nan
        band = np.quantile(paths, BAND, axis=0)
        rows.append((paths.mean(axis=0), *band, np.mean(paths < gaps[-1], axis=0), settles))
    return Outlook(*map(np.array, zip(*rows, strict=True))).tidied(running)


def _rates(
    ages: np.ndarray, improves: np.ndarray, points: np.ndarray, random: np.random.RandomState
) -> np.ndarray:
    """Paths x points: the improvements to expect since the point before."""
    latest, before = (np.sum(improves & (ages // WINDOW == k)) + PRIOR_COUNT for k in range(2))
    rate = random.gamma(latest, 1 / np.clip(ages[0], WINDOW / 2, WINDOW), (PATHS, 1))
    seen = np.log(latest / before) / WINDOW * np.clip(ages[0] / WINDOW - 1, 0, 1)
    trend = random.normal(TREND_PRIOR + TREND_TRUST * seen, TREND_DOUBT, (PATHS, 1))
    widths = np.diff(points, prepend=0)
    middles = points - widths / 2
    return rate * widths * np.exp(trend * (middles + WINDOW / 2) - BEND * middles**2)


def _size(gaps: np.ndarray, floor: float) -> float:
    """The mean improvement, with the latest counting most."""
    falls = -np.diff(gaps)
    weights = (falls > 0) * 0.7 ** np.arange(len(falls))[::-1]
    return float(weights @ falls / weights.sum()) if weights.any() else 2 * floor
