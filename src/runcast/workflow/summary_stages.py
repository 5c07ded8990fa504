"""The settings of the stages for curves, for comparing scenarios, and for the report."""

from collections.abc import Iterator
from typing import Any

import yaml

from runcast.config.experiment import (
    Experiment,
    ResolvedScenario,
    SolvingScenario,
)
from runcast.config.schema import Config
from runcast.files import digest, stamp
from runcast.report.published import read_published
from runcast.workflow.job import Job
from runcast.workflow.location import PACKAGE
from runcast.workflow.relations import rivals

TEMPLATES = PACKAGE / "report" / "templates"


def summary_jobs(experiment: Experiment) -> Iterator[Job]:
    for scenario in experiment.scenarios.values():
        yield from _curve_jobs(scenario, experiment.config)
    yield from (_identification(experiment), _comparison(experiment), *_report_jobs(experiment))
    if path := experiment.config.published:
        names = list(read_published(path, experiment.scenarios).scenario.unique())
        settings = {"table": str(path), "stamp": stamp(path), "scenarios": names}
        yield Job("tabulate_published", "all", settings)


def _trace_reading(scenario: ResolvedScenario) -> dict[str, Any] | None:
    if scenario.curves is None:
        return None
    reading = scenario.curves.model_dump(include={"maximise", "bound"})
    if isinstance(scenario, SolvingScenario):
        reading["maximise"] = scenario.request.maximise or bool(reading["maximise"])
    return reading


def _curve_jobs(scenario: ResolvedScenario, config: Config) -> Iterator[Job]:
    if scenario.curves:
        reading = {"reading": _trace_reading(scenario)}
        evaluation = scenario.settings.model_dump(include={"cores", "folds"}) | {
            "curves": scenario.curves.model_dump(),
            "usual_size": scenario.problem.size_feature,
            "withheld": scenario.withheld,
            "seed": config.seed,
        }
        yield Job("fit_curves", scenario.name, reading)
        yield Job("forecast_curves", scenario.name, reading | evaluation)


def _traced_alike(scenarios: list[ResolvedScenario]) -> list[ResolvedScenario]:
    """Those whose traces are by the same clock as the first's."""

    def clock(one: ResolvedScenario) -> Any:
        if isinstance(one, SolvingScenario):
            return one.request.measure
        return one.settings.traces_from, one.settings.columns.get("time", one.settings.measure)

    traced = [scenario for scenario in scenarios if scenario.curves]
    return [scenario for scenario in traced if clock(scenario) == clock(traced[0])]


def _comparison(experiment: Experiment) -> Job:
    """Steps mean the same only in one program, and otherwise seconds are compared."""

    def program(one: ResolvedScenario) -> Any:
        solver = one.request.solver if isinstance(one, SolvingScenario) else {}
        return digest([solver.get("builtin"), solver.get("command", [None])[0]])

    groups = [
        {
            "name": name,
            "scenarios": [scenario.name for scenario in members],
            "cores": sorted({n for scenario in members for n in scenario.settings.cores}),
            "in_seconds": len(set(map(program, members))) > 1,
        }
        for name, members in rivals(experiment).items()
    ]
    return Job("compare_solvers", "all", {"groups": groups})


def _report_jobs(experiment: Experiment) -> Iterator[Job]:
    templates = sorted(TEMPLATES.iterdir())
    for name, scenario in experiment.scenarios.items():
        yield Job("draw_scenario", name, {"about": _description(scenario)}, templates)
    config = yaml.safe_dump(
        experiment.given, sort_keys=False, default_flow_style=None, allow_unicode=True
    )
    yield Job("write_report", "all", {"config": config}, templates)


def _identification(experiment: Experiment) -> Job:
    groups = [
        {
            "name": name,
            "scenarios": [scenario.name for scenario in traced],
            "reading": _trace_reading(traced[0]),
            "folds": traced[0].settings.folds,
        }
        for name, members in rivals(experiment).items()
        if len(traced := _traced_alike(members)) > 1
    ]
    return Job("identify_algorithms", "all", {"groups": groups, "seed": experiment.config.seed})


def _description(scenario: ResolvedScenario) -> dict[str, Any]:
    about: dict[str, Any] = {"name": scenario.name, "instances": scenario.settings.instances}
    races = isinstance(scenario, SolvingScenario) and scenario.settings.races
    about["races"] = races.cores if races else []
    about["size"] = scenario.curves and (scenario.curves.size or scenario.problem.size_feature)
    about |= {"withheld": scenario.withheld, "gap": None, "reading": _trace_reading(scenario)}
    if isinstance(scenario, SolvingScenario):
        request = scenario.request
        about["gap"] = request.aim.gap if request.aim else None
        return about | {"solver": scenario.solver_name, "limits": request.limits}
    source = scenario.settings.imported_from
    return about | {"solver": scenario.settings.algorithm or (source and source.name), "limits": {}}
