"""What all readers of traces give."""

from typing import NamedTuple

import pandas as pd

from runcast.settings import Real, Settings

MAX_FILES = 200_000


class TraceColumns(Settings):
    """A table's own names, where they are unusual."""

    algorithm: str | None = None
    instance: str | None = None
    run: str | None = None
    time: str | None = None
    quality: str | None = None


class TraceReading(Settings):
    columns: TraceColumns = TraceColumns()
    algorithm: str | None = None  # whose runs to take; by default, those of all
    maximise: bool | None = None  # by default, as the source says or its qualities move
    bound: Real | None = None  # a quality that no run can beat


class Points(NamedTuple):
    rows: pd.DataFrame  # algorithm, instance, run, time, quality; perhaps optimum or best_known
    unit: str
    features: pd.DataFrame  # what the source says of its instances
    maximise: bool | None = None
