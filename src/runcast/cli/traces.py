"""Commands on time-quality traces."""

import sys
import time
from pathlib import Path
from typing import Annotated, Any

import typer
lazy import pandas as pd

from runcast.cli.output import (
    ColumnsOption,
    CoresOption,
    Format,
    FormatOption,
    emit,
    listed,
    numbers,
    pairs,
    resolve,
    whole_numbers,
)
from runcast.errors import RuncastError
lazy import runcast
lazy from runcast.anytime.shapes import MODELS
lazy from runcast.api.studies import Study, read_traces
lazy from runcast.files import stamp
lazy from runcast.instances.feature_tables import read_feature_table
lazy from runcast.traces.growing import NothingYet

Traces = Annotated[
    Path, typer.Argument(help="A table, IOHprofiler's or moptipy's logs, or results/SCENARIO.")
]
NewFiles = Annotated[list[Path] | None, typer.Argument(help="Instances to forecast instead.")]
Algorithm = Annotated[str | None, typer.Option(help="Whose runs.  [default: all]")]
Direction = Annotated[
    bool | None, typer.Option("--maximise/--minimise", help="[default: as the qualities move]")
]
Bound = Annotated[float | None, typer.Option(help="A quality that no run can beat.")]
Times = Annotated[str | None, typer.Option("--at", help="Times, with commas between.")]
Features = Annotated[
    Path | None, typer.Option(help="A table; its instances that have no traces are forecast.")
]
PerRun = Annotated[bool, typer.Option("--per-run", help="Each run by itself, and not pooled.")]
SECONDS_BETWEEN_LOOKS = 2.0


def _study(
    source: Any, columns: list[str] | None, files: list[Path] | None = None, **reading: Any
) -> tuple[Study, Any]:
    """Also the new instances, if any were named."""
    path = reading.pop("features", None)
    study = read_traces(source, columns=pairs(columns), **reading)
    if path is None:
        return study, files or None
    table = read_feature_table(path)
    is_known = table.index.isin(study.features.index)
    if is_known.all() or files:
        raise RuncastError(f"{path} is to describe the new instances, in place of their files")
    if is_known.any():
        study = type(study)(study.traces, table.reindex(study.features.index))
    return study, table[~is_known]


def curves(
    traces: Traces,
    models: Annotated[
        str | None, typer.Option(help="Such as LGMP,ELMP,ANN.  [default: all]")
    ] = None,
    per_run: PerRun = False,
    algorithm: Algorithm = None,
    maximise: Direction = None,
    bound: Bound = None,
    columns: ColumnsOption = None,
    output: FormatOption = None,
) -> None:
    """Fit time-quality curves to traces."""
    study, _ = _study(traces, columns, algorithm=algorithm, maximise=maximise, bound=bound)
    table = study.curves(MODELS if models is None else listed(models), per_run)
    emit(table.drop(columns="weights") if resolve(output) == Format.table else table, output)


def quality(
    traces: Traces,
    files: NewFiles = None,
    times: Times = None,
    cores: CoresOption = "1,8",
    features: Features = None,
    algorithm: Algorithm = None,
    maximise: Direction = None,
    bound: Bound = None,
    columns: ColumnsOption = None,
    output: FormatOption = None,
) -> None:
    """Give the best quality to expect by a time, by cores."""
    reading = {"algorithm": algorithm, "maximise": maximise, "bound": bound}
    study, new = _study(traces, columns, files, features=features, **reading)
    emit(study.quality(numbers(times), whole_numbers(cores), new), output)


def reach(
    traces: Traces,
    files: NewFiles = None,
    target: Annotated[float | None, typer.Option(help="A quality.  [default: the best]")] = None,
    gap: Annotated[str | None, typer.Option(help="Or so near the best known, as in 0.1%.")] = None,
    cores: CoresOption = "1,8,64",
    features: Features = None,
    algorithm: Algorithm = None,
    maximise: Direction = None,
    bound: Bound = None,
    columns: ColumnsOption = None,
    output: FormatOption = None,
) -> None:
    """Give the mean time to reach a quality, by cores."""
    reading = {"algorithm": algorithm, "maximise": maximise, "bound": bound}
    study, new = _study(traces, columns, files, features=features, **reading)
    emit(study.time_to(target, gap, whole_numbers(cores), new), output)


def identify(
    traces: Traces,
    known: Annotated[list[Path], typer.Option(help="Traces of named algorithms; may be repeated.")],
    per_run: PerRun = False,
    maximise: Direction = None,
    bound: Bound = None,
    columns: ColumnsOption = None,
    output: FormatOption = None,
) -> None:
    """Say which algorithm made traces."""
    study, _ = _study(known, columns, maximise=maximise, bound=bound)
    new, _ = _study(traces, columns, maximise=study.traces.sign < 0, bound=bound)
    emit(study.identify(new, per_run), output)


def forecast(
    log: Annotated[Path, typer.Argument(help="The job's times and qualities so far.")],
    history: Annotated[Path | None, typer.Option(help="Traces of earlier runs.")] = None,
    times: Times = None,
    now: Annotated[
        float | None, typer.Option(help="Its time so far.  [default: its last line's]")
    ] = None,
    pattern: Annotated[
        str | None, typer.Option(help="With groups named quality, and seconds or steps.")
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", help="Again whenever the log grows.")] = False,
    algorithm: Annotated[str | None, typer.Option(help="Whose runs, in the history.")] = None,
    maximise: Direction = None,
    bound: Bound = None,
    columns: ColumnsOption = None,
    output: FormatOption = None,
) -> None:
    """Forecast a running job's quality, and when its progress will end."""
    known: dict[str, Any] = {"maximise": maximise, "bound": bound}
    earlier = runcast.read_traces(history, algorithm=algorithm, **known) if history else None
    known |= {"history": earlier, "now": now, "pattern": pattern, "columns": pairs(columns)}
    while True:
        seen = stamp(log)
        try:
            _show_forecast(runcast.forecast(log, numbers(times), **known), output)
        except NothingYet:
            if not follow:
                raise
        if not follow:
            return
        while stamp(log) == seen:
            time.sleep(SECONDS_BETWEEN_LOOKS)


def _show_forecast(table: pd.DataFrame, output: Format | None) -> None:
    if "run" not in table:
        job = table.iloc[0]
        unit = f" {job.unit}".removesuffix(" time")
        ending = "No end of its progress is in sight."
        if job.settles_by <= job.now:
            ending = "Further progress is unlikely."
        elif job.settles_by > job.now:
            ending = f"Progress after {float(f'{job.settles_by:.2g}'):,.10g}{unit} is unlikely."
        print(
            f"At {job.now:,.10g}{unit} its best is {job.present:,.10g}. {ending}", file=sys.stderr
        )
        if resolve(output) == Format.table:
            table = table.drop(columns=["settles_by", "now", "present", "unit"])
    emit(table, output)
    sys.stdout.flush()
