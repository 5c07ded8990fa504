"""A study's published scores beside those of the scenarios that repeat it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from runcast.errors import RuncastError
from runcast.report.numbers import number
from runcast.runs.tables import Runs, read_own_runs
from runcast.tables import read_table
from runcast.user_tables import read_user_table

MODELS = ("paper", "default")
# The first repeats the protocol of Arbelaez et al., whose labels are the means of ten races.
READINGS = {"": "_10_races", ", corrected": "_corrected"}


def read_published(path: Path, scenarios: Iterable[str]) -> pd.DataFrame:
    """The rows of those scenarios: `cores`, `rmse`, `cc`, and the `family` and `source` or ""."""
    table, known = read_user_table(path, ["scenario"]), {name.lower(): name for name in scenarios}
    rows = pd.DataFrame({x: table.numbers(table.require(x)) for x in ("cores", "rmse", "cc")})
    rows["scenario"] = table.texts(table.require("scenario")).str.lower().map(known)
    for name in ("family", "source"):
        rows[name] = table.texts(column) if (column := table.find(name)) else ""
    if (rows := rows.dropna(subset="scenario")).empty:
        raise RuncastError(f"{path} has no row for any scenario, such as {min(known.values())!r}")
    is_sound = (rows.cores >= 1) & (rows.cores % 1 == 0) & ~rows.duplicated(["scenario", "cores"])
    if not is_sound.all():
        raise table.error(is_sound.idxmin(), "cores must be a whole number, once for a scenario")
    return rows


def as_markdown(published: pd.DataFrame, results: Path) -> str:
    sections = (
        _section(rows, results / name) for name, rows in published.groupby("scenario", sort=False)
    )
    return "\n".join(line for section in sections for line in section)


def _section(published: pd.DataFrame, folder: Path) -> Iterator[str]:
    runs, first = read_own_runs(folder / "runs.csv"), published.iloc[0]
    metrics, forecasts, fits = (
        read_table(folder / f"{x}.csv") for x in ("metrics", "forecasts", "fits")
    )
    winners = forecasts[forecasts.model == "paper"].groupby("fold").family.first().value_counts()
    families = [
        *([f"{_plain(first.family)} as published"] if first.family else []),
        *(
            f"{family} for `paper` in {count} of {winners.sum()} folds"
            for family, count in winners.items()
        ),
        f"{fits.family[fits.chosen].iloc[0]} by the tail score",
    ]
    yield f"### `{folder.name}`" + (f" ({_plain(first.source)})" if first.source else "") + "\n"
    yield f"{_scale(runs)}\nThe winning family: {'; '.join(families).replace('_', ' ')}.\n"

    # With fewer runs than cores an instance has no label, and the rest would be no fair sample.
    labelled = metrics[metrics.instances == runs.table.instance.nunique()]
    scores = {name: own.set_index("cores") for name, own in labelled.groupby("model")}
    cores = published.cores.astype(int).to_numpy()
    columns = {"Cores": list(map(str, cores)), "Published": _pairs(published.rmse, published.cc)}
    for title, suffix in READINGS.items():
        for name in filter(scores.__contains__, MODELS):
            own = scores[name].reindex(cores)
            columns[f"`{name}`{title}"] = _pairs(own[f"rmse{suffix}"], own[f"cc{suffix}"])
    if "default" in scores:
        own = scores["default"].reindex(cores)
        columns["Coverage"] = [number(share, ".0%") for share in own.coverage]
        columns["Restricted"] = [number(count, ".0f") for count in own.restricted]
    rows = (columns, ["---"] * len(columns), *zip(*columns.values(), strict=True))
    yield "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _scale(runs: Runs) -> str:
    table, kinds = runs.table, []
    instances = table.instance.nunique()
    for is_short, own in table.groupby("short"):
        stopped = own.time[own.status == "cutoff"]
        text = f"{len(own) / instances:,.0f} {'short' if is_short else 'full'} runs"
        if len(stopped):
            limit = f"{stopped.max():,.10g} {_plain(runs.unit)}"
            text += f" ({len(stopped) / len(own):.0%} cut off, by {limit})"
        kinds.append(text)
    timed = runs.in_seconds()
    hours = f", in {timed.table.time.sum() / 3600:.2g} CPU hours" if timed else ""
    return f"{instances:,} instances, each with {' and '.join(kinds)}{hours}."


def _pairs(errors: pd.Series, correlations: pd.Series) -> list[str]:
    pairs = zip(errors, correlations, strict=True)
    return ["–" if pd.isna(rmse) else f"{rmse:.2f}, {number(cc)}" for rmse, cc in pairs]


def _plain(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&!#~$])", r"\\\1", " ".join(text.split()))
