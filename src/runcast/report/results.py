"""One scenario's result tables, and the summaries of them that the page shows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from runcast.rtd.fitting import FEWEST_TO_JUDGE
from runcast.rtd.samples import Samples
from runcast.runs.outcome import STATUSES
from runcast.runs.tables import column_for, read_own_runs
from runcast.tables import read_table

TABLES = (
    *("failures", "features", "feature_groups", "fits", "predictions", "forecasts", "metrics"),
    *("diagnostics", "extrapolation", "cores", "restarts"),
)


@dataclass(frozen=True, eq=False)
class Results:
    about: dict[str, Any]
    runs: pd.DataFrame
    unit: str
    names: pd.Index
    samples: Samples
    failures: pd.DataFrame
    features: pd.DataFrame
    feature_groups: pd.DataFrame
    fits: pd.DataFrame
    predictions: pd.DataFrame
    forecasts: pd.DataFrame
    metrics: pd.DataFrame
    diagnostics: pd.DataFrame
    extrapolation: pd.DataFrame
    cores: pd.DataFrame
    restarts: pd.DataFrame
    targets: pd.DataFrame | None
    races: pd.DataFrame | None

    @classmethod
    def read(cls, folder: Path, about: dict[str, Any]) -> Self:
        runs = read_own_runs(folder / "runs.csv", "cpu_model")
        tables = {name: read_table(folder / f"{name}.csv") for name in TABLES}
        targets = None if about["gap"] is None else read_table(folder / "targets.csv")
        races = read_table(folder / "races.csv") if about["races"] else None
        return cls(
            about, runs.table, runs.unit, *runs.samples(), **tables, targets=targets, races=races
        )

    @property
    def models(self) -> list[str]:
        return list(self.metrics.model.unique())

    @property
    def main_models(self) -> list[str]:
        """Those that the figures show."""
        return [name for name in ("paper", "default") if name in self.models] or self.models[:2]

    @property
    def family(self) -> str:
        return str(self.fits.family[self.fits.chosen].iloc[0])

    @property
    def status_counts(self) -> dict[str, int]:
        return self.runs.status.value_counts().reindex(STATUSES, fill_value=0).to_dict()

    @property
    def solved_share(self) -> float:
        """Of the full runs."""
        return float((self.runs.status[~self.runs.short] == "solved").mean())

    @property
    def never_solved(self) -> int:
        return int(np.sum(self.samples.solved_runs == 0))

    @property
    def doubtful_targets(self) -> list[str]:
        """Instances whose best known quality only one run has reached."""
        assert self.targets is not None
        once = self.names[(self.samples.solved_runs == 1) & (self.samples.runs > 1)]
        return list(once.intersection(self.targets.instance[self.targets.basis != "published"]))

    @property
    def featureless(self) -> list[str]:
        values = self.features.set_index("instance")
        return list(values.index[values.isna().all(axis=1)]) if len(values.columns) else []

    @property
    def seed_seems_ignored(self) -> bool:
        """Without steps, the only sign is that long runs of an instance all take the same time."""
        solved = self.runs[(self.runs.status == "solved") & self.runs.steps.isna()]
        seconds = solved.groupby("instance").seconds.agg(["count", "mean", "std"])
        telling = seconds[(seconds["count"] >= 4) & (seconds["mean"] > 0.1)]
        return bool(len(telling)) and bool((telling["std"] < 0.05 * telling["mean"]).all())

    def scores(self, model: str) -> pd.DataFrame:
        return self.metrics[self.metrics.model == model].set_index("cores")

    def family_summary(self) -> pd.DataFrame:
        """Over the instances that the family was chosen on."""
        fits = self.fits[self.fits.solved >= FEWEST_TO_JUDGE]
        behind = fits.groupby("instance").tail_score.transform("max") - fits.tail_score
        return (
            fits.assign(behind=behind, wins=behind == 0)
            .groupby("family", sort=False)
            .agg(wins=("wins", "sum"), behind=("behind", "mean"), ks=("ks_distance", "median"))
            .sort_values("behind")
        )

    def scaling_summary(self) -> pd.DataFrame:
        """Medians over the instances."""
        return (
            self.cores.groupby("cores")[["expected", "speedup", "efficiency"]]
            .median()
            .reset_index()
        )

    def race_summary(self) -> pd.DataFrame:
        """By cores. A race that was cut off counts with its time, as in the forecast."""
        assert self.races is not None
        races = self.races.assign(time=self.races[column_for(self.unit)].astype(float))
        means = races.groupby(["cores", "instance"]).time.mean().rename("raced").reset_index()
        paired = means.merge(
            self.predictions.query("model == 'default'").astype({"cores": int}), "left"
        )
        ratios = np.log(paired.raced.clip(lower=1e-9) / paired.predicted.astype(float))
        replayed = races.dropna(subset="alone_wall_seconds").groupby("cores")
        by_cores = races.assign(solved=races.status == "solved").groupby("cores")
        return (
            by_cores.agg(races=("race", "size"), solved=("solved", "mean"))
            .assign(
                over_forecast=np.exp(ratios.groupby(paired.cores).mean()),
                slowdown=replayed.wall_seconds.sum() / replayed.alone_wall_seconds.sum(),
            )
            .reset_index()
        )

    def sizes(self) -> pd.Series | None:
        features = self.features.set_index("instance")
        name = self.about["size"] if self.about["size"] in features else next(iter(features), None)
        return None if name is None else features[name].astype(float)

    def study(self, *names: str) -> pd.DataFrame:
        return self.diagnostics[self.diagnostics.study.isin(names)]

    def error_in(self, study: str) -> pd.Series:
        """At the fewest cores, by group."""
        rows = self.study(study)
        return rows[rows.cores == rows.cores.min()].set_index("group").rmse_corrected

    def feature_summary(self) -> pd.DataFrame:
        groups = self.feature_groups.groupby("group", sort=False).group_seconds
        costs = groups.agg(features="size", seconds="first")
        share = costs.seconds / self.runs.seconds[~self.runs.short].astype(float).mean()
        return costs.assign(
            share=share, alone=self.error_in("only"), without=self.error_in("without")
        )
