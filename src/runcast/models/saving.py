"""model.json: a trained model as plain data, with what is needed to use it on a new instance."""

from pathlib import Path
from typing import Any

import numpy as np

from runcast.files import write_json
from runcast.models.dataset import Dataset
from runcast.models.default import DefaultLearner

FORMAT = 1


def train_and_save(
    data: Dataset, problem: str, sources: dict[str, Any], unit: str, path: Path
) -> None:
    model = DefaultLearner(data).train(np.ones(data.samples.size, bool))
    header = {"format": FORMAT, "model": "default", "unit": unit, "instances": data.samples.size}
    write_json(path, {**header, "problem": problem, "sources": sources, **model.to_json()})
