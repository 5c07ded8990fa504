"""A scenario's figures of runtimes."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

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
from runcast.report.results import Results
from runcast.rtd.distribution import Distribution
from runcast.rtd.empirical import multiwalk_labels, survival_after

MODEL_COLOURS = (PAPER, DEFAULT)
MOST_CORE_COUNTS = 6


def runtime_figures(results: Results) -> Panels:
    return {
        "distributions": _distributions(results),
        "means": [_means(results, model) for model in results.main_models],
        "speedup": [_speedup(results)],
        "learning": [_learning(results, "instances"), _learning(results, "runs")],
    }


def _colours(results: Results) -> dict[str, str]:
    return dict(zip(reversed(results.main_models), reversed(MODEL_COLOURS), strict=False))


def _distributions(results: Results) -> list[Figure]:
    """Instances are picked by how hard they are, not by how well they were forecast."""
    if results.forecasts.empty:
        return []
    samples, runs = results.samples, list(results.samples)
    order = np.argsort(samples.total(samples.times) / np.maximum(samples.solved_runs, 0.5))
    picks = {
        order[round(q * (len(order) - 1))]: word
        for q, word in ((0.1, "Easy"), (0.9, "Hard"), (0.5, "Median"))
    }
    panels: list[Figure] = []
    for instance in sorted(picks, key=list(order).index):
        name, (times, solved) = results.names[instance], runs[instance]
        title = f"{picks[instance]}: {shortened(name)}"
        figure, axes = panel(3.4, 2.9, title, xlabel=results.unit, ylabel="chance of being solved")
        grid = np.geomspace(times[0] / 3, times[-1] * 3, 200)
        reached = np.r_[0, 1 - survival_after(solved)]
        axes.step(np.r_[grid[0], times], reached, where="post", color=MEASURED, label="actual")
        for model, colour in _colours(results).items():
            row = results.forecasts.query("model == @model and instance == @name")
            forecast = Distribution.from_descriptions(row.family.iloc[0], row.parameters)
            axes.plot(grid, forecast.cdf(grid), color=colour, label=model)
        axes.set_ylim(0, 1.02)
        if not panels:
            axes.legend(loc="upper left")
        panels.append(figure)
    return panels


def _means(results: Results, model: str) -> Figure | None:
    labelled = results.predictions.dropna(subset="actual")
    labelled = labelled[labelled.model.isin(results.main_models)]
    if labelled.empty:
        return None
    values = labelled[["predicted", "actual"]].to_numpy()
    values = values.clip(values[:, 1].min() / 1e4, values[:, 1].max() * 1e4)
    limits = values.min() / 1.5, values.max() * 1.5
    labels = {
        "xlabel": f"predicted mean ({results.unit})",
        "ylabel": f"actual mean ({results.unit})",
    }
    figure, axes = panel(4.6, 4.3, model, yscale="log", xlim=limits, ylim=limits, **labels)
    axes.plot(limits, limits, color=GUIDE, linewidth=1, zorder=0)
    counts = np.sort(labelled.cores.unique())
    counts = counts[
        np.unique(np.linspace(0, len(counts) - 1, MOST_CORE_COUNTS).round().astype(int))
    ]
    palette = shades(len(counts))
    for cores, colour in zip(counts, palette, strict=True):
        points = labelled[(labelled.model == model) & (labelled.cores == cores)]
        style = {"s": 14, "color": colour, "alpha": 0.75, "linewidths": 0, "rasterized": True}
        whole, restricted = points[~points.restricted], points[points.restricted]
        axes.scatter(whole.predicted, whole.actual, label=f"{cores:,}", **style)
        axes.scatter(restricted.predicted, restricted.actual, marker="^", **style | {"s": 24})
    axes.legend(title="cores", loc="best", handletextpad=0.1, frameon=True)
    return figure


def _speedup(results: Results) -> Figure | None:
    """Over the instances whose sequential mean is known, and not only bounded."""
    samples = results.samples
    sequential = multiwalk_labels(samples, 1)
    fits = results.fits[results.fits.chosen].set_index("instance").loc[results.names]
    known = np.isinf(sequential.horizon) & fits.parameters.notna().to_numpy()
    if not known.any():
        return None
    most = max(1024, results.predictions.cores.max() if len(results.predictions) else 0)
    cores = np.unique(np.geomspace(1, most, 11).round().astype(int))
    figure, axes = panel(4.9, 3.6, "", yscale="log", xlabel="cores", ylabel="speed-up")
    axes.plot(cores, cores, color=GUIDE, linewidth=1, label="linear")

    labelled = cores[cores <= max(1, samples.runs.min() // 3)]
    actual = [(sequential.mean / multiwalk_labels(samples, n).mean)[known] for n in labelled]
    low, median, high = np.quantile(actual, [0.25, 0.5, 0.75], axis=1)
    spread = (median - low, high - median)
    axes.errorbar(
        labelled, median, spread, fmt="o", color=MEASURED, markersize=4, label="actual", zorder=3
    )
    fitted = _median_speedups(fits[known].assign(fold=0), cores)
    axes.plot(cores, fitted, "--", color=MEASURED, linewidth=1, label="fitted to the runs")
    for model, colour in _colours(results).items():
        own = results.forecasts[results.forecasts.model == model].set_index("instance")
        axes.plot(
            cores, _median_speedups(own.loc[results.names[known]], cores), color=colour, label=model
        )
    axes.legend(loc="upper left")
    return figure


def _learning(results: Results, amount: str) -> Figure | None:
    rows, column = results.study("everything", f"fewer_{amount}"), f"training_{amount}"
    if rows[column].nunique() < 2:
        return None
    label = "instances trained on" if amount == "instances" else "runs of each instance trained on"
    figure, axes = panel(4.6, 3.1, "", xlabel=label, ylabel="RMSE, less label noise")
    by_cores = rows.sort_values(column).groupby("cores")
    for (cores, own), colour in zip(by_cores, shades(3)[:2], strict=False):
        axes.plot(
            own[column], own.rmse_corrected, "o-", color=colour, markersize=4, label=walks(cores)
        )
        band = own.rmse_corrected_lower, own.rmse_corrected_upper
        axes.fill_between(own[column], *band, color=colour, alpha=0.12, linewidth=0)
    ticks = rows[column].unique()
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_ylim(0)
    axes.legend(loc="lower left")
    return figure


def _median_speedups(rows: pd.DataFrame, cores: np.ndarray) -> np.ndarray:
    means = np.hstack(
        [
            [distribution.mean(n) for n in cores]
            for (family, _), group in rows.groupby(["family", "fold"])
            for distribution in [Distribution.from_descriptions(family, group.parameters)]
        ]
    )
    return np.median(means[0] / means, axis=1)
