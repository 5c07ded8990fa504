"""The table of a set's instances: name, digests, credit and file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from runcast.instances.format import Loaded
from runcast.instances.generator import Source, evenly_spread
from runcast.registry import GENERATORS, PROBLEMS


def describe_files(files: Mapping[str, Path], problem: str) -> pd.DataFrame:
    """Every file is read in full, so that a bad one is found before any run is made."""
    file_format = PROBLEMS[problem].file_format()
    rows = [(name, *file_format.load(path)[1:], str(path)) for name, path in files.items()]
    return pd.DataFrame(rows, columns=["instance", *Loaded._fields[1:], "path"])


def generator_from(settings: Mapping[str, Any]) -> Source:
    return GENERATORS[settings["generator"]].load()(**settings)


def files_of_set(
    settings: Mapping[str, Any], jobs: int, most: int | None = None
) -> dict[str, Path]:
    """A set's files, generated if need be; or only so many of them, evenly spread."""
    if "generator" in settings:
        source, store = generator_from(settings["generator"]), Path(settings["store"])
        return source.make(settings["name"], settings["seed"], store, jobs, most)
    return evenly_spread({name: Path(path) for name, path in settings["files"]}, most)
