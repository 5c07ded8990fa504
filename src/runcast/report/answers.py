"""The few figures from which the report's opening sentences are made."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from runcast.report.results import Results

USEFUL_EFFICIENCY = 0.5
TELLING_GAIN = 0.05  # of the error, between the last two points of a learning curve
MUCH_CENSORING = 0.2


class Miss(NamedTuple):
    """The typical factor by which a forecast misses an instance's mean."""

    cores: int
    factor: float
    paper: float


class Answers(NamedTuple):
    misses: list[Miss]  # at the fewest and the most cores that the runs can judge
    blind_factor: float  # with no features
    coverage: float
    are_most_restricted: bool  # of the means at the fewest cores
    useful_cores: int
    useful_speedup: float
    is_beyond_the_runs: bool  # whether still more cores may be useful
    restart_share: float
    restart_gain: float
    restart_cutoff: float
    next_steps: list[str]


def answers_for(results: Results) -> Answers:
    metrics = results.metrics[results.metrics.instances > 0]
    errors = metrics.assign(
        error=metrics.rmse_corrected.where(metrics.rmse_corrected > 0, metrics.rmse)
    )
    factors = 10 ** errors.pivot_table("error", "cores", "model").reindex(
        columns=["default", "paper"]
    )
    factors = factors.dropna(subset="default")
    misses = [
        Miss(n, *factors.loc[n]) for n in dict.fromkeys([*factors.index[:1], *factors.index[-1:]])
    ]
    fewest = metrics[(metrics.model == "default") & (metrics.cores == metrics.cores.min())]
    blind = results.error_in("no_features")
    paying = results.restarts.dropna(subset="cutoff")
    return Answers(
        misses,
        10 ** float(blind.iloc[0]) if len(blind) else np.nan,
        metrics.coverage[metrics.model == "default"].astype(float).mean(),
        bool((2 * fewest.restricted > fewest.instances).any()),
        *_useful_cores(results),
        len(paying) / len(results.restarts),
        paying.gain.median() if len(paying) else np.nan,
        paying.cutoff.median() if len(paying) else np.nan,
        _next_steps(results),
    )


def _useful_cores(results: Results) -> tuple[int, float, bool]:
    """No more are claimed than there are runs, beyond which all rests on the fitted shape."""
    medians = results.scaling_summary().set_index("cores")
    shown = medians[medians.index <= np.median(results.samples.runs)]
    useful = shown[(shown.efficiency >= USEFUL_EFFICIENCY).cummin()]
    return int(useful.index[-1]), float(useful.speedup.iloc[-1]), len(useful) == len(shown)


def _next_steps(results: Results) -> list[str]:
    samples, steps = results.samples, []
    if samples.share_cut_off > MUCH_CENSORING and results.restarts.cutoff.isna().mean() > 0.5:
        steps.append("a higher cutoff")
    if results.feature_groups.empty:
        return [*steps, "features of the instances"]
    if results.diagnostics.empty:
        return [*steps, "more instances"]
    for amount, words in (("instances", "more instances"), ("runs", "more runs of each instance")):
        if _still_falls(results.study("everything", f"fewer_{amount}"), f"training_{amount}"):
            steps.append(words)
    return steps or ["better features, since more instances or runs would hardly help"]


def _still_falls(rows: pd.DataFrame, column: str) -> bool:
    """At any number of cores."""
    errors = rows.pivot_table("rmse", column, "cores")
    return len(errors) < 2 or bool((errors.iloc[-1] < (1 - TELLING_GAIN) * errors.iloc[-2]).any())
