"""model.json: a trained model as plain data, with what is needed to use it on a new instance."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from runcast.files import write_json
from runcast.models.dataset import Dataset
from runcast.models.default import DefaultLearner

FORMAT = 1


def train_and_save(
    data: Dataset, problem: str, groups: Sequence[str], unit: str, path: Path
) -> None:
    model = DefaultLearner(data).train(np.ones(data.samples.size, bool))
    header = {"format": FORMAT, "model": "default", "unit": unit, "instances": data.samples.size}
    write_json(path, {**header, "problem": problem, "groups": list(groups), **model.to_json()})
