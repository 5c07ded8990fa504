"""Runs as the statistics see them, and the workflow's own runs.csv."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from runcast.rtd.samples import Samples
from runcast.tables import read_table

STEP_UNITS = ("steps", "flips", "iterations", "conflicts", "evaluations")


class Runs(NamedTuple):
    table: pd.DataFrame  # instance, status, time, short
    unit: str

    def samples(self) -> tuple[pd.Index, Samples]:
        """The instances in order of appearance, and their runs; all unsolved ones censored."""
        owner, names = pd.factorize(self.table.instance)
        times = self.table.time.fillna(0)  # a crash that reported nothing tells nothing
        solved, failed = self.table.status == "solved", self.table.status.isin(["error", "memout"])
        samples = Samples.of(times, solved, owner, failed, self.table.short)
        return pd.Index(names, name="instance"), samples

    def pace(self) -> pd.Series:
        """By instance: seconds in one of its unit; NaN if its runs do not tell."""
        names = self.table.instance.unique()
        if column_for(self.unit) == "seconds":
            return pd.Series(1.0, names)
        timed = self.table[(self.table.time > 0) & self.table.seconds.notna()]
        totals = timed.groupby("instance")[["seconds", "time"]].sum()
        pace = (totals.seconds / totals.time).where(totals.seconds > 0).reindex(names).astype(float)
        return pace.fillna(pace.dropna().median()) if pace.notna().any() else pace

    def in_seconds(self) -> "Runs | None":
        if column_for(self.unit) == "seconds":
            return self
        is_timed = (
            self.table.seconds.notna() | self.table.time.isna() | (self.table.time == 0)
        ).all()
        return Runs(self.table.assign(time=self.table.seconds), "seconds") if is_timed else None


def column_for(unit: str) -> str:
    """The column of runs.csv that holds times in this unit."""
    return "steps" if unit in STEP_UNITS else "seconds"


def read_own_runs(path: Path, *more: str) -> Runs:
    """With `steps` and `seconds` too, and any more columns asked for."""
    table = read_table(path, ["instance", "status", "steps", "seconds", "unit", "short", *more])
    unit = table.pop("unit").iloc[0]
    return Runs(table.assign(time=table[column_for(unit)]), unit)
