"""Questions about time-quality traces, for the command line and the Python API."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np
import pandas as pd
from pydantic import Field

from runcast.anytime.multiwalk import Level, measured_quality, runs_to
from runcast.anytime.shapes import MODELS
from runcast.anytime.traces import KEYS, Traces
from runcast.errors import RuncastError, unknown
from runcast.files import File
from runcast.runs.tables import are_alike
from runcast.settings import Gap, Positive, Real, Settings, core_counts, validated
from runcast.tables import read_table
from runcast.traces.points import TraceReading
from runcast.traces.reading import OWN_TABLE, as_traces, read_points, read_source

Instances: TypeAlias = pd.DataFrame | File | Iterable[File]
PLAIN_UNITS = ("time", "runtime", "t")


class _Asked(Settings):
    times: Annotated[list[Positive], Field(min_length=1, max_length=1000)] | None = None
    now: Positive | None = None
    quality: Real | None = None
    gap: Gap | None = None


def _rising(times: float | Iterable[float] | None) -> np.ndarray | None:
    given = None if times is None else list(times) if isinstance(times, Iterable) else [times]
    checked = validated(_Asked, times=given).times
    return None if checked is None else np.unique(checked)


def read_traces(
    source: pd.DataFrame | File,
    *,
    algorithm: str | None = None,
    maximise: bool | None = None,
    bound: float | None = None,
    columns: Mapping[str, str] | None = None,
    features: pd.DataFrame | File | None = None,
) -> "Study":
    """Read time-quality traces.

    Parameters
    ----------
    source : DataFrame or path
        A table of `algorithm`, `instance`, `run`, `evaluations` and `quality`, a folder of
        IOHprofiler's or moptipy's logs, or a scenario's folder in results/.
    algorithm : str, optional
        Whose runs to take. By default, those of all.
    maximise : bool, optional
        By default, as the source says or its qualities move.
    bound : float, optional
        A quality that no run can beat.
    columns : mapping, optional
        The table's own names for "algorithm", "instance", "run", "time" and "quality".
    features : DataFrame or path, optional
        Of the instances, for forecasts on others. By default, those that the source has.
    """
    from runcast.instances.foreign_features import feature_rows, read_feature_table, rows_for

    given = {"algorithm": algorithm, "maximise": maximise, "bound": bound}
    reading = validated(TraceReading, columns=dict(columns or {}), **given)
    path = None if isinstance(source, pd.DataFrame) else Path(source)
    traces, described = read_source(path or source, reading)
    folder = path.parent if path and path.name == OWN_TABLE else path
    if features is not None:
        table = (
            feature_rows(features)
            if isinstance(features, pd.DataFrame)
            else read_feature_table(Path(features))
        )
        return Study(traces, rows_for(table, described.index, "the table of features"))
    if folder and (folder / "model.json").is_file():
        table = read_table(folder / "features.csv").set_index("instance")
        return Study(traces, table.reindex(described.index).astype(float), folder / "model.json")
    return Study(traces, described)


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """Traces, and what is known of their instances. `runcast.read_traces` makes one."""

    traces: Traces
    features: pd.DataFrame
    model_file: Path | None = None  # which says how to get the features of new files

    def __repr__(self) -> str:
        return repr(self.traces)

    def to_frame(self) -> pd.DataFrame:
        """The points at which runs improved or ended."""
        return self.traces.to_frame().assign(unit=self.traces.unit)

    def curves(
        self, models: str | Iterable[str] = tuple(MODELS), per_run: bool = False
    ) -> pd.DataFrame:
        """Fit the paper's models to all runs of each algorithm on each instance, or to each run.

        Gives `algorithm`, `instance`, `model`, `A`, `B`, `C`, `D`, `phi`, and which is `best`.
        """
        from runcast.anytime.fitting import Curves

        names = [name.upper() for name in ([models] if isinstance(models, str) else models)]
        for name in set(names or [""]) - set(MODELS):
            raise RuncastError(unknown("model", name, MODELS))
        return Curves(self.traces, per_run).table(list(dict.fromkeys(names)))

    def quality(
        self,
        times: float | Iterable[float] | None = None,
        cores: int | Iterable[int] = (1, 8),
        instances: Instances | None = None,
    ) -> pd.DataFrame:
        """The `expected` best quality of so many walks by each time, from `lower` to `upper` (90%).

        It is measured on the instances of the traces, or forecast for the given files or features.
        """
        counts, grid, parts = core_counts(cores), _rising(times), []
        new = None if instances is None else self._described(instances)
        for algorithm, own in self._by_algorithm():
            at = own.grid() if grid is None else grid
            if at[-1] > own.horizon:
                raise RuncastError(f"the runs of {algorithm} end at {own.horizon:g} {own.unit}")
            table = (
                measured_quality(own, at, counts)
                if new is None
                else self._forecast_quality(own, new, at, counts)
            )
            parts.append(table.assign(algorithm=algorithm, unit=own.unit))
        return _leading(
            pd.concat(parts, ignore_index=True), "algorithm", "instance", "cores", "time"
        )

    def time_to(
        self,
        quality: float | None = None,
        gap: float | str | None = None,
        cores: int | Iterable[int] = (1, 8, 64),
        instances: Instances | None = None,
    ) -> pd.DataFrame:
        """The `expected` time of so many walks to a quality, or to within a gap of the best known.

        As in `runcast.fit`, `lower_bound` marks a mean that the runs' end hides a part of.
        """
        from runcast.rtd.estimates import CANDIDATES, estimate_multiwalks

        asked, counts, parts = validated(_Asked, quality=quality, gap=gap), core_counts(cores), []
        if quality is not None and gap is not None:
            raise RuncastError("give a quality or a gap, and not both")
        level = Level(asked.gap or 0, True) if asked.quality is None else Level(asked.quality)
        if level.is_share and level.value and (self.traces.runs.best == 0).all():
            raise RuncastError(
                "a gap is a share of the best quality, which is 0 here; give a quality"
            )
        new = None if instances is None else self._described(instances)
        for algorithm, own in self._by_algorithm():
            names, samples = runs_to(own, level)
            if new is None:
                table = estimate_multiwalks(samples, counts, CANDIDATES, seed=1)
                table["instance"] = names[table.instance]
            else:
                table = self._forecast_times(names, samples, new, counts)
            parts.append(table.assign(algorithm=algorithm, target=str(level), unit=own.unit))
        return _leading(pd.concat(parts, ignore_index=True), "algorithm", "instance", "cores")

    def identify(
        self, traces: "Study | pd.DataFrame | File", per_run: bool = False
    ) -> pd.DataFrame:
        """Which of these algorithms made other traces: the `guess`, and the `chance` of it."""
        from runcast.anytime.identification import Identifier

        if not isinstance(traces, Study):
            traces = read_traces(traces, maximise=self.traces.sign < 0)
        _check_units(traces.traces.unit, self.traces.unit)
        new = traces.traces.to_frame()
        shared = self.traces.runs.groupby("instance").reference.first()
        if shared.nunique() == 1:
            shared = pd.Series(shared.iloc[0], new.instance.unique())
        alike = Traces.of(
            new, self.traces.unit, self.traces.sign < 0, shared, self.traces.is_bounded
        )
        chances = Identifier(self.traces).chances(
            replace(alike, floor=self.traces.floor), not per_run
        )
        return pd.DataFrame(
            {"guess": chances.idxmax(axis=1), "chance": chances.max(axis=1)}
        ).reset_index()

    def plot(self, instance: str | None = None, ax: Any = None) -> Any:
        """Draw each algorithm's curve with its band, on one instance or the first."""
        from runcast.report.notebook import plot_curves

        names = self.traces.runs.instance
        if instance not in (None, *names):
            raise RuncastError(unknown("instance", str(instance), set(names)))
        return plot_curves(self.traces.take(names == (instance or names[0])), ax)

    def _by_algorithm(self) -> Iterator[tuple[str, Traces]]:
        algorithms = self.traces.runs.algorithm
        return ((name, self.traces.take(algorithms == name)) for name in algorithms.unique())

    def _described(self, instances: Instances) -> tuple[pd.DataFrame, dict[str, list[str]]]:
        """The features of new instances, and their groups."""
        from runcast.instances.foreign_features import feature_rows
        from runcast.prediction import load_model

        if self.model_file:
            model = load_model(self.model_file)
            names = pd.Series(model.saved.group_of)
            groups = {str(group): list(own.index) for group, own in names.groupby(names)}
            return model.features(instances)[list(names.index)], groups
        if self.features.columns.empty or not isinstance(instances, pd.DataFrame):
            raise RuncastError(
                "new instances need features: give tables of them for both old and new, or read "
                "the traces from a scenario's folder in results/"
            )
        new = feature_rows(instances)
        if absent := [name for name in self.features if name not in new]:
            raise RuncastError(f"the new instances lack the feature {absent[0]!r}")
        return new[self.features.columns], {}

    def _forecast_quality(
        self, own: Traces, new: tuple[pd.DataFrame, Any], times: np.ndarray, cores: Sequence[int]
    ) -> pd.DataFrame:
        from runcast.anytime.unseen import UnseenCurves

        features, groups = new
        model = UnseenCurves(own, self.features[features.columns], groups)
        table = model.table(features, times, cores).rename(columns={"predicted": "expected"})
        return table.assign(outside=table.instance.isin(features.index[model.is_outside(features)]))

    def _forecast_times(
        self, names: pd.Index, samples: Any, new: tuple[pd.DataFrame, Any], cores: Sequence[int]
    ) -> pd.DataFrame:
        from runcast.models.dataset import Dataset
        from runcast.models.saving import train_for_saving
        from runcast.prediction import Predictor

        features, groups = new
        known = self.features.loc[names, features.columns]
        data = Dataset(known, samples, names.to_numpy(str), groups or {"table": list(known)})
        sources: dict[str, Any] = {"groups": [], "command": None, "table": None}
        saved = train_for_saving(data, self.traces.unit, sources, pd.Series(dtype=float))
        table = Predictor(saved).predict(features, cores)
        return table.drop(columns=["steps", "seconds"]).rename(columns={"predicted": "expected"})


def curves(
    traces: pd.DataFrame | File,
    models: str | Iterable[str] = tuple(MODELS),
    per_run: bool = False,
    **reading: Any,
) -> pd.DataFrame:
    """Short for `runcast.read_traces(traces, **reading).curves(models, per_run)`."""
    return read_traces(traces, **reading).curves(models, per_run)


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
    from runcast.anytime.running import USUAL_MULTIPLES, forecast_job
    from runcast.traces.growing import log_points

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
    asked, stated, parts = _rising(times), validated(_Asked, now=now).now, []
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
    return _leading(pd.concat(parts, ignore_index=True), *KEYS * (len(jobs) > 1))


def _on_one_footing(
    jobs: Traces, earlier: Traces | None, has_bound: bool
) -> tuple[Traces, Traces | None]:
    """Both measured from a bound, or neither. Costs that are all positive are taken to stay so."""
    rows, maximise = jobs.to_frame(), jobs.sign < 0
    bound = 0.0 if not maximise and rows.quality.min() >= 0 else None
    if earlier:
        _check_units(jobs.unit, earlier.unit)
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


def _check_units(own: str, other: str) -> None:
    if not {own, other} & set(PLAIN_UNITS) and not are_alike({own, other}):
        raise RuncastError(f"these traces are in {own}, and the earlier ones in {other}")


def _leading(table: pd.DataFrame, *first: str) -> pd.DataFrame:
    return table[[*first, *table.columns.drop(list(first))]]
