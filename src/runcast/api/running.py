"""The future of a job that is still running."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from runcast.anytime.running import USUAL_MULTIPLES, forecast_job
from runcast.anytime.traces import KEYS, Traces
from runcast.api.questions import Asked, check_units, leading, rising
from runcast.api.studies import Study, read_traces
from runcast.errors import RuncastError
from runcast.files import File
from runcast.settings import validated
from runcast.traces.growing import log_points
from runcast.traces.points import TraceReading
from runcast.traces.reading import as_traces, read_points


def forecast(
    log: pd.DataFrame | File,
    times: float | Iterable[float] | None = None,
    *,
    history: Study | pd.DataFrame | File | None = None,
    now: float | None = None,
    pattern: str | None = None,
    maximise: bool | None = None,
    bound: float | None = None,
    columns: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """What quality a running job will have reached by when.

    Parameters
    ----------
    log : DataFrame or path
        Its times and qualities so far. A file may still be growing.
    times : float or iterable of float, optional
        By default, from twice to a thousand times the time so far.
    history : Study, DataFrame or path, optional
        Traces of earlier runs of that solver, to learn from.
    now : float, optional
        How long it has run, if that is longer than its last line says.
    pattern : str, optional
        For a solver's own output: groups named `quality`, and `seconds` or `steps`.
    maximise, bound, columns
        As in `runcast.read_traces`.

    Returns
    -------
    DataFrame
        For each `time`, the `expected` quality with a 90% band from `lower` to `upper`, the
        `chance_of_gain` over the `present` quality, the time by which it `settles_by` with a chance
        of 90% (missing if that is not in sight), and the `basis` of the forecast.
    """
    if history is not None and not isinstance(history, Study):
        history = read_traces(history, maximise=maximise, bound=bound)
    earlier = history.traces if history else None
    if earlier and maximise is None:
        maximise = earlier.sign < 0
    reading = validated(TraceReading, columns=dict(columns or {}), maximise=maximise, bound=bound)
    is_table = isinstance(log, pd.DataFrame)
    points = (
        read_points(log, reading) if is_table else log_points(Path(log), pattern, reading.columns)
    )
    jobs = as_traces(points, reading, "the log" if is_table else log)
    jobs, earlier = _on_one_footing(jobs, earlier, bound is not None or "optimum" in points.rows)
    asked, stated, parts = rising(times), validated(Asked, now=now).now, []
    ends = points.rows.groupby(KEYS, sort=False).time.max().clip(lower=jobs.times.min())
    for run, job in enumerate(jobs.runs.itertuples()):
        so_far = stated or float(ends.iloc[run])
        running = jobs.take(np.arange(len(jobs)) == run).until(so_far)
        at = USUAL_MULTIPLES * so_far if asked is None else asked[asked > so_far]
        if not len(running) or not len(at):
            fault = "is past all the times asked for" if len(running) else "has logged nothing"
            raise RuncastError(f"at {so_far:g} ({jobs.unit}), the job {fault}")
        own = earlier
        if earlier and job.algorithm in set(earlier.runs.algorithm):
            own = earlier.take(earlier.runs.algorithm == job.algorithm)
        present = running.qualities(running.present[0], job.reference)
        table = forecast_job(running, so_far, at, own).assign(
            now=so_far, present=present, unit=jobs.unit
        )
        parts.append(table.assign(**{key: getattr(job, key) for key in KEYS if len(jobs) > 1}))
    return leading(pd.concat(parts, ignore_index=True), *KEYS * (len(jobs) > 1))


def _on_one_footing(
    jobs: Traces, earlier: Traces | None, has_bound: bool
) -> tuple[Traces, Traces | None]:
    """Both measured from a bound, or neither. Costs that are all positive are taken to stay so."""
    rows, maximise = jobs.to_frame(), jobs.sign < 0
    bound = 0.0 if not maximise and rows.quality.min() >= 0 else None
    if earlier:
        check_units(jobs.unit, earlier.unit)
        references = earlier.runs.reference.unique()
        bound = references[0] if earlier.is_bounded and len(references) == 1 else None
    if bound is not None and not has_bound:
        jobs = Traces.of(rows, jobs.unit, maximise, pd.Series(bound, rows.instance.unique()))
    elif not has_bound:
        jobs = replace(jobs, is_bounded=False)
    if earlier is None:
        return jobs, None
    return replace(jobs, floor=earlier.floor), replace(
        earlier, is_bounded=earlier.is_bounded and jobs.is_bounded
    )
