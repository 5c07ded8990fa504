"""Runs as the statistics see them, and the workflow's own runs.csv."""

import math
import re
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from runcast.rtd.samples import Samples
from runcast.tables import read_table

STEP_UNITS = ("steps", "flips", "iterations", "conflicts", "evaluations")
PLAIN_UNITS = ("time", "runtime", "t")  # which name none

SECONDS_BY_WORDS = {
    "ms msec millis milliseconds timems": 1e-3,
    "us microseconds": 1e-6,
    "ns nanoseconds": 1e-9,
    "min mins minutes": 60.0,
    "h hours": 3600.0,
    "s sec secs seconds runtime time cputime walltime cpu wall elapsed duration par t": 1.0,
}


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
            return pd.Series(seconds_in(self.unit), names)
        timed = self.table[(self.table.time > 0) & self.table.seconds.notna()]
        totals = timed.groupby("instance")[["seconds", "time"]].sum()
        pace = (totals.seconds / totals.time).where(totals.seconds > 0).reindex(names).astype(float)
        return pace.fillna(pace.dropna().median()) if pace.notna().any() else pace

    def in_seconds(self) -> Runs | None:
        if column_for(self.unit) == "seconds":
            size = seconds_in(self.unit)
            return (
                None
                if math.isnan(size)
                else Runs(self.table.assign(time=self.table.time * size), "seconds")
            )
        is_timed = (
            self.table.seconds.notna() | self.table.time.isna() | (self.table.time == 0)
        ).all()
        return Runs(self.table.assign(time=self.table.seconds), "seconds") if is_timed else None


def column_for(unit: str) -> str:
    """The column of runs.csv that holds times in this unit."""
    return "steps" if unit in STEP_UNITS else "seconds"


def seconds_in(unit: str) -> float:
    """NaN for a unit that is no time, such as flips or nodes."""
    words = re.findall("[a-z]+", unit.lower())
    return next(
        (size for known, size in SECONDS_BY_WORDS.items() if set(words) & set(known.split())),
        math.nan,
    )


def are_alike(units: set[str]) -> bool:
    """Whether all name one unit. "steps" stands for any count."""
    if all(column_for(unit) == "steps" for unit in units):
        return len(units - {"steps"}) <= 1
    return len({unit if math.isnan(seconds_in(unit)) else seconds_in(unit) for unit in units}) == 1


def read_own_runs(path: Path, *more: str) -> Runs:
    """With `steps` and `seconds` too, and any more columns asked for."""
    table = read_table(path, ["instance", "status", "steps", "seconds", "unit", "short", *more])
    unit = table.pop("unit").iloc[0]
    return Runs(table.assign(time=table[column_for(unit)]), unit)
