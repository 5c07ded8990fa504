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


def column_for(unit: str) -> str:
    """The column of runs.csv that holds times in this unit."""
    return "steps" if unit in STEP_UNITS else "seconds"


def read_own_runs(path: Path, *more: str) -> Runs:
    """With `steps` and `seconds` too, and any more columns asked for."""
    table = read_table(path, ["instance", "status", "steps", "seconds", "unit", "short", *more])
    unit = table.pop("unit").iloc[0]
    return Runs(table.assign(time=table[column_for(unit)]), unit)
