"""A scenario's figures of quality over time."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from runcast.anytime import shapes
from runcast.anytime.fitting import PARAMETERS
from runcast.anytime.multiwalk import best_by_instance
from runcast.anytime.traces import Traces
from runcast.report.curve_results import CurveResults
from runcast.report.drawing import (
    DEFAULT,
    GUIDE,
    MEASURED,
    PAPER,
    Panels,
    panel,
    shades,
    shortened,
    walks,
)
from runcast.report.notebook import plot_curves

MOST_POINTS = 1500


def curve_figures(results: CurveResults, sizes: pd.Series | None) -> Panels:
    return {
        "curves": _examples(results),
        "views": [_fixed_budget(results), *_fixed_target(results)],
        "parameters": [] if sizes is None else [_parameters(results, sizes)],
        "progress": _progress(results),
    }


def _gap_name(traces: Traces) -> str:
    if traces.sign > 0 and (traces.runs.reference == 0).all():
        return "quality"
    return f"gap to the {'optimum' if traces.is_bounded else 'best known'}"


def _as_gaps(axes: Any, which: str, results: CurveResults) -> None:
    """Logarithmic, but for a stretch that holds 0."""
    least = 10 ** np.ceil(np.log10(results.levels()[1]))
    getattr(axes, f"set_{which}scale")("symlog", linthresh=least, linscale=0.4)
    getattr(axes, f"{which}axis").set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def _examples(results: CurveResults) -> list[Figure]:
    """Instances are picked by their mean gap, and not by how well they were forecast."""
    traces, panels = results.traces, list[Figure]()
    order = best_by_instance(traces, traces.grid(), 1).mean(axis=1).sort_values().index
    for name in dict.fromkeys(order[round(q * (len(order) - 1))] for q in (0.1, 0.5, 0.9)):
        own, (figure, axes) = traces.take(traces.runs.instance == name), panel(3.4, 3.1)
        runs = plot_curves(own, axes).get_lines()[0]
        runs.set(color=MEASURED, label="median run")
        axes.collections[0].set_color(MEASURED)
        times, limits = runs.get_xdata(), axes.get_ylim()
        fitted = results.curves.query("instance == @name and model == 'LGMP'")[PARAMETERS]
        axes.plot(
            times,
            shapes.evaluate("LGMP", fitted.to_numpy()[0], times),
            color=PAPER,
            label="logistic fit",
        )
        rows = results.quality.query(
            "instance == @name and cores == cores.min() and time <= @times[-1]"
        )
        if len(rows):
            axes.plot(
                rows.time,
                rows.predicted,
                color=DEFAULT,
                label=f"forecast, {walks(rows.cores.min())}",
            )
            axes.fill_between(
                rows.time, rows.lower, rows.upper, color=DEFAULT, alpha=0.2, linewidth=0
            )
        axes.set(title=shortened(name), ylim=limits)
        axes.legend().set_visible(not panels)
        panels.append(figure)
    return panels


def _fixed_budget(results: CurveResults) -> Figure:
    traces, times = results.traces, results.traces.grid()
    figure, axes = panel(
        3.4, 3.1, "Fixed budget", xlabel=traces.unit, ylabel=f"mean {_gap_name(traces)}"
    )
    runs = traces.runs.groupby("instance").size().min()
    counts = [n for n in (1, 4, 16, 64) if n <= runs]
    for n, colour in zip(counts, shades(len(counts)), strict=True):
        axes.plot(times, best_by_instance(traces, times, n).mean(), color=colour, label=walks(n))
    _as_gaps(axes, "y", results)
    axes.set_ylim(0)
    axes.legend()
    return figure


def _fixed_target(results: CurveResults) -> list[Figure]:
    traces, levels, owner = (
        results.traces,
        results.levels(),
        results.traces.runs.instance.factorize()[0],
    )
    hits = [traces.hitting_times(level) for level in levels]
    labels = {
        "xlabel": f"target {_gap_name(traces)}",
        "ylabel": f"expected running time ({traces.unit})",
    }
    expected, axes = panel(3.4, 3.1, "Fixed target", xscale="linear", yscale="log", **labels)
    with np.errstate(divide="ignore"):
        each = np.array(
            [np.bincount(owner, times) / np.bincount(owner, reached) for times, reached in hits]
        )
    low, median, high = np.quantile(each, [0.25, 0.5, 0.75], axis=1, method="nearest")
    axes.plot(levels, median, "o-", color=MEASURED, markersize=3)
    axes.fill_between(levels, low, high, color=MEASURED, alpha=0.15, linewidth=0)
    _as_gaps(axes, "x", results)
    axes.set_xlim(1.2 * levels[-1], -0.1 * levels[1])

    grid = np.geomspace(traces.beginning, max(traces.horizon, 2 * traces.beginning), 150)
    shares = [
        np.searchsorted(np.sort(times[reached]), grid, "right") / len(times)
        for times, reached in hits
    ]
    ecdf, axes = panel(
        3.4, 3.1, "ECDF", xlabel=traces.unit, ylabel="share of runs that reached it", ylim=(0, 1.02)
    )
    picks = np.unique(np.linspace(0, len(levels) - 1, 6)[:3].round().astype(int))
    for pick, colour in zip(picks, shades(len(picks)), strict=True):
        axes.plot(grid, shares[pick], color=colour, label=f"{levels[pick]:.3g}")
    axes.plot(grid, np.mean(shares, axis=0), "--", color=MEASURED, label="all")
    axes.legend(title="target", loc="upper left")
    return [expected, ecdf]


def _parameters(results: CurveResults, sizes: pd.Series) -> Figure | None:
    fits = results.curves[results.curves.model == "LGMP"].set_index("instance")
    if sizes.nunique() < 2:
        return None
    figure = Figure((5.2, 4.0), layout="constrained")
    for axes, name in zip(figure.subplots(2, 2, sharex=True).flat, PARAMETERS, strict=True):
        axes.scatter(sizes[fits.index], fits[name], s=12, color=DEFAULT, alpha=0.6, linewidths=0)
        low, high = fits[name].quantile([0.1, 0.9])
        axes.set_title(name, loc="left")
        if high > low:  # a fit that hardly bends has huge parameters
            axes.set_ylim(
                max(fits[name].min(), 2 * low - high) - 0.1 * (high - low),
                min(fits[name].max(), 2 * high - low) + 0.1 * (high - low),
            )
    figure.supxlabel(shortened(str(sizes.name), 60), fontsize=10)
    return figure


def _progress(results: CurveResults) -> list[Figure]:
    panels: list[Figure] = []
    for (now, until), rows in list(results.progress.groupby(["now", "until"], sort=False))[:3]:
        labels = {"xlabel": "predicted further gain", "ylabel": "actual further gain"}
        figure, axes = panel(
            4.4, 3.7, f"From {now:,.10g} to {until:,.10g}", xscale="linear", **labels
        )
        for model, colour in (("paper_curve", PAPER), ("default", DEFAULT)):
            own = rows[rows.model == model]
            own = own[:: 1 + len(own) // MOST_POINTS]
            gains = (own.present - own.predicted).abs(), (own.present - own.actual).abs()
            axes.scatter(
                *gains, s=8, color=colour, alpha=0.45, linewidths=0, label=model, rasterized=True
            )
        top = 1.1 * max(gains[0].max(), gains[1].max(), results.traces.floor)
        axes.plot([0, top], [0, top], color=GUIDE, linewidth=1, zorder=0)
        axes.set(xlim=(-0.03 * top, top), ylim=(-0.03 * top, top))
        axes.legend(loc="lower right", handletextpad=0, markerscale=2).set_visible(not panels)
        panels.append(figure)
    return panels
