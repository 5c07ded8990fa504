"""What a built-in solver provides."""

from abc import abstractmethod
from typing import Any, ClassVar

from runcast.runs.outcome import Runner
from runcast.settings import Settings


class BuiltinSolver(Settings):
    """The fields are the solver's parameters."""

    # Part of the identity of stored runs. Raise it whenever a seed may take another course.
    version: ClassVar[int]

    @abstractmethod
    def bind(self, instance: Any) -> Runner:
        """Do the work that all runs on the instance share."""
