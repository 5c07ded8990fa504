"""One scenario's tables of curves, and the summaries of them that the page shows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from runcast.anytime.multiwalk import summarise_quality
from runcast.anytime.shapes import SUCCESS
from runcast.anytime.traces import Traces
from runcast.models.metrics import score_rows
from runcast.tables import read_table

TABLES = ("curves", "run_curves", "curve_scores", "quality", "progress", "reach")


@dataclass(frozen=True, eq=False)
class CurveResults:
    traces: Traces
    curves: pd.DataFrame
    run_curves: pd.DataFrame
    curve_scores: pd.DataFrame
    quality: pd.DataFrame
    progress: pd.DataFrame
    reach: pd.DataFrame

    @classmethod
    def read(cls, folder: Path, traces: Traces) -> Self:
        return cls(traces, *(read_table(folder / f"{name}.csv") for name in TABLES))

    def fit_summary(self) -> pd.DataFrame:
        columns: dict[str, pd.Series] = {}
        for kind, table in (("pooled", self.curves), ("per run", self.run_curves)):
            models = table.assign(succeeds=table.phi <= SUCCESS).groupby("model", sort=False)
            columns |= {
                f"{kind}: median phi": models.phi.median(),
                f"{kind}: success": models.succeeds.mean(),
            }
        return pd.DataFrame(columns).reset_index()

    def unseen_summary(self) -> pd.Series:
        return self.curve_scores.drop(columns=["instance", "unit"]).astype(float).median().dropna()

    def quality_summary(self) -> pd.DataFrame:
        return summarise_quality(self.quality, self.traces.floor)

    def progress_summary(self) -> pd.DataFrame:
        """A row for each window, with each model's median Φ."""
        windows = ["now", "until"]
        table = self.progress.pivot_table("phi", windows, "model", "median", sort=False)
        own = self.progress[self.progress.model == "default"].groupby(windows)
        return table.assign(coverage=own.coverage.mean(), runs=own.size()).reset_index()

    def reach_summary(self) -> pd.DataFrame:
        groups = self.reach.groupby(["target", "cores"], sort=False)
        rows = [
            {"target": target, "cores": n} | score_rows(own, seed=1) for (target, n), own in groups
        ]
        columns = ["target", "cores", "instances", "restricted", "rmse", "cc", "coverage"]
        return pd.DataFrame(rows, columns=columns).query("instances > 0")

    def levels(self, most: int = 24) -> np.ndarray:
        """Gaps from the usual first down to 0, closer together as they fall."""
        traces = self.traces
        first = max(float(np.median(traces.gaps[traces.starts[:-1]])), 2 * traces.floor)
        least = max(2 * traces.floor, first * 1e-5)
        levels = np.r_[0, np.geomspace(least, first, most)]
        return np.unique(levels.round() if (traces.gaps % 1 == 0).all() else levels)
