"""model.json: a trained model as plain data, with what is needed to use it on a new instance.

The file mirrors the dataclasses under `model`. A change to them, or to their meaning,
is a new format.
"""

from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import ValidationError, model_validator

from runcast.errors import RuncastError
from runcast.files import read_bytes, write_atomically
from runcast.instances.groups import Group
from runcast.models.dataset import Dataset
from runcast.models.default import DefaultModel
from runcast.models.ensemble import Ensemble
from runcast.rtd.failures import Failures
from runcast.settings import Positive, Settings, explain
lazy from runcast.models.stacking import stack
lazy from runcast.models.training import DefaultLearner

MAX_BYTES = 32 * 2**20


class Sources(Settings):
    groups: list[Group]
    command: list[str] | None
    table: str | None


class SavedModel(Settings):
    format: Literal[1, 2]
    unit: str
    instances: int
    cutoff: Positive | None  # if any run reached it
    sources: Sources
    definitions: dict[str, dict[str, Any]]  # of the built-in groups, as they were in training
    group_of: dict[str, str]  # by feature
    model: DefaultModel
    pace: Ensemble | None  # the log of seconds per step
    failures: Failures | None = None  # of all runs together; format 1 did not keep them

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        blank = pd.DataFrame(np.nan, [0], list(self.group_of))
        try:
            with np.errstate(all="ignore"):
                is_sound = bool(np.isfinite(self.model.forecast(blank).central.ppf(0.5)).all())
                if self.pace:
                    self.pace.forecast(self.model.scaling.inputs(blank))
        except ValueError, LookupError:
            is_sound = False
        is_sound &= self.failures is None or len(self.failures.chance) == 1
        if not is_sound:
            raise ValueError("its parts do not fit together")
        return self

    def write(self, path: Path) -> None:
        write_atomically(path, self.model_dump_json().encode())


def train_for_saving(
    data: Dataset, unit: str, sources: Sources | None = None, pace: pd.Series | None = None
) -> SavedModel:
    """`pace` is each instance's seconds per step, where its runs have both."""
    model = DefaultLearner(data).train(np.ones(data.samples.size, bool))
    group_of = {name: group for group, members in data.groups.items() for name in members}
    group_of = {name: group_of[name] for name in model.scaling.names}
    pace_model = None
    if pace is not None and len(log_pace := np.log(pace[pace > 0])):
        inputs = model.scaling.inputs(data.features.loc[log_pace.index])
        weights = np.ones(len(log_pace))
        pace_model = stack(inputs, log_pace.to_numpy(), weights, [], with_trees=False).ensemble
    known = sources or Sources(groups=[], command=None, table=None)
    cutoff = data.samples.horizon_for(model.population.shape)
    return SavedModel(
        format=2,
        unit=unit,
        instances=data.samples.size,
        cutoff=cutoff if np.isfinite(cutoff) else None,
        sources=known,
        definitions={group.name: group.definition() for group in known.groups},
        group_of=group_of,
        model=model,
        pace=pace_model,
        failures=Failures.pooled(data.samples),
    )


def read_model(path: Path) -> SavedModel:
    try:
        return SavedModel.model_validate_json(read_bytes(path, MAX_BYTES))
    except ValidationError as error:
        key, text = explain(error.errors()[0])
        place = "".join(f"{part}: " for part in key[:1])
        raise RuncastError(
            f"{path}: not a model that this runcast can read ({place}{text})"
        ) from None
