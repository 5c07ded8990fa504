"""A built-in feature group, with all that decides its values."""

import functools
import pkgutil
from collections.abc import Callable
from typing import Any, Self

from pydantic import model_validator

from runcast.errors import RuncastError, unknown
from runcast.registry import FEATURE_GROUPS, PROBLEMS, SOLVERS
from runcast.settings import Settings


class Group(Settings):
    name: str
    solver: str | None = None  # the built-in one that it probes with
    parameters: dict[str, Any] = {}

    @model_validator(mode="after")
    def _is_known(self) -> Self:
        if self.name not in FEATURE_GROUPS:
            raise ValueError(unknown("feature group", self.name, FEATURE_GROUPS))
        if self.solver not in (None, *SOLVERS):
            raise ValueError(unknown("built-in solver", str(self.solver), SOLVERS))
        return self

    @classmethod
    def for_solver(cls, name: str, solver: dict[str, Any]) -> Group:
        """`solver` is a scenario's settings for it, if there are any."""
        stand_in = FEATURE_GROUPS[name].stand_in
        if stand_in and "builtin" in solver:
            if SOLVERS[solver["builtin"]].problem != FEATURE_GROUPS[name].problem:
                raise RuncastError(f"{solver['builtin']} cannot probe for the group {name}")
            return cls(name=name, solver=solver["builtin"], parameters=solver["parameters"])
        return cls(name=name, solver=stand_in)

    @property
    def problem(self) -> str:
        return FEATURE_GROUPS[self.name].problem

    @property
    def modules(self) -> list[str]:
        return [
            FEATURE_GROUPS[self.name].module,
            *([SOLVERS[self.solver].module] if self.solver else []),
        ]

    def definition(self) -> dict[str, Any]:
        """What the group's module states as SETTINGS, and the version of its solver."""
        settings = dict(pkgutil.resolve_name(f"{self.modules[0]}:SETTINGS"))
        return settings | ({"solver": SOLVERS[self.solver].load().version} if self.solver else {})

    def function(self) -> Callable[[Any], dict[str, float]]:
        """Compiled already, since that is no part of a feature's cost."""
        return _warmed_up(self.model_dump_json())


@functools.cache
def _warmed_up(described: str) -> Any:
    group = Group.model_validate_json(described)
    compute = FEATURE_GROUPS[group.name].load()
    if group.solver:
        solver = SOLVERS[group.solver].load().model_validate(group.parameters)
        compute = functools.partial(compute, solver=solver)
    compute(PROBLEMS[group.problem].file_format().example())
    return compute
