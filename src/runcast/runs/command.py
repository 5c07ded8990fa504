"""An external solver as config describes it, and its command template. No shell is involved."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from runcast.errors import unknown
from runcast.settings import Count, Listed, Settings, Strings, Whole

RUN_PLACEHOLDERS = ("instance", "seed", "cutoff_steps", "cutoff_seconds", "tmpdir", "target")
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\w+)\}")
_SHELL_OPERATORS = ("|", "||", "&&", ";", ">", ">>", "<", "2>", "2>&1")

Scalar = str | int | float | bool


def _split(command: Any) -> Any:
    words = shlex.split(command) if isinstance(command, str) else command
    if isinstance(command, str) and (operators := set(words).intersection(_SHELL_OPERATORS)):
        raise ValueError(f"no shell is used, so {min(operators)!r} cannot work; use a script")
    return (
        [str(w) if isinstance(w, int | float) else w for w in words]
        if isinstance(words, list)
        else words
    )


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


Command = Annotated[list[str], Field(min_length=1), BeforeValidator(_split)]
Pattern = Annotated[str, AfterValidator(_compiles)]
FileName = Annotated[str, Field(pattern=r"^\w[\w.+-]{0,99}$")]


def placeholders(command: Sequence[str]) -> set[str]:
    return {name for word in command for name in _PLACEHOLDER.findall(word) if name}


def solver_placeholders(solver: Mapping[str, Any]) -> set[str]:
    """Those in the command and the templates of an external solver's settings."""
    return placeholders([*solver["command"], *solver.get("templates", {}).values()])


def check_placeholders(command: Sequence[str], known: Iterable[str]) -> None:
    known = set(known)
    for name in sorted(placeholders(command) - known):
        raise ValueError(f"{unknown('placeholder', name, known)} (write {{{{ for a plain brace)")
    if "instance" not in placeholders(command):
        raise ValueError("the command needs {instance}")


def fill(command: Sequence[str], values: Mapping[str, Any]) -> list[str]:
    """A value stays within its word, and is not itself searched for placeholders."""

    def replace(match: re.Match[str]) -> str:
        return as_text(values[match[1]]) if match[1] else match[0][0]

    return [_PLACEHOLDER.sub(replace, word) for word in command]


def as_text(value: Any) -> str:
    """Many solvers refuse 60.0 where they take 60."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).lower() if isinstance(value, bool) else str(value)


class Ending(Settings):
    """How a way of ending is recognised. If both are given, both must hold."""

    exit_codes: Annotated[list[Annotated[Whole, Field(ge=0, le=255)]], Listed] = []
    pattern: Pattern | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.exit_codes and self.pattern is None:
            raise ValueError("give exit_codes, a pattern or both")
        return self


class ExternalSolver(Settings):
    command: Command
    templates: dict[FileName, str] = {}
    solved: Ending | None = None
    gave_up: Ending | None = None
    steps: Pattern | None = None
    trace: Pattern | None = None
    maximise: bool = False
    parameters: dict[str, Scalar] = {}
    check_model: bool = True
    max_output_mb: Count = 64
    seeded: bool = True
    conda: str | None = None
    modules: Strings = []
    depends_on: Strings = []
    version: Scalar | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        used, known = solver_placeholders(vars(self)), {*RUN_PLACEHOLDERS, *self.parameters}
        check_placeholders([*self.command, *self.templates.values()], known)
        if self.solved is None and self.trace is None:
            raise ValueError(
                "give `solved`, as in {exit_codes: [10, 20]}, or else a `trace` pattern, by which "
                "a run is solved when it reaches a target"
            )
        if self.solved and "target" in used - self.parameters.keys():
            raise ValueError("a solver with {target} is solved by its `trace`; remove `solved`")
        if self.seeded and "seed" not in used:
            raise ValueError("the command has no {seed}; add it, or set seeded: false")
        for name in self.parameters:
            if name in RUN_PLACEHOLDERS and not (self.solved and name == "target"):
                raise ValueError(f"runcast fills {{{name}}} in itself; rename the parameter")
            if name not in used:
                raise ValueError(f"the command does not use the parameter {{{name}}}")
        if self.steps is not None and re.compile(self.steps).groups != 1:
            raise ValueError(r"steps needs one group, as in 'flips: (\d+)'")
        trace = re.compile(self.trace or "()")
        if trace.groups != 1 and "quality" not in trace.groupindex:
            raise ValueError("trace needs one group, or groups named quality and steps or seconds")
        return self
