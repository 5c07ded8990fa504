"""Forecasts for new instances, from a saved model."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from runcast.errors import RuncastError
from runcast.files import File
from runcast.instances.feature_tables import feature_rows
from runcast.instances.features import features_of_files
from runcast.instances.groups import Group
from runcast.instances.naming import name_files
from runcast.models.dataset import Forecast
from runcast.models.saving import SavedModel, read_model
from runcast.rtd.distribution import Distribution
from runcast.rtd.samples import Samples
from runcast.runs.importing import Columns, Reading, read_runs
from runcast.runs.tables import PLAIN_UNITS, Runs, are_alike, column_for, seconds_in
from runcast.settings import core_counts
lazy from runcast.api.runtime import Runtime
lazy from runcast.planning.beliefs import Beliefs, Drawn

type Instances = pd.DataFrame | File | Iterable[File]
COLUMNS = [
    *("instance", "cores", "predicted", "lower", "upper", "unit", "steps", "seconds", "outside"),
    "lower_bound",
]


def load_model(path: File) -> Predictor:
    """Open a scenario's model.json. It is plain data: nothing in it is ever run."""
    return Predictor(read_model(Path(path)))


class Predictor:
    def __init__(self, saved: SavedModel) -> None:
        self.saved, self.model = saved, saved.model

    def __repr__(self) -> str:
        saved = self.saved
        sizes = f"{len(saved.group_of)} features, {saved.instances} instances"
        return f"<runcast model: {saved.unit}, {sizes}>"

    def predict(
        self,
        instances: Instances,
        cores: int | Iterable[int] = (1, 8, 64),
        pilot: pd.DataFrame | File | None = None,
        jobs: int = 1,
    ) -> pd.DataFrame:
        """Forecast each instance's mean time on each number of cores.

        Parameters
        ----------
        instances : path, paths or DataFrame
            Instance files, or their features with a column or index named `instance`.
        cores : int or iterable of int
        pilot : DataFrame or path, optional
            Runs already made on some of the instances, in the form that `runcast.fit` reads.
            One that is still going counts as unsolved at its time so far.
        jobs : int
            Files to compute features of at once.

        Returns
        -------
        DataFrame
            `instance`, `cores`, the median `predicted` with its 90% interval from `lower` to
            `upper`, `unit`, that median in `steps` and in `seconds` on the CPU trained on, whether
            the instance is `outside` the range of training, and `lower_bound` (true if runs may
            never finish, so that the mean is taken only up to the cutoff of training).
        """
        counts, features = core_counts(cores), self.features(instances, jobs)
        forecasts = self._forecasts(features, pilot)
        table = pd.concat(
            self._summary(forecast, n).assign(instance=names, cores=n)
            for names, forecast in forecasts.items()
            for n in counts
        )
        each = self._conversions(features).assign(outside=self.model.is_outside(features))
        table = each.reset_index().merge(table, on="instance").assign(unit=self.saved.unit)
        table[["steps", "seconds"]] = table[["steps", "seconds"]].mul(table.predicted, axis=0)
        return table[COLUMNS]

    def beliefs(
        self,
        instances: Instances,
        pilot: pd.DataFrame | File | None = None,
        jobs: int = 1,
    ) -> Beliefs:
        """What `runcast.plan` works from."""
        features, shape = self.features(instances, jobs), self.model.population.shape
        forecasts = self._forecasts(features, pilot)
        rows = pd.Index([name for names in forecasts for name in names]).get_indexer(features.index)
        parameters = np.hstack([own.draws.parameters for own in forecasts.values() if own.draws])
        source, cutoff = (
            Drawn.spread_over(Distribution(shape, list(parameters[:, rows]))),
            self.saved.cutoff or np.inf,
        )
        pace = self._conversions(features).seconds.to_numpy()
        stalls = bool(np.isfinite(shape.horizon(cutoff)))
        return Beliefs(
            features.index,
            source,
            self.saved.unit,
            pace,
            cutoff,
            stalls,
            self.saved.instances,
            self.model.is_outside(features),
            self.saved.failures,
        )

    def distribution(
        self, instance: pd.DataFrame | File, pilot: pd.DataFrame | File | None = None
    ) -> Runtime:
        """An instance's runtime, with `cdf`, `ppf`, `mean`, `rvs`, `on(cores)` and `plot`."""
        if len(beliefs := self.beliefs(instance, pilot)) > 1:
            raise RuncastError("give one instance; `runcast.plan(model, instances)` takes many")
        return Runtime.of(beliefs, 0)

    def _forecasts(
        self, features: pd.DataFrame, pilot: pd.DataFrame | File | None
    ) -> dict[tuple[str, ...], Forecast]:
        """By the names of their instances."""
        forecasts: dict[tuple[str, ...], Forecast] = {}
        pilots = {} if pilot is None else self._pilots(pilot, features.index)
        with np.errstate(all="ignore"):
            for name, runs in pilots.items():
                forecasts[(name,)] = self.model.forecast_after(features.loc[[name]], runs)
            if rest := [name for name in features.index if name not in pilots]:
                forecasts[tuple(rest)] = self.model.forecast(features.loc[rest])
            if not all((own.central.ppf(0.5) > 0).all() for own in forecasts.values()):
                raise RuncastError("the model gives no sound forecast, so its file is damaged")
        return forecasts

    def _summary(self, forecast: Forecast, cores: int) -> pd.DataFrame:
        horizon = self.model.population.shape.horizon(self.saved.cutoff or np.inf)
        median, lower, upper = forecast.summarise(cores, np.full(forecast.size, horizon))
        is_bound = forecast.central.outlasts(horizon, cores)
        columns = {"predicted": median, "lower": lower, "upper": np.where(is_bound, np.inf, upper)}
        return pd.DataFrame(columns | {"lower_bound": is_bound})

    def features(self, instances: Instances, jobs: int = 1) -> pd.DataFrame:
        """Those that the model needs, computed from files or checked in a table."""
        if isinstance(instances, pd.DataFrame):
            features = feature_rows(instances)
        else:
            files = [instances] if isinstance(instances, str | os.PathLike) else instances
            features = features_of_files(name_files(list(map(Path, files))), self._groups(), jobs)
        if not len(features):
            raise RuncastError("there is no instance to forecast")
        if absent := [name for name in self.saved.group_of if name not in features]:
            raise RuncastError(
                f"the table lacks {len(absent)} of the model's features, such as {absent[0]!r}"
            )
        return features

    def _groups(self) -> list[Group]:
        needed = set(self.saved.group_of.values())
        groups = [group for group in self.saved.sources.groups if group.name in needed]
        if len(groups) < len(needed):
            raise RuncastError("this model needs your own features; give a table of them")
        for group in groups:
            if self.saved.definitions.get(group.name) != group.definition():
                raise RuncastError(f"the {group.name} features have changed; train the model again")
        return groups

    def _pilots(self, pilot: pd.DataFrame | File, known: pd.Index) -> dict[str, Samples]:
        source = pilot if isinstance(pilot, pd.DataFrame) else Path(pilot)
        names, samples = _read_pilots(source, self.saved.unit).samples()
        if len(strangers := names.difference(known)):
            raise RuncastError(
                f"the pilot runs name {strangers[0]!r}; the instances are named like {known[0]!r}"
            )
        return {name: samples.take(np.asarray(names == name)) for name in names}

    def _conversions(self, features: pd.DataFrame) -> pd.DataFrame:
        """Each instance's steps and seconds in one of the model's unit."""
        pace = np.full(len(features), np.nan)
        if self.saved.pace:
            pace = np.exp(
                self.saved.pace.forecast(self.model.scaling.inputs(features))[0].clip(-99, 99)
            )
        table = pd.DataFrame({"steps": 1 / pace, "seconds": pace}, features.index)
        if column_for(self.saved.unit) == "steps":
            return table.assign(steps=1.0)
        return table.assign(seconds=seconds_in(self.saved.unit))


def _read_pilots(source: pd.DataFrame | Path, unit: str) -> Runs:
    runs = read_runs(source)
    if column_for(runs.unit) != column_for(unit):
        with contextlib.suppress(RuncastError):  # the table may have both clocks
            runs = read_runs(source, Reading(columns=Columns(time=column_for(unit))))
    if are_alike({runs.unit, unit}):
        return runs
    factor = seconds_in(runs.unit) / seconds_in(unit)
    if runs.unit in PLAIN_UNITS:
        raise RuncastError(
            f"the pilot runs' {runs.unit} may be in seconds or in the model's {unit}; "
            "give the table a column `unit` that says which"
        )
    if np.isnan(factor):
        raise RuncastError(f"the pilot runs are in {runs.unit}, and the model in {unit}")
    return Runs(runs.table.assign(time=runs.table.time * factor), unit)
