"""What an instance generator provides."""

from abc import abstractmethod
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from runcast.settings import Count, Settings

MAX_INSTANCES = 100_000


class Generator(Settings):
    """The fields that subclasses add are the generator's parameters."""

    # Raise it whenever a seed may give another instance.
    version: ClassVar[int]
    suffix: ClassVar[str]

    generator: str
    count: Annotated[Count, Field(le=MAX_INSTANCES)]

    @property
    @abstractmethod
    def file_bytes(self) -> int:
        """Roughly how large one file is, from which jobs' memory is derived."""

    @abstractmethod
    def generate(self, random: np.random.RandomState) -> bytes:
        """The content of one instance's file."""
