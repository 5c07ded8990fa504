"""From any source of traces to what the statistics take."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from runcast.anytime.traces import KEYS, Traces
from runcast.errors import RuncastError, unknown
from runcast.files import read_text, uncompressed
from runcast.runs.outcome import LEAST_ON_A_CLOCK, MOST_ON_A_CLOCK
from runcast.runs.tables import are_alike
from runcast.traces import iohprofiler, moptipy
from runcast.traces.points import MAX_FILES, Points, TraceReading
from runcast.traces.tables import REFERENCES, names_for, table_points
from runcast.user_tables import UserTable, read_user_table

OWN_TABLE = "traces.csv"
CLEAR_MAJORITY = 0.75
QUALITY_RANGE = 1e-50, 1e50


class Source(NamedTuple):
    traces: Traces
    features: pd.DataFrame  # by instance; it may have no column


def read_sources(sources: Sequence[Path | pd.DataFrame], reading: TraceReading) -> Source:
    where = " and ".join("the table" if isinstance(s, pd.DataFrame) else str(s) for s in sources)
    points = _joined([read_points(source, reading) for source in sources], where)
    traces = as_traces(points, reading, where)
    names = pd.Index(traces.runs.instance.unique(), name="instance")
    return Source(traces, points.features.reindex(names))


def _joined(parts: list[Points], where: str) -> Points:
    """Of different algorithms, whose runs cannot be mistaken for each other."""
    if len(parts) == 1:
        return parts[0]
    names = pd.Index([name for part in parts for name in part.rows.algorithm.unique()])
    for name in names[names.duplicated()]:
        raise RuncastError(f"{where}: more than one has traces of {name}; put those in one table")
    units, directions = {part.unit for part in parts}, {part.maximise for part in parts} - {None}
    if not are_alike(units) or len(directions) > 1:
        raise RuncastError(f"{where}: their units of time, or their directions, differ")
    rows = pd.concat([part.rows for part in parts], ignore_index=True)
    features = pd.concat([part.features for part in parts]).groupby(level=0).first()
    return Points(rows, parts[0].unit, features, next(iter(directions), None))


def files_in(source: Path) -> list[Path]:
    """Those of a folder that hold its traces, or else just the file."""
    if not source.is_dir():
        return [source]
    for pattern in (OWN_TABLE, f"**/{iohprofiler.PATTERN}", "**/[!.]*.txt"):
        files = sorted(itertools.islice(source.glob(pattern), MAX_FILES + 1))
        if len(files) > MAX_FILES:
            raise RuncastError(f"{source}: more than the limit of {MAX_FILES:,} logs")
        if files:
            return files
    raise RuncastError(f"{source}: holds no {OWN_TABLE}, and no logs of IOHprofiler or moptipy")


def read_points(source: Path | pd.DataFrame, reading: TraceReading) -> Points:
    if isinstance(source, pd.DataFrame):
        return table_points(UserTable.from_frame(source), reading.columns, "unnamed")
    first, *_ = files = files_in(source)
    if first.suffix.lower() == ".json":
        return iohprofiler.iohprofiler_points(files)
    if first.suffix == ".txt" and (source.is_dir() or _is_moptipys(first)):
        return moptipy.moptipy_points(((path, read_text(path)) for path in files), reading.columns)
    table = read_user_table(first, names_for("quality", reading.columns))
    name = first.absolute().parent.name if first.name == OWN_TABLE else uncompressed(first).stem
    return table_points(table, reading.columns, name)


def _is_moptipys(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            return b"BEGIN_" in stream.read(20)
    except OSError as error:
        raise RuncastError(f"{path}: {error.strerror}") from None


def as_traces(points: Points, reading: TraceReading, source: object) -> Traces:
    """References come from all algorithms, even if only one is taken."""
    rows = _within_range(points.rows, source)
    maximise = next((m for m in (reading.maximise, points.maximise) if m is not None), None)
    maximise = _rises(rows, source) if maximise is None else maximise
    if reading.bound is not None:
        rows = rows.assign(optimum=reading.bound)
        if (
            beyond := rows.quality > reading.bound if maximise else rows.quality < reading.bound
        ).any():
            found = rows.quality[beyond.idxmax()]
            raise RuncastError(
                f"{source}: the quality {found:g} is beyond the bound {reading.bound:g}"
            )
    given = next((c for c in REFERENCES if c in rows and rows[c].notna().any()), None)
    references = rows.groupby("instance")[given].first() if given else None
    traces = Traces.of(rows, points.unit, maximise, references, given != "best_known")
    if reading.algorithm is None:
        return traces
    if reading.algorithm not in (known := traces.runs.algorithm.unique()):
        raise RuncastError(f"{source}: {unknown('algorithm', reading.algorithm, known)}")
    return traces.take(traces.runs.algorithm == reading.algorithm)


def _within_range(rows: pd.DataFrame, source: object) -> pd.DataFrame:
    """So that squares and ratios stay finite. What is too small for that becomes 0."""
    for name in rows.columns.intersection(["time", "quality", *REFERENCES]):
        least, most = (LEAST_ON_A_CLOCK, MOST_ON_A_CLOCK) if name == "time" else QUALITY_RANGE
        values, lowest = rows[name].astype(float), 0 if name == "time" else -most
        is_sound = values.between(lowest, most) | (values.isna() & (name in REFERENCES))
        for value in values[~is_sound][:1]:
            raise RuncastError(
                f"{source}: the {name} {value:g} is not from {lowest:g} to {most:.2g}"
            )
        rows = rows.assign(**{name: values.mask(values.abs() < least, 0)})
    return rows


def _rises(rows: pd.DataFrame, source: object) -> bool:
    moves = rows.sort_values("time", kind="stable").groupby(KEYS).quality.diff()
    up, down = (moves > 0).sum(), (moves < 0).sum()
    if max(up, down) < CLEAR_MAJORITY * (up + down):
        raise RuncastError(f"{source}: its qualities both rise and fall; say whether to `maximise`")
    return bool(up > down)
