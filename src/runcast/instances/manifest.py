"""The table of a set's instances: name, digests and file."""

import functools
import gzip
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from runcast.files import digest, write_atomically
from runcast.instances.generator import Generator
from runcast.parallel import map_with_progress
from runcast.registry import GENERATORS, PROBLEMS
from runcast.seeds import stream


def describe_files(files: Mapping[str, Path], problem: str) -> pd.DataFrame:
    """Every file is read in full, so that a bad one is found before any run is made."""
    file_format = PROBLEMS[problem].format.load()()
    rows = [(name, *file_format.load(path)[1:], str(path)) for name, path in files.items()]
    return pd.DataFrame(rows, columns=["instance", "digest", "bytes_digest", "path"])


def generated_paths(name: str, generator: Generator, seed: int, store: Path) -> dict[str, Path]:
    """Neither the set's name nor its count decides what an instance is."""
    folder = store / "instances" / digest(_recipe(generator, seed))
    numbers = range(1, generator.count + 1)
    return {f"{name}-{i:03d}": folder / f"{i}{generator.suffix}.gz" for i in numbers}


def generate_missing(generator: Generator, seed: int, paths: list[Path], jobs: int) -> None:
    missing = [path for path in paths if not path.exists()]
    write = functools.partial(_generate, generator.model_dump(), _recipe(generator, seed))
    map_with_progress(write, missing, jobs, f"{generator.generator} instances")


def generator_from(settings: Mapping[str, Any]) -> Generator:
    return GENERATORS[settings["generator"]].load()(**settings)


def _recipe(generator: Generator, seed: int) -> list[Any]:
    return [generator.model_dump(exclude={"count"}, exclude_defaults=True), generator.version, seed]


def _generate(settings: dict[str, Any], recipe: list[Any], path: Path) -> None:
    content = generator_from(settings).generate(stream(recipe, path.name))
    write_atomically(path, gzip.compress(content, compresslevel=1, mtime=0))


def files_of_set(
    settings: Mapping[str, Any], jobs: int, most: int | None = None
) -> dict[str, Path]:
    """A set's files, generated if need be; or only so many of them, evenly spread."""
    if "generator" in settings:
        generator, seed = generator_from(settings["generator"]), settings["seed"]
        files = generated_paths(settings["name"], generator, seed, Path(settings["store"]))
    else:
        files = {name: Path(path) for name, path in settings["files"]}
    if most is not None and most < len(files):
        names = list(files)
        files = {
            (name := names[(2 * i + 1) * len(names) // (2 * most)]): files[name]
            for i in range(most)
        }
    if "generator" in settings:
        generate_missing(generator, seed, list(files.values()), jobs)
    return files
