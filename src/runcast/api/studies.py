"""Questions about time-quality traces."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from runcast.anytime.multiwalk import Level, measured_quality, runs_to
from runcast.anytime.shapes import MODELS
from runcast.anytime.traces import Traces
from runcast.api.questions import Asked, check_units, leading, rising
from runcast.errors import RuncastError, unknown
from runcast.files import File
from runcast.settings import core_counts, validated
from runcast.tables import read_table
from runcast.traces.points import TraceReading
from runcast.traces.reading import OWN_TABLE, read_sources
lazy from runcast.anytime.fitting import Curves
lazy from runcast.anytime.identification import Identifier
lazy from runcast.api.prediction import Instances
lazy from runcast.api.unseen import Unseen
lazy from runcast.instances.feature_tables import feature_rows, read_feature_table, rows_for
lazy from runcast.report.notebook import plot_curves
lazy from runcast.rtd.estimates import CANDIDATES, estimate_multiwalks


def read_traces(
    source: pd.DataFrame | File | list[pd.DataFrame | File],
    *,
    algorithm: str | None = None,
    maximise: bool | None = None,
    bound: float | None = None,
    columns: Mapping[str, str] | None = None,
    features: pd.DataFrame | File | None = None,
) -> Study:
    """Read time-quality traces.

    Parameters
    ----------
    source : DataFrame or path, or a list of those for different algorithms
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
    given = {"algorithm": algorithm, "maximise": maximise, "bound": bound}
    reading = validated(TraceReading, columns=dict(columns or {}), **given)
    listed = source if isinstance(source, list) else [source]
    if not (sources := [one if isinstance(one, pd.DataFrame) else Path(one) for one in listed]):
        raise RuncastError("there are no traces")
    traces, described = read_sources(sources, reading)
    path = sources[0] if isinstance(sources[0], Path) else None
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
        counts, grid, parts = core_counts(cores), rising(times), []
        new = None if instances is None else self._described(instances)
        for algorithm, own in self._by_algorithm():
            at = own.grid() if grid is None else grid
            if at[-1] > own.horizon:
                raise RuncastError(f"the runs of {algorithm} end at {own.horizon:g} {own.unit}")
            table = (
                measured_quality(own, at, counts) if new is None else new.quality(own, at, counts)
            )
            parts.append(table.assign(algorithm=algorithm, unit=own.unit))
        return leading(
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
        asked, counts, parts = validated(Asked, quality=quality, gap=gap), core_counts(cores), []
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
                table = new.times(names, samples, own.unit, counts)
            parts.append(table.assign(algorithm=algorithm, target=str(level), unit=own.unit))
        return leading(pd.concat(parts, ignore_index=True), "algorithm", "instance", "cores")

    def identify(self, traces: Study | pd.DataFrame | File, per_run: bool = False) -> pd.DataFrame:
        """Which of these algorithms made other traces: the `guess`, and the `chance` of it."""
        if not isinstance(traces, Study):
            traces = read_traces(traces, maximise=self.traces.sign < 0)
        check_units(traces.traces.unit, self.traces.unit)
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
        names = self.traces.runs.instance
        if instance not in (None, *names):
            raise RuncastError(unknown("instance", str(instance), set(names)))
        return plot_curves(self.traces.take(names == (instance or names[0])), ax)

    def _by_algorithm(self) -> Iterator[tuple[str, Traces]]:
        algorithms = self.traces.runs.algorithm
        return ((name, self.traces.take(algorithms == name)) for name in algorithms.unique())

    def _described(self, instances: Instances) -> Unseen:
        return Unseen.of(instances, self.features, self.model_file)


def curves(
    traces: pd.DataFrame | File,
    models: str | Iterable[str] = tuple(MODELS),
    per_run: bool = False,
    **reading: Any,
) -> pd.DataFrame:
    """Short for `runcast.read_traces(traces, **reading).curves(models, per_run)`."""
    return read_traces(traces, **reading).curves(models, per_run)
