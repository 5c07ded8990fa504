"""Runs that were made elsewhere: a table, or an ASlib scenario."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from runcast import aslib
from runcast.errors import RuncastError, unknown
from runcast.instances.naming import without_suffixes
from runcast.runs.outcome import LEAST_ON_A_CLOCK, MOST_ON_A_CLOCK
from runcast.runs.tables import STEP_UNITS, Runs, column_for
from runcast.settings import Positive, Settings
from runcast.tables import map_distinct
from runcast.user_tables import INSTANCE_COLUMNS, UserTable, read_user_table, simplify_name

TIME_COLUMNS = ("runtime", "time", *STEP_UNITS, "seconds", "cpu_time", "par10")
STATUS_COLUMNS = ("status", "runstatus", "solved", "success")
SEED_COLUMNS = ("seed", "repetition", "run")
NEAR_THE_CUTOFF, FEWEST_EARLY_STOPS = 0.9, 2
ALGORITHM_COLUMNS = ("algorithm", "solver")
_WORDS_BY_STATUS = {
    "solved": "solved ok success sat unsat satisfiable unsatisfiable true t yes y 1 1.0 wahr vrai",
    "cutoff": "cutoff timeout time_out censored unsolved running false f no n 0 0.0 falsch faux",
    "memout": "memout",
    "error": "error crash crashed other not_applicable",
}
_STATUS_BY_WORD = {w: status for status, words in _WORDS_BY_STATUS.items() for w in words.split()}


class Columns(Settings):
    """A table's own names, where they are unusual."""

    instance: str | None = None
    time: str | None = None
    status: str | None = None
    algorithm: str | None = None


class Reading(Settings):
    columns: Columns = Columns()
    algorithm: str | None = None
    cutoff: Positive | None = None  # in the table's unit


def read_runs(source: Path | pd.DataFrame, reading: Reading | None = None) -> Runs:
    reading = reading or Reading()
    table, cutoff = _open(source, reading)
    return _runs_in(_of_one_algorithm(table, reading), reading.columns, cutoff)


def read_algorithms(source: Path | pd.DataFrame, reading: Reading) -> dict[str | None, Runs]:
    """The runs of each algorithm that the table names, or else all under None."""
    table, cutoff = _open(source, reading)
    column = table.find(*_named(reading.columns.algorithm, ALGORITHM_COLUMNS))
    names = [reading.algorithm] if reading.algorithm or not column else table.texts(column).unique()
    readings = {name: reading.model_copy(update={"algorithm": name}) for name in names}
    return {
        name: _runs_in(_of_one_algorithm(table, own), own.columns, cutoff)
        for name, own in readings.items()
    }


def _open(source: Path | pd.DataFrame, reading: Reading) -> tuple[UserTable, float | None]:
    """Also the cutoff, if one is stated."""
    columns, cutoff = reading.columns, reading.cutoff
    if isinstance(source, Path) and (source / "runs.csv").is_file():
        source = source / "runs.csv"
    if isinstance(source, pd.DataFrame):
        table = UserTable.from_frame(source)
    elif source.is_dir():
        table, cutoff = aslib.read_arff(source / aslib.RUNS), cutoff or aslib.stated_cutoff(source)
    else:
        table = read_user_table(source, _named(columns.instance, INSTANCE_COLUMNS))
    return table, cutoff


def _runs_in(table: UserTable, columns: Columns, cutoff: float | None) -> Runs:
    names = table.texts(table.require(*_named(columns.instance, INSTANCE_COLUMNS)))
    if names.empty:
        raise RuncastError(f"{table.source}: no runs")
    if (names == "").any():
        raise table.error((names == "").idxmax(), "the instance's name is missing")
    names = map_distinct(names, without_suffixes)

    column, unit = _time_column(table, columns.time)
    times, status = table.numbers(column), _statuses(table, columns.status)
    if cutoff is None and not (table.find("unit") and status is not None):  # as runs.csv has
        _refuse_hidden_cutoff(table, column, times, status)
    if status is not None:
        _refuse_exit_codes(table, columns.status, times, status == "solved")
    status = pd.Series("solved", times.index) if status is None else status
    other_clock = "seconds" if column_for(unit) == "steps" else "steps"
    ratios = _other_clock(table, other_clock, column) / times
    if cutoff is not None:
        unstated = table.find(*_named(columns.status, STATUS_COLUMNS)) is None
        status = status.mask(
            (status == "solved") & (times >= cutoff if unstated else times > cutoff), "cutoff"
        )
        times = times.mask(times.isna() & (status == "cutoff"), cutoff).clip(upper=cutoff)
    unusable = ~times.between(0, MOST_ON_A_CLOCK)
    unusable &= times.notna() | status.isin(["solved", "cutoff"])
    if unusable.any():
        line = unusable.idxmax()
        remedy = "" if status[line] == "solved" else "; give the time at which the run was stopped"
        found = "missing" if np.isnan(times[line]) else f"{times[line]:g}"
        wanted = f"a time of 0 or more, and at most {MOST_ON_A_CLOCK:.2g}"
        raise table.error(line, f"{column} must be {wanted}, but is {found}{remedy}")
    times = times.mask(times < LEAST_ON_A_CLOCK, 0)
    seeds = table.texts(seed) if (seed := table.find(*SEED_COLUMNS)) else ""
    runs = pd.DataFrame({"instance": names, "status": status, "time": times})
    runs[other_clock] = ratios * times
    flags = table.texts(flag).str.casefold() if (flag := table.find("short")) else ""
    return Runs(runs.assign(seed=seeds, short=flags == "true"), unit)


def as_own_table(runs: Runs) -> pd.DataFrame:
    """In the columns of runs.csv."""
    table = runs.table.rename(columns={"time": column_for(runs.unit)}).assign(unit=runs.unit)
    return table.reindex(
        columns=["instance", "seed", "status", "steps", "seconds", "unit", "cpu_model", "short"]
    )


def failures_in(runs: pd.DataFrame) -> pd.DataFrame:
    failed = runs.loc[runs.status.isin(["error", "memout"]), ["instance", "seed", "status"]]
    return failed.assign(host="", output="(made elsewhere)")


def _other_clock(table: UserTable, name: str, measure: str) -> pd.Series | float:
    """It only lets forecasts be given in both units, so a fault in it stops nothing."""
    try:
        column = table.find(*STEP_UNITS if name == "steps" else (name,))
        return np.nan if column in (None, measure) else table.numbers(str(column))
    except RuncastError as error:
        print(f"{error}. Forecasts will not be given in {name}.", file=sys.stderr)
        return np.nan


def _named(given: str | None, usual: tuple[str, ...]) -> tuple[str, ...]:
    return usual if given is None else (simplify_name(given),)


def _of_one_algorithm(table: UserTable, reading: Reading) -> UserTable:
    names = _named(reading.columns.algorithm, ALGORITHM_COLUMNS)
    if reading.algorithm is None and table.find(*names) is None:
        return table
    algorithms = table.texts(table.require(*names))
    known = sorted(algorithms.unique())
    if reading.algorithm is None:
        if len(known) > 1:
            raise RuncastError(f"{table.source}: choose an `algorithm`, of {', '.join(known)}")
        return table
    if reading.algorithm not in known:
        raise RuncastError(f"{table.source}: {unknown('algorithm', reading.algorithm, known)}")
    return UserTable(table.source, table.cells[algorithms == reading.algorithm], table.separator)


def _statuses(table: UserTable, given: str | None) -> pd.Series | None:
    column = table.require(simplify_name(given)) if given else table.find(*STATUS_COLUMNS)
    if column is None:
        _refuse_unnamed_status(table)
        return None
    words = table.texts(column)
    status = map_distinct(words, lambda word: _STATUS_BY_WORD.get(simplify_name(word)))
    if status.isna().any():
        line = status.isna().idxmax()
        known = "true or false, or one of solved, cutoff, memout and error"
        raise table.error(line, f"{column} is {words[line]!r}; write {known}")
    return status


def _refuse_unnamed_status(table: UserTable) -> None:
    """Taking every run for solved is safe only if no column could be saying otherwise."""
    understood = {*INSTANCE_COLUMNS, *TIME_COLUMNS, *SEED_COLUMNS, "short"}
    for column, cells in table.cells.items():
        words = {simplify_name(word) for word in cells.unique()[:10]}
        known = words & _STATUS_BY_WORD.keys()
        is_like_a_status = len(words) > 1 and (
            known == words or any(len(w) > 1 and w.isalpha() for w in known)
        )
        if is_like_a_status and simplify_name(column) not in understood:
            raise RuncastError(
                f"{table.source}: no column is named status or solved; if {column!r} is that, "
                "say so under `columns`, and if not, remove it"
            )


def _refuse_exit_codes(
    table: UserTable, given: str | None, times: pd.Series, solved: pd.Series
) -> None:
    """1 means solved, but an exit code of 1 means the opposite."""
    column = table.require(*_named(given, STATUS_COLUMNS))
    is_early = times < NEAR_THE_CUTOFF * times.max()
    if (
        simplify_name(column) not in ("solved", "success")
        and not is_early[solved].any()
        and is_early[~solved].sum() > max(FEWEST_EARLY_STOPS, (~solved).sum() / 2)
        and set(table.texts(column)) <= {"0", "1", "0.0", "1.0"}
    ):
        raise RuncastError(
            f"{table.source}: {column} looks like an exit code, since the runs with 0 are the "
            "quick ones; write solved and cutoff in it, or name it solved if 1 does mean that"
        )


def _refuse_hidden_cutoff(
    table: UserTable, column: str, times: pd.Series, status: pd.Series | None
) -> None:
    """Timeouts passed off as runtimes, or a penalty such as PAR10's passed off as the cutoff."""
    longest = times.max()
    at_longest, others = times == longest, times[times < longest]
    # Under PAR10, solved runs go right up to a tenth of the longest time, and then stop.
    near_a_tenth = others[others > longest / 20]
    is_penalty = simplify_name(column) == "par10" or (
        len(near_a_tenth) >= 5 and longest / 12 < near_a_tenth.max() <= longest / 10
    )
    if status is None and at_longest.sum() > 1 and len(others):
        doubt = (
            f"{at_longest.sum()} runs share the longest time, {longest:g}, and none has a status"
        )
    elif status is not None and is_penalty and (at_longest & (status != "solved")).any():
        doubt = f"the {longest:g} of its unsolved runs looks like PAR10's ten times the cutoff"
    else:
        return
    raise RuncastError(f"{table.source}: {doubt}; state the `cutoff` that the runs had")


def _time_column(table: UserTable, given: str | None) -> tuple[str, str]:
    units = set(table.texts(column)) if (column := table.find("unit")) else set()
    if len(units) > 1:
        raise RuncastError(f"{table.source}: its runs are in different units: {sorted(units)}")
    stated = [simplify_name(unit) for unit in units if unit]
    if given is not None:
        return table.require(simplify_name(given)), simplify_name(given)
    filled = [n for n in TIME_COLUMNS if (c := table.find(n)) and table.cells[c].notna().any()]
    name = next((n for n in [*stated, *filled] if table.find(n)), None)
    column = table.require(*([name] if name else TIME_COLUMNS))
    return column, stated[0] if stated else simplify_name(column)
