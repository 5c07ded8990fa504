"""What a built-in solver provides."""

from abc import abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, ClassVar

from runcast.runs.outcome import Runner
from runcast.settings import Settings


class BuiltinSolver(Settings):
    """The fields are the solver's parameters."""

    # Part of the identity of stored runs. Raise it whenever a seed may take another course.
    version: ClassVar[int]

    @abstractmethod
    def opened(self, traced: bool = False) -> AbstractContextManager[Callable[[Any], Runner]]:
        """Give a function from an instance to its runner, of which one is used at a time.

        Outcomes have a trace if that is asked for, and may have one otherwise.
        """

    def usual_steps(self, instance: Any) -> int:
        """The cutoff of `runcast solve`, where none is given."""
        return 10**8
