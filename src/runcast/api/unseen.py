"""What the traces of some instances say of others."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from runcast.anytime.traces import Traces
from runcast.anytime.unseen import UnseenCurves
from runcast.api.prediction import Instances, Predictor, load_model
from runcast.errors import RuncastError
from runcast.instances.feature_tables import feature_rows
from runcast.models.dataset import Dataset
from runcast.models.saving import train_for_saving
from runcast.rtd.samples import Samples


class Unseen(NamedTuple):
    """The same features, of the instances that have traces and of the new ones."""

    known: pd.DataFrame
    new: pd.DataFrame
    groups: dict[str, list[str]]

    @classmethod
    def of(cls, instances: Instances, known: pd.DataFrame, model_file: Path | None) -> Self:
        if model_file:
            model = load_model(model_file)
            names = pd.Series(model.saved.group_of)
            groups = {str(group): list(own.index) for group, own in names.groupby(names)}
            return cls(known[names.index], model.features(instances)[names.index], groups)
        if known.columns.empty or not isinstance(instances, pd.DataFrame):
            raise RuncastError(
                "new instances need features: give tables of them for both old and new, or read "
                "the traces from a scenario's folder in results/"
            )
        new = feature_rows(instances)
        if absent := [name for name in known if name not in new]:
            raise RuncastError(f"the new instances lack the feature {absent[0]!r}")
        return cls(known, new[known.columns], {})

    def quality(self, traces: Traces, times: np.ndarray, cores: Sequence[int]) -> pd.DataFrame:
        model = UnseenCurves(traces, self.known, self.groups)
        table = model.table(self.new, times, cores).rename(columns={"predicted": "expected"})
        return table.assign(outside=table.instance.isin(self.new.index[model.is_outside(self.new)]))

    def times(
        self, names: pd.Index, samples: Samples, unit: str, cores: Sequence[int]
    ) -> pd.DataFrame:
        groups = self.groups or {"table": list(self.known)}
        data = Dataset(self.known.loc[names], samples, names.to_numpy(str), groups)
        table = Predictor(train_for_saving(data, unit)).predict(self.new, cores)
        return table.drop(columns=["steps", "seconds"]).rename(columns={"predicted": "expected"})
