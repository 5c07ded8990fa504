"""A scenario's tables, read back as what the models learn from."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from runcast.models.dataset import Dataset
from runcast.runs.tables import read_samples
from runcast.tables import read_table


def read_dataset(files: Any, settings: Mapping[str, Any]) -> Dataset:
    """`files` are a rule's inputs."""
    names, samples = read_samples(Path(files.runs), settings["measure"])
    features = read_table(Path(files.features)).set_index("instance").loc[names].astype(float)
    digests = read_table(Path(files.instances)).set_index("instance").digest[names].to_numpy(str)
    return Dataset(features, samples, digests, tuple(settings["families"]))
