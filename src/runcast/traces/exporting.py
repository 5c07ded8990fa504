"""Imported traces as the workflow's own tables."""

import numpy as np
import pandas as pd

from runcast.anytime.multiwalk import Level
from runcast.anytime.traces import Traces
from runcast.errors import RuncastError
from runcast.runs.tables import Runs, column_for


def runs_to_the_best(traces: Traces, source: str) -> Runs:
    if len(algorithms := traces.runs.algorithm.unique()) > 1:
        raise RuncastError(f"{source}: choose an `algorithm`, of {', '.join(algorithms)}")
    times, reached = traces.hitting_times(Level(0, is_share=True).gaps(traces))
    table = traces.runs[["instance"]].assign(seed=traces.runs.run, time=times, short=False)
    return Runs(table.assign(status=np.where(reached, "solved", "cutoff")), traces.unit)


def as_own_traces(traces: Traces) -> pd.DataFrame:
    table = traces.to_frame().rename(columns={"run": "seed", "time": column_for(traces.unit)})
    columns = ["instance", "seed", "steps", "seconds", "quality", table.columns[-1]]
    return table.reindex(columns=columns).assign(unit=traces.unit)
