"""Runs from a table, whether runcast wrote it or someone else did."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from runcast.errors import RuncastError
from runcast.instances.naming import without_suffixes
from runcast.rtd.samples import Samples
from runcast.tables import read_table
from runcast.user_tables import UserTable, read_user_table, simplify_name

INSTANCE_COLUMNS = ("instance", "instance_id", "instance_name")
TIME_COLUMNS = ("runtime", "time", "steps", "seconds")
STATUS_COLUMNS = ("status", "runstatus", "solved")
_WORDS_BY_STATUS = {
    "solved": "solved ok success sat unsat satisfiable unsatisfiable true t yes y 1 1.0 wahr vrai",
    "cutoff": "cutoff timeout time_out censored unsolved false f no n 0 0.0 falsch faux",
    "memout": "memout",
    "error": "error crash crashed",
}
_STATUS_BY_WORD = {w: status for status, words in _WORDS_BY_STATUS.items() for w in words.split()}


class Runs(NamedTuple):
    table: pd.DataFrame  # instance, status, time
    unit: str

    def samples(self) -> tuple[pd.Index, Samples]:
        """The instances in order of appearance, and their runs; all unsolved ones censored."""
        owner, names = pd.factorize(self.table.instance)
        times = self.table.time.fillna(0)  # a crash that reported nothing tells nothing
        solved, failed = self.table.status == "solved", self.table.status.isin(["error", "memout"])
        return pd.Index(names, name="instance"), Samples.of(times, solved, owner, failed)


def read_samples(path: Path, measure: str) -> tuple[pd.Index, Samples]:
    """From a runs.csv of the workflow's own, which needs no checking."""
    runs = read_table(path, ["instance", "status", measure])
    return Runs(runs.rename(columns={measure: "time"}), measure).samples()


def read_runs(source: Path | pd.DataFrame, measure: str | None = None) -> Runs:
    """`measure` names the column of times, where the table has several."""
    if isinstance(source, pd.DataFrame):
        table = UserTable.from_frame(source)
    else:
        table = read_user_table(source, INSTANCE_COLUMNS)
    names = table.texts(table.require(*INSTANCE_COLUMNS))
    if names.empty:
        raise RuncastError(f"{table.source}: no runs")
    if (names == "").any():
        raise table.error((names == "").idxmax(), "the instance's name is missing")
    names = names.map({name: without_suffixes(name) for name in names.unique()})
    status = _statuses(table)
    column, unit = _time_column(table, measure)
    times = table.numbers(column)
    unusable = ~(np.isfinite(times) & (times >= 0))
    unusable &= times.notna() | status.isin(["solved", "cutoff"])
    if unusable.any():
        line = unusable.idxmax()
        remedy = "" if status[line] == "solved" else "; give the time at which the run was stopped"
        found = "missing" if np.isnan(times[line]) else f"{times[line]:g}"
        raise table.error(line, f"{column} must be a time of 0 or more, but is {found}{remedy}")
    return Runs(pd.DataFrame({"instance": names, "status": status, "time": times}), unit)


def _statuses(table: UserTable) -> pd.Series:
    column = table.require(*STATUS_COLUMNS)
    words = table.texts(column)
    status = words.map({word: _STATUS_BY_WORD.get(simplify_name(word)) for word in words.unique()})
    if status.isna().any():
        line = status.isna().idxmax()
        known = "true or false, or one of solved, cutoff, memout and error"
        raise table.error(line, f"{column} is {words[line]!r}; write {known}")
    return status


def _time_column(table: UserTable, measure: str | None) -> tuple[str, str]:
    units = set(table.texts(column)) if (column := table.find("unit")) else set()
    if len(units) > 1:
        raise RuncastError(f"{table.source}: its runs are in different units: {sorted(units)}")
    stated = [simplify_name(unit) for unit in units if unit]
    if measure is not None:
        return table.require(simplify_name(measure)), simplify_name(measure)
    filled = [n for n in TIME_COLUMNS if (c := table.find(n)) and table.cells[c].notna().any()]
    name = next((n for n in [*stated, *filled] if table.find(n)), None)
    column = table.require(*([name] if name else TIME_COLUMNS))
    return column, stated[0] if stated else simplify_name(column)
