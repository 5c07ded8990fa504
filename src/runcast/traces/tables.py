"""Traces from a table with a row for each point."""

import numpy as np
import pandas as pd

from runcast.errors import RuncastError
from runcast.instances.naming import without_suffixes
from runcast.runs.importing import ALGORITHM_COLUMNS, SEED_COLUMNS
from runcast.runs.tables import STEP_UNITS, column_for
from runcast.traces.points import Points, TraceColumns
from runcast.user_tables import INSTANCE_COLUMNS, UserTable, simplify_name

USUAL_NAMES = {
    "algorithm": (*ALGORITHM_COLUMNS, "algorithm_name", "setup"),
    "instance": (*INSTANCE_COLUMNS, "problem"),
    "run": ("run", "run_id", *SEED_COLUMNS),
    "time": (*STEP_UNITS, "fes", "evals", "iteration", "step", "time", "seconds", "runtime", "t"),
    "quality": ("quality", "cost", "objective", "fitness", "raw_y", "best", "length", "f", "y"),
}
REFERENCES = ("optimum", "best_known")
UNITS = {"fes": "evaluations", "evals": "evaluations", "iteration": "iterations", "step": "steps"}


def names_for(role: str, columns: TraceColumns) -> tuple[str, ...]:
    given = getattr(columns, role)
    return USUAL_NAMES[role] if given is None else (simplify_name(given),)


def table_points(table: UserTable, columns: TraceColumns, name: str) -> Points:
    """`name` stands in for an algorithm or an instance that the table does not name."""
    if table.cells.empty:
        raise RuncastError(f"{table.source}: no rows below the header")
    found = {
        role: (table.require if role in ("time", "quality") or given else table.find)(
            *names_for(role, columns)
        )
        for role, given in columns
    }
    stated = table.texts(unit).iloc[0] if (unit := table.find("unit")) else ""
    found["time"] = (
        not columns.time and stated and table.find(stated, column_for(stated))
    ) or found["time"]
    rows = pd.DataFrame({role: table.numbers(str(found[role])) for role in ("time", "quality")})
    for role, is_sound in (("time", rows.time >= 0), ("quality", True)):
        if not (is_sound := is_sound & np.isfinite(rows[role])).all():
            wanted = "a time of 0 or more" if role == "time" else "a finite number"
            raise table.error(is_sound.idxmin(), f"{found[role]} must be {wanted}")
    for role in ("algorithm", "instance", "run"):
        rows[role] = table.texts(column) if (column := found[role]) else name
        if (rows[role] == "").any():
            raise table.error((rows[role] == "").idxmax(), f"the {role} is missing")
    rows["instance"] = rows.instance.map({x: without_suffixes(x) for x in rows.instance.unique()})
    rows["run"] = rows.run.map({x: x.removesuffix(".0") for x in rows.run.unique()})
    if not found["run"]:
        rows["run"] = _runs_in_order(table, rows)
    for role in REFERENCES:
        if column := table.find(role):
            found[role], rows[role] = column, table.numbers(column)
            differs = (rows[role] - rows.groupby("instance")[role].transform("first")).abs() > 0
            if differs.any():
                raise table.error(differs.idxmax(), f"{column} must be one value for an instance")
    unit = simplify_name(stated if stated and not columns.time else found["time"])
    others = [column for column in table.cells.columns.unique() if column not in found.values()]
    features = _features(table, others, rows.instance) if found["instance"] else pd.DataFrame()
    return Points(rows, UNITS.get(unit, unit), features)


def _runs_in_order(table: UserTable, rows: pd.DataFrame) -> pd.Series:
    """Without a column for it, a new run begins wherever time starts again."""
    pairs = [rows.algorithm, rows.instance]
    restarts = rows.time.groupby(pairs).diff() < 0
    if 3 * restarts.sum() > len(rows):
        text = "time goes backwards here and often; add a column `run`, or sort the rows by time"
        raise table.error(restarts.idxmax(), text)
    return (1 + restarts.groupby(pairs).cumsum()).astype(str)


def _features(table: UserTable, columns: list[str], instances: pd.Series) -> pd.DataFrame:
    """The numeric columns that are the same throughout each instance, such as its size."""
    first, features = ~instances.duplicated(), {}
    for column in set(columns) - set(table.cells.columns[table.cells.columns.duplicated()]):
        is_clock = simplify_name(column) in USUAL_NAMES["time"]
        if not is_clock and table.cells[column].groupby(instances).nunique().max() == 1:
            try:
                features[column] = UserTable(
                    table.source, table.cells[first], table.separator
                ).numbers(column)
            except RuncastError:
                continue
    ordered = {column: features[column] for column in columns if column in features}
    return pd.DataFrame(ordered, first.index[first]).set_axis(
        pd.Index(instances[first], name="instance")
    )
