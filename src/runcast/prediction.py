"""Forecasts for new instances, from a saved model."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from runcast.errors import RuncastError
from runcast.instances.features import features_of_files
from runcast.instances.foreign_features import feature_rows
from runcast.instances.naming import name_files
from runcast.models.saving import SavedModel, read_model
from runcast.registry import FEATURE_GROUPS, group_settings
from runcast.rtd.samples import Samples
from runcast.runs.importing import read_runs
from runcast.runs.tables import column_for
from runcast.settings import core_counts

File = str | os.PathLike[str]


def load_model(path: File) -> "Predictor":
    """Open a scenario's model.json. It is plain data: nothing in it is ever run."""
    return Predictor(read_model(Path(path)))


class Predictor:
    def __init__(self, saved: SavedModel) -> None:
        self.saved, self.model = saved, saved.model()

    def __repr__(self) -> str:
        saved = self.saved
        sizes = f"{len(saved.features)} features, {saved.instances} instances"
        return f"<runcast model: {saved.family} {saved.unit}, {sizes}>"

    def predict(
        self,
        instances: pd.DataFrame | File | Iterable[File],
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
            Runs already made on some of the instances, in the model's unit and in the form that
            `runcast.fit` reads. One that is still going counts as unsolved at its time so far.
        jobs : int
            Files to compute features of at once.

        Returns
        -------
        DataFrame
            `instance`, `cores`, the median `predicted` with its 90% interval from `lower` to
            `upper`, `unit`, the median in `seconds` on the CPU trained on, and whether the
            instance is `outside` the range of training.
        """
        counts, features = core_counts(cores), self._features(instances, jobs)
        pilots = {} if pilot is None else self._pilots(pilot, features.index)
        rows, no_horizon = [], np.array([np.inf])
        for name, seconds_each, outside in zip(
            features.index,
            self._seconds_per_unit(features),
            self.model.is_outside(features),
            strict=True,
        ):
            own = features.loc[[name]]
            forecast = (
                self.model.forecast_after(own, pilots[name])
                if name in pilots
                else self.model.forecast(own)
            )
            for n in counts:
                median, lower, upper = forecast.summarise(n, no_horizon).ravel()
                rows.append(
                    (name, n, median, lower, upper, self.saved.unit, median * seconds_each, outside)
                )
        columns = ["instance", "cores", "predicted", "lower", "upper", "unit", "seconds", "outside"]
        return pd.DataFrame(rows, columns=columns)

    def _features(self, instances: pd.DataFrame | File | Iterable[File], jobs: int) -> pd.DataFrame:
        if isinstance(instances, pd.DataFrame):
            features = feature_rows(instances)
        else:
            files = [instances] if isinstance(instances, str | os.PathLike) else instances
            groups = list(dict.fromkeys(self.saved.features.values()))
            for group in groups:
                if group not in FEATURE_GROUPS:
                    raise RuncastError("this model needs your own features; give a table of them")
                if self.saved.sources.groups.get(group) != group_settings(group):
                    raise RuncastError(f"the {group} features have changed; train the model again")
            features = features_of_files(name_files([Path(file) for file in files]), groups, jobs)
        if absent := [name for name in self.saved.features if name not in features]:
            raise RuncastError(
                f"the table lacks {len(absent)} of the model's features, such as {absent[0]!r}"
            )
        return features

    def _pilots(self, pilot: pd.DataFrame | File, known: pd.Index) -> dict[str, Samples]:
        runs = read_runs(pilot if isinstance(pilot, pd.DataFrame) else Path(pilot))
        if runs.unit not in ("runtime", "time") and column_for(runs.unit) != column_for(
            self.saved.unit
        ):
            raise RuncastError(
                f"the pilot runs are in {runs.unit}, and the model in {self.saved.unit}"
            )
        names, samples = runs.samples()
        if len(strangers := names.difference(known)):
            raise RuncastError(
                f"the pilot runs name {strangers[0]!r}; the instances are named like {known[0]!r}"
            )
        return {name: samples.take(np.asarray(names == name)) for name in names}

    def _seconds_per_unit(self, features: pd.DataFrame) -> np.ndarray:
        if column_for(self.saved.unit) == "seconds":
            return np.ones(len(features))
        if self.saved.pace is None:
            return np.full(len(features), np.nan)
        return np.exp(
            self.saved.pace[0] + self.model.scaling.inputs(features) @ self.saved.pace[1:]
        )
