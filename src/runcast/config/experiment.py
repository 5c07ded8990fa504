"""A config with its defaults applied, its grids expanded and its references checked."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runcast.config.load import Places, load_config
from runcast.config.requests import optimises, reading_for, request_for, visible_files
from runcast.config.schema import Config, Curves, FileSet, Scenario, solver_variants
from runcast.errors import RuncastError, unknown
from runcast.instances.generator import Source
from runcast.instances.naming import find_instances, problem_of
from runcast.models.named import make_regressor
from runcast.registry import (
    FEATURE_GROUPS,
    GENERATORS,
    OTHER,
    PROBLEMS,
    REGRESSORS,
    SOLVERS,
    ProblemEntry,
)
from runcast.runs.request import Request
from runcast.runs.solver_files import named_files
from runcast.settings import Key

MAX_RUNS_IN_A_SCENARIO = 50_000_000


@dataclass(frozen=True)
class InstanceSet:
    name: str
    problem: str
    files: dict[str, Path]  # empty if generated
    count: int
    generator: Source | None = None


@dataclass(frozen=True)
class ResolvedScenario:
    name: str
    settings: Scenario
    instances: InstanceSet | None
    groups: list[str]
    withheld: list[str]  # groups that are there for the paper's method, and not for `default`
    models: dict[str, dict[str, Any] | None]  # with the regressor, for all but `default`

    @property
    def problem(self) -> ProblemEntry:
        return PROBLEMS[self.instances.problem if self.instances else OTHER]

    @property
    def curves(self) -> Curves | None:
        return None if self.settings.runs_from else self.settings.wanted_curves


@dataclass(frozen=True)
class ImportedScenario(ResolvedScenario):
    reading: dict[str, Any]


@dataclass(frozen=True)
class SolvingScenario(ResolvedScenario):
    instances: InstanceSet
    solver_name: str
    solver_files: list[str]
    request: Request


@dataclass(frozen=True)
class Experiment:
    config: Config
    scenarios: dict[str, ResolvedScenario]
    given: dict[str, Any]

    @property
    def solving(self) -> dict[str, SolvingScenario]:
        return {name: s for name, s in self.scenarios.items() if isinstance(s, SolvingScenario)}

    @property
    def instance_sets(self) -> dict[str, InstanceSet]:
        return {s.instances.name: s.instances for s in self.scenarios.values() if s.instances}


def load_experiment(
    paths: Sequence[Path], overrides: Mapping[str, Any] | None = None
) -> Experiment:
    config, places = load_config(paths, overrides)
    return _Resolver(config, places).resolve()


class _Resolver:
    def __init__(self, config: Config, places: Places) -> None:
        self.config, self.places = config, places
        self.sets: dict[str, InstanceSet] = {}

    @contextlib.contextmanager
    def at(self, *key: str | int) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise self.places.error(key, str(error)) from None

    def resolve(self) -> Experiment:
        with self.at("store"):
            if self.config.store.resolve().is_relative_to(Path("results").resolve()):
                raise ValueError("keep the store outside results/, which is safe to delete")
        scenarios: dict[str, ResolvedScenario] = {}
        for name, own in self.config.scenarios.items():
            given = {key: getattr(own, key) for key in own.model_fields_set}
            for variant in self.expand(name, self.config.defaults.model_copy(update=given)):
                if variant.name.lower() in map(str.lower, scenarios):
                    text = f"a second scenario would be named {variant.name!r}"
                    raise self.places.error(("scenarios", name), text)
                scenarios[variant.name] = variant
        return Experiment(self.config, scenarios, self.places.given)

    def expand(self, name: str, scenario: Scenario) -> Iterator[ResolvedScenario]:
        def key(field: str) -> Key:
            inherited = field in self.config.defaults.model_fields_set
            is_own = field in self.config.scenarios[name].model_fields_set or not inherited
            return ("scenarios", name, field) if is_own else ("defaults", field)

        for field in () if scenario.imported_from else ("instances", "solver", "cutoff"):
            if getattr(scenario, field) is None:
                raise self.places.error(("scenarios", name), f"the key {field!r} is missing")
        if scenario.instances not in (None, *self.config.instances):
            text = unknown("instance set", str(scenario.instances), self.config.instances)
            raise self.places.error(key("instances"), text)
        instances = self.instance_set(scenario.instances) if scenario.instances else None
        for field in ("runs_from", "traces_from", "features_from"):
            if (path := getattr(scenario, field)) and not path.exists():
                raise self.places.error(key(field), f"no such file: {path}")
        models = self.models(scenario, key("models"))
        with self.at(*key("features")):
            groups, withheld = _groups(scenario, instances, any(models.values()))
        with self.at(*key("features_command")):
            if scenario.features_command:
                named_files(scenario.features_command)
                if instances is None:
                    raise ValueError("the command needs `instances` to run on")
        if scenario.imported_from:
            with self.at("scenarios", name):
                reading = reading_for(scenario, self.config.scenarios[name].model_fields_set)
            yield ImportedScenario(name, scenario, instances, groups, withheld, models, reading)
            return

        assert instances is not None
        with self.at(*key("runs")):
            short_runs = scenario.short_runs.runs if scenario.short_runs else 0
            if (scenario.runs + short_runs) * instances.count > MAX_RUNS_IN_A_SCENARIO:
                raise ValueError(f"a scenario has at most {MAX_RUNS_IN_A_SCENARIO:,} runs")
        with self.at(*key("solver")):
            variants = self.solver(str(scenario.solver), instances)
        for suffix, solver in variants.items():
            if self.config.scenarios[name].target and not optimises(solver):
                text = "only lkh, or a solver with a `trace` and no `solved`, runs to a target"
                raise self.places.error(key("target"), text)
            with self.at("solvers", str(scenario.solver)):
                files = visible_files(solver, self.config.store)
            with self.at("scenarios", name):
                request = request_for(
                    self.config, name + suffix, scenario, solver, instances.problem
                )
            solving = (f"{scenario.solver}{suffix}", files, request)
            yield SolvingScenario(
                name + suffix, scenario, instances, groups, withheld, models, *solving
            )

    def instance_set(self, name: str) -> InstanceSet:
        given = self.config.instances[name]
        if not isinstance(given, FileSet):
            problem, count = GENERATORS[given.generator].problem, given.size(self.config.store)
            return InstanceSet(name, problem, {}, count, given)
        if name not in self.sets:
            with self.at("instances", name, "files"):
                files = find_instances(given.files)
                examples = {given.problem or problem_of(path): path for path in files.values()}
                if len(examples) > 1:
                    listed = " and ".join(map(str, examples.values()))
                    raise ValueError(
                        f"{listed} differ in kind; narrow the pattern, or set `problem`"
                    )
            self.sets[name] = InstanceSet(name, next(iter(examples)), files, len(files))
        return self.sets[name]

    def solver(self, name: str, instances: InstanceSet) -> dict[str, dict[str, Any]]:
        if name not in self.config.solvers and name not in SOLVERS:
            raise ValueError(unknown("solver", name, [*self.config.solvers, *SOLVERS]))
        variants = self.config.solvers.get(name) or solver_variants({"builtin": name})
        if builtin := next(iter(variants.values())).get("builtin"):
            _check_problem(builtin, SOLVERS[builtin].problem, instances)
        return variants

    def models(self, scenario: Scenario, key: Key) -> dict[str, dict[str, Any] | None]:
        defined = self.config.regressors
        for name in defined.keys() & {"paper", "default"}:
            raise self.places.error(("regressors", name), "this name is taken; choose another")
        models: dict[str, dict[str, Any] | None] = {}
        for name in scenario.models or ["paper", "default", *defined]:
            if name in defined or "." in name:
                models[name] = (
                    defined[name].model_dump(by_alias=True) if name in defined else {"class": name}
                )
                with self.at(*(("regressors", name) if name in defined else key)):
                    make_regressor(models[name] or {}, seed=0)
            elif name in ("default", *REGRESSORS):
                models[name] = None if name == "default" else {"builtin": name}
            else:
                raise self.places.error(
                    key, unknown("model", name, ["default", *REGRESSORS, *defined])
                )
        return models


def _groups(
    scenario: Scenario, instances: InstanceSet | None, runs_the_paper: bool
) -> tuple[list[str], list[str]]:
    """All to compute, and those of them that would make each new forecast dear."""
    if instances is None:
        return [], []
    if scenario.features is None:
        problem = PROBLEMS[instances.problem]
        withheld = [problem.paper_group] if problem.paper_group and runs_the_paper else []
        return [*withheld, *problem.default_groups], withheld
    for group in scenario.features:
        _check_problem(group, FEATURE_GROUPS[group].problem, instances)
    return scenario.features, []


def _check_problem(name: str, problem: str, instances: InstanceSet) -> None:
    if problem != instances.problem:
        raise RuncastError(
            f"{name} is for {problem} instances, and those of {instances.name!r} do not end in "
            f"{' or '.join(PROBLEMS[problem].suffixes)}; if they are such, give the set "
            f"`problem: {problem}`"
        )
