"""Sets whose instance files runcast writes itself, into the store."""

import functools
import gzip
from abc import abstractmethod
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from runcast.files import digest, write_atomically
from runcast.parallel import map_with_progress
from runcast.seeds import stream
from runcast.settings import Count, Settings

MAX_INSTANCES = 100_000


class Source(Settings):
    """The fields that subclasses add are its parameters in config."""

    # Raise it whenever the same settings may give another instance.
    version: ClassVar[int]

    generator: str

    @property
    @abstractmethod
    def file_bytes(self) -> int:
        """Roughly how large one file is, from which jobs' memory is derived."""

    @property
    def inputs(self) -> list[Path]:
        """The user's files that it reads."""
        return []

    @abstractmethod
    def size(self, store: Path) -> int:
        """The number of instances, as far as it is known."""

    @abstractmethod
    def paths(self, name: str, seed: int, store: Path) -> dict[str, Path]:
        """The files by instance name, as far as they are known. Some may not exist yet."""

    @abstractmethod
    def make(
        self, name: str, seed: int, store: Path, jobs: int, most: int | None = None
    ) -> dict[str, Path]:
        """All files, or only so many of them, after writing those that the store lacks."""


class Generator(Source):
    """Draws each instance at random."""

    suffix: ClassVar[str]

    count: Annotated[Count, Field(le=MAX_INSTANCES)]

    @abstractmethod
    def generate(self, random: np.random.RandomState) -> bytes:
        """The content of one instance's file."""

    def nth(self, number: int) -> Generator:
        """The generator of an instance, counted from 0, where a set takes several in turn."""
        return self

    def size(self, store: Path) -> int:
        return self.count

    def paths(self, name: str, seed: int, store: Path) -> dict[str, Path]:
        """Neither the set's name nor its count decides what an instance is."""
        folder = store / "instances" / digest(self._recipe(seed))
        return {
            f"{name}-{i:03d}": folder / f"{i}{self.suffix}.gz" for i in range(1, self.count + 1)
        }

    def make(
        self, name: str, seed: int, store: Path, jobs: int, most: int | None = None
    ) -> dict[str, Path]:
        paths = evenly_spread(self.paths(name, seed, store), most)
        missing = [path for path in paths.values() if not path.exists()]
        write = functools.partial(self._write, self._recipe(seed))
        map_with_progress(write, missing, jobs, f"{self.generator} instances")
        return paths

    def _recipe(self, seed: int) -> list[Any]:
        return [self.model_dump(exclude={"count"}, exclude_defaults=True), self.version, seed]

    def _write(self, recipe: list[Any], path: Path) -> None:
        own = self.nth(int(path.name.partition(".")[0]) - 1)
        write_compressed(path, own.generate(stream(recipe, path.name)))


def write_compressed(path: Path, content: bytes) -> None:
    write_atomically(path, gzip.compress(content, compresslevel=1, mtime=0))


def evenly_spread(files: dict[str, Path], most: int | None) -> dict[str, Path]:
    if most is None or most >= len(files):
        return files
    items = list(files.items())
    return dict(items[(2 * i + 1) * len(items) // (2 * most)] for i in range(most))
