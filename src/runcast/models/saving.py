"""model.json: a trained model as plain data, with what is needed to use it on a new instance."""

from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import ValidationError, model_validator

from runcast.errors import RuncastError
from runcast.files import read_bytes
from runcast.models.dataset import Dataset
from runcast.models.default import DefaultLearner, DefaultModel
from runcast.models.ridge import Ridge, Scaling
from runcast.rtd.families import FAMILIES
from runcast.settings import Positive, Settings, explain

MAX_BYTES = 16 * 2**20


class Sources(Settings):
    groups: dict[str, dict[str, Any]]  # each with the settings it was computed by
    command: list[str] | None
    table: str | None


class SavedModel(Settings):
    format: Literal[1]
    unit: str
    instances: int
    sources: Sources
    features: dict[str, str]  # with the group of each
    family: str
    medians: list[float]
    centre: list[float]
    scale: list[Positive]
    coefficients: list[list[float]]
    covariance: list[list[float]]
    pace: list[float] | None  # coefficients for the log of seconds per step

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        width = len(self.features)
        size = len(FAMILIES[self.family].parameter_names) if self.family in FAMILIES else -1
        shapes = [
            np.shape(getattr(self, name))
            for name in ("medians", "centre", "scale", "coefficients", "covariance")
        ]
        if (
            shapes != [(width,)] * 3 + [(width + 1, size), (size, size)]
            or len(self.pace or [0] * (width + 1)) != width + 1
        ):
            raise ValueError("its parts do not fit together")
        np.linalg.cholesky(self.covariance)
        return self

    def model(self) -> DefaultModel:
        medians = pd.Series(self.medians, list(self.features), dtype=float)
        scaling = Scaling(medians, np.array(self.centre), np.array(self.scale))
        return DefaultModel(
            FAMILIES[self.family], scaling, np.array(self.coefficients), np.array(self.covariance)
        )


def train_for_saving(
    data: Dataset, unit: str, sources: dict[str, Any], group_of: pd.Series, pace: pd.Series
) -> SavedModel:
    """`pace` is each instance's seconds per step, where its runs have both."""
    model = DefaultLearner(data).train(np.ones(data.samples.size, bool))
    features, log_pace = list(model.scaling.medians.index), np.log(pace[pace > 0])
    pace_coefficients = None
    if len(log_pace):
        targets = log_pace.reindex(data.features.index, fill_value=log_pace.median()).to_numpy()
        ridge = Ridge(data.features[features], data.identities)
        pace_coefficients = ridge.fit(targets[:, None])[0].ravel().tolist()
    return SavedModel(
        format=1,
        unit=unit,
        instances=data.samples.size,
        sources=Sources(**sources),
        features=group_of[features].to_dict(),
        family=model.family.name,
        medians=model.scaling.medians.tolist(),
        centre=model.scaling.centre.tolist(),
        scale=model.scaling.scale.tolist(),
        coefficients=model.coefficients.tolist(),
        covariance=model.covariance.tolist(),
        pace=pace_coefficients,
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
