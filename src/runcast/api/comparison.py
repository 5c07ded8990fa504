"""Solvers side by side."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from runcast.api.sources import Sources, check_one_unit, name_sources, runs_by_solver
from runcast.planning.comparison import Comparison
from runcast.runs.importing import Reading
from runcast.runs.tables import Runs
from runcast.settings import core_counts, validated
lazy from runcast.report.notebook import plot_shares


def compare(
    source: Sources,
    cores: int | Iterable[int] = (1, 8, 64),
    *,
    cutoff: float | None = None,
    columns: Mapping[str, str] | None = None,
) -> Compared:
    """Set solvers side by side, from tables of their runs or from one that names the `algorithm`.

    They are compared in seconds if all have them, unless `columns` names the "time".
    """
    reading = validated(Reading, cutoff=cutoff, columns=dict(columns or {}))
    return compare_runs(
        runs_by_solver(name_sources(source), reading), core_counts(cores), not reading.columns.time
    )


@dataclass(frozen=True, eq=False, repr=False)
class Compared:
    ranking: pd.DataFrame  # by solver and cores
    shares: pd.DataFrame  # of runs solved, by solver and time
    crossings: pd.DataFrame

    def __repr__(self) -> str:
        return (
            f"{self.ranking}\n\n{self.crossings if len(self.crossings) else 'No clear crossing.'}"
        )

    def plot(self, ax: Any = None) -> Any:
        """Draw each solver's share of runs solved over time."""
        return plot_shares(self.shares, ax)


def compare_runs(solvers: Mapping[str, Runs], cores: list[int], in_seconds: bool) -> Compared:
    timed = {
        name: own for name, runs in solvers.items() if in_seconds and (own := runs.in_seconds())
    }
    solvers = timed if len(timed) == len(solvers) else solvers
    check_one_unit(units := [runs.unit for runs in solvers.values()])
    comparison = Comparison({name: runs.samples() for name, runs in solvers.items()})
    tables = comparison.ranking(cores), *comparison.shares_and_crossings()
    return Compared(*(table.assign(unit=units[0]) for table in tables))
