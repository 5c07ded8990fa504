"""Plots on axes that the caller owns, for a notebook and for the report alike."""

import itertools
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
lazy import matplotlib.pyplot

from runcast.anytime.traces import Traces
from runcast.report.drawing import PALETTE, plain, shades, shortened, walks


def _axes(ax: Any, **settings: Any) -> Any:
    if ax is None:
        ax = matplotlib.pyplot.subplots(layout="constrained")[1]
    ax.set(xscale="log", **{key: plain(text) for key, text in settings.items()})
    return ax


def _styles() -> Iterator[dict[str, str]]:
    return itertools.cycle(
        {"linestyle": line, "color": colour} for line in ("-", "--", ":") for colour in PALETTE
    )


def plot_runtimes(runtimes: Sequence[Any], ax: Any = None) -> Any:
    """Of one instance, on several numbers of cores."""
    first = runtimes[0]
    ax = _axes(ax, title=first.instance, xlabel=first.unit, ylabel="chance of being solved")
    ends = np.array([runtime.ppf([0.002, 0.998]) for runtime in runtimes]).clip(
        *first.times[[0, -1]]
    )
    times = np.geomspace(ends.min(), ends.max(), 300)
    for runtime, colour in zip(runtimes, shades(len(runtimes)), strict=True):
        ax.plot(times, runtime.cdf(times), color=colour, label=walks(runtime.cores))
    ax.legend()
    return ax


def plot_shares(shares: pd.DataFrame, ax: Any = None) -> Any:
    ax, lines = _axes(ax, xlabel=shares.unit.iloc[0], ylabel="share of runs solved"), []
    for (_, own), style in zip(shares.groupby("solver", sort=False), _styles(), strict=False):
        lines += ax.plot(own.time, own.solved, **style)
        ax.fill_between(
            own.time, own.lower, own.upper, color=style["color"], alpha=0.15, linewidth=0
        )
    ax.legend(lines, [shortened(name, 34) for name in shares.solver.unique()], loc="upper left")
    return ax


def plot_curves(traces: Traces, ax: Any = None) -> Any:
    """Of one instance: each algorithm's median run, and the band that holds 80% of its runs."""
    ax = _axes(ax, title=traces.runs.instance[0], xlabel=traces.unit, ylabel="best quality so far")
    times, lines = np.geomspace(traces.beginning, 1.5 * traces.grid()[-1], 150), []
    qualities = traces.qualities(traces.at(times), traces.runs.reference[0])
    groups = traces.runs.groupby("algorithm", sort=False).indices
    for rows, style in zip(groups.values(), _styles(), strict=False):
        with warnings.catch_warnings(
            action="ignore", category=RuntimeWarning
        ):  # beyond the last run
            low, median, high = np.nanquantile(qualities[rows], [0.1, 0.5, 0.9], axis=0)
        lines += ax.plot(times, median, **style)
        ax.fill_between(times, low, high, color=style["color"], alpha=0.15, linewidth=0)
    ax.legend(lines, [shortened(name, 34) for name in groups])
    return ax
