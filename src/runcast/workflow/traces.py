"""Scenarios' traces, read back from results/."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from runcast.anytime.traces import Traces
from runcast.errors import RuncastError, unknown
from runcast.runs.tables import column_for
from runcast.tables import read_table
from runcast.traces.points import Points, TraceReading
from runcast.traces.reading import OWN_TABLE, as_traces


def read_scenario_traces(
    scenarios: Sequence[str], reading: dict[str, Any], folder: Path = Path("results")
) -> Traces:
    """Each scenario is one algorithm."""
    tables = [read_table(folder / name / OWN_TABLE).assign(algorithm=name) for name in scenarios]
    for name, table in zip(scenarios, tables, strict=True):
        if table.empty:
            raise RuncastError(f"{name}: no run has a trace; see what `runcast check` parses")
    rows, unit = pd.concat(tables, ignore_index=True), tables[0].unit[0]
    rows = rows.assign(run=rows.seed.astype(str), time=rows[column_for(unit)].astype(float)).dropna(
        subset="time"
    )
    return as_traces(Points(rows, unit, pd.DataFrame()), TraceReading(**reading), scenarios[0])


def size_feature(given: str | None, usual: str | None, features: pd.DataFrame) -> str | None:
    if given is not None and given not in features:
        raise RuncastError(f"curves.size: {unknown('feature', given, features.columns)}")
    return given or (usual if usual in features else next(iter(features), None))
