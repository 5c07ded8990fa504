"""The keys of config.yaml. docs/config.md describes them."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    model_validator,
)

from runcast.errors import unknown
from runcast.instances.generator import Source
from runcast.registry import FEATURE_GROUPS, GENERATORS, PROBLEMS, SOLVERS
from runcast.rtd.families import FAMILIES
from runcast.runs.command import Command, ExternalSolver, Scalar, as_text, check_placeholders
from runcast.runs.scheduling import Scheduling
from runcast.settings import (
    MAX_CORES,
    MAX_RUNS,
    Count,
    Gap,
    Listed,
    Positive,
    Real,
    Settings,
    Share,
    Strings,
    Whole,
)

MAX_GRID_POINTS = 1000


def _check_name(name: str) -> str:
    if name.startswith("["):
        raise ValueError("expected one name and not a list; write a scenario for each")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.+=-]{0,149}", name):
        raise ValueError("a name begins with a letter or digit, and goes on with those and _.+=-")
    if name.lower() in ("report.html", "readme.md"):
        raise ValueError("this name is taken by a file in results/")
    return name


def _one_of(kind: str, known: Iterable[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in known:
            raise ValueError(unknown(kind, name, known))
        return name

    return AfterValidator(check)


Name = Annotated[str, BeforeValidator(as_text), AfterValidator(_check_name)]
Distinct = AfterValidator(lambda values: list(dict.fromkeys(values)))


class FileSet(Settings):
    files: Annotated[Strings, Field(min_length=1)]
    problem: Annotated[str, _one_of("problem", PROBLEMS)] | None = None


class _GeneratorChoice(Settings):
    model_config = ConfigDict(extra="ignore")

    generator: Annotated[str, _one_of("generator", GENERATORS)]


def _instance_set(given: Any) -> FileSet | Source:
    if isinstance(given, dict) and "generator" in given:
        name = _GeneratorChoice.model_validate(given).generator
        return GENERATORS[name].load().model_validate(given)
    if isinstance(given, dict) and "files" not in given:
        for key in given:
            if "did you mean" in (text := unknown("key", str(key), ["files", "generator"])):
                raise ValueError(text)
        raise ValueError("give either files or a generator")
    return FileSet.model_validate(given)


class _SolverChoice(Settings):
    model_config = ConfigDict(extra="allow")

    builtin: Annotated[str, _one_of("built-in solver", SOLVERS)] | None = None
    grid: dict[str, Annotated[list[Scalar], Listed, Field(min_length=1)]] = {}


def solver_variants(given: Any) -> dict[str, dict[str, Any]]:
    """The solver's normalised settings at each point of its grid, by a suffix for names."""
    choice = _SolverChoice.model_validate(given)
    if math.prod(map(len, choice.grid.values())) > MAX_GRID_POINTS:
        raise ValueError(f"the grid has more than the limit of {MAX_GRID_POINTS} points")
    variants: dict[str, dict[str, Any]] = {}
    for values in itertools.product(*choice.grid.values()):
        point, rest = dict(zip(choice.grid, values, strict=True)), dict(choice.model_extra or {})
        suffix = "".join(f"-{name}={as_text(value)}" for name, value in point.items())
        suffix = re.sub(r"[^A-Za-z0-9_.+=-]", "_", suffix)
        if suffix in variants:
            raise ValueError(f"two points of the grid would both be named {suffix[1:]!r}")
        if choice.builtin:
            solver = SOLVERS[choice.builtin].load().model_validate(rest | point)
            parameters = solver.model_dump(exclude_defaults=True)
            variants[suffix] = {"builtin": choice.builtin, "parameters": parameters}
        else:
            if "command" not in rest and (keys := rest.keys() - ExternalSolver.model_fields.keys()):
                raise ValueError(
                    unknown("key", min(keys), ["builtin", *ExternalSolver.model_fields])
                )
            if isinstance(fixed := rest.get("parameters", {}), Mapping):
                rest["parameters"] = {**fixed, **point}
            variants[suffix] = ExternalSolver.model_validate(rest).model_dump(exclude_defaults=True)
    return variants


class Regressor(Settings):
    """A scikit-learn regressor. Any other key is one of its parameters."""

    model_config = ConfigDict(extra="allow")

    class_: str = Field(alias="class")


class CutoffSettings(Settings):
    steps: Count | None = None
    seconds: Positive | None = None

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.steps is None and self.seconds is None:
            raise ValueError("give steps, seconds or both, as in {steps: 1e9}")
        return self


class ShortRuns(Settings):
    runs: Annotated[Count, Field(le=MAX_RUNS)]
    cutoff: CutoffSettings


class Target(Settings):
    gap: Gap = 0.0
    optima: Path | dict[Annotated[str, BeforeValidator(as_text)], Real] | None = None
    long_runs: Annotated[Whole, Field(ge=0, le=1000)] = 3
    long_cutoff: CutoffSettings | None = None
    shared: bool = True


def _looks_ahead(window: tuple[float, float]) -> tuple[float, float]:
    if window[0] >= window[1]:
        raise ValueError("a window is the time seen and then a later one, as in [100, 1000]")
    return window


class Curves(Settings):
    runs: Annotated[Count, Field(le=MAX_RUNS)] = 100  # of each instance, whose traces are kept
    size: str | None = None
    windows: list[Annotated[tuple[Positive, Positive], AfterValidator(_looks_ahead)]] | None = None
    qualities: Annotated[list[Real], Listed] = []
    gaps: Annotated[list[Gap], Listed] = []
    maximise: bool | None = None
    bound: Real | None = None


class Races(Settings):
    cores: Annotated[list[Annotated[Count, Field(le=4096)]], Listed, Distinct, Field(min_length=1)]
    count: Annotated[Count, Field(le=10_000)] = 10  # on each instance
    instances: Count = 10


def _switch(value: Any) -> Any:
    return ({} if value else None) if isinstance(value, bool) else value


class Extrapolation(Settings):
    by: str
    train_share: Annotated[float, Field(gt=0, lt=1)] = 0.5


class Slurm(Settings):
    partition: Annotated[str, Field(pattern=r"^[\w.,-]+$")] | None = None
    account: Annotated[str, BeforeValidator(as_text), Field(pattern=r"^[\w.@-]+$")] | None = None
    constraint: Annotated[str, Field(pattern=r"^[\w.,:&|*()\[\]-]+$")] | None = None


class Scenario(Settings):
    instances: Name | None = None
    solver: Name | None = None
    runs: Annotated[Count, Field(le=MAX_RUNS)] = 100
    cutoff: CutoffSettings | None = None
    design: Literal["uniform", "adaptive"] = "uniform"
    time_share: Share = 0.25
    short_runs: ShortRuns | None = None
    target: Target | None = None
    measure: Literal["steps", "seconds"] | None = None
    wall_seconds: Positive | None = None
    memory_mb: Count = 4000
    cpu_model: str | None = None
    pool_cpu_models: bool = False
    crash_retries: Annotated[Whole, Field(ge=0, le=100)] = 0
    slurm: Slurm = Slurm()
    races: Races | None = None

    runs_from: Path | None = None
    traces_from: Path | None = None
    algorithm: Annotated[str, BeforeValidator(as_text)] | None = None
    columns: dict[Literal["instance", "time", "status", "algorithm", "run", "quality"], str] = {}

    features: (
        Annotated[list[Annotated[str, _one_of("feature group", FEATURE_GROUPS)]], Listed, Distinct]
        | None
    ) = None
    features_from: Path | None = None
    features_command: Command | None = None

    cores: Annotated[
        list[Annotated[Count, Field(le=MAX_CORES)]],
        Listed,
        Distinct,
        Field(min_length=1, max_length=100),
    ] = [1, 10, 20, 30, 40]
    families: Annotated[
        list[Annotated[str, _one_of("family", FAMILIES)]], Listed, Distinct, Field(min_length=1)
    ] = list(FAMILIES)
    models: Annotated[Strings, Distinct, Field(min_length=1)] | None = None
    folds: Annotated[Count, Field(ge=2)] = 10
    weigh_features: bool = True
    extrapolate: Extrapolation | None = None
    curves: Annotated[Curves | None, BeforeValidator(_switch)] = None

    @property
    def forecast_cores(self) -> list[int]:
        return list(dict.fromkeys([*self.cores, *(self.races.cores if self.races else ())]))

    @property
    def imported_from(self) -> Path | None:
        return self.runs_from or self.traces_from

    @property
    def wanted_curves(self) -> Curves | None:
        return self.curves or (Curves() if self.traces_from else None)

    @model_validator(mode="after")
    def _command_is_sound(self) -> Self:
        if self.features_command:
            check_placeholders(self.features_command, ("instance", "tmpdir"))
        return self


class Config(Settings):
    seed: Whole = 1
    store: Path = Path("store")
    instances: dict[Name, Annotated[FileSet | Source, PlainValidator(_instance_set)]] = {}
    solvers: dict[Name, Annotated[dict[str, dict[str, Any]], PlainValidator(solver_variants)]] = {}
    regressors: dict[Name, Regressor] = {}
    defaults: Scenario = Scenario()
    scenarios: Annotated[dict[Name, Scenario], Field(min_length=1)]
    cluster: Scheduling = Scheduling()
    published: Path | None = None
