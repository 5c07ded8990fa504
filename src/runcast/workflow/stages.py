"""The settings of each stage: all that its output depends on, besides other stages' output."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from runcast.config.experiment import (
    Experiment,
    ImportedScenario,
    InstanceSet,
    ResolvedScenario,
    SolvingScenario,
)
from runcast.config.schema import Config
from runcast.files import digest, read_json, stamp
from runcast.registry import GENERATORS, PROBLEMS, REGRESSORS
from runcast.runs.identity import Identified, identify
from runcast.workflow.feature_sources import feature_recipes, feature_sources, groups_of, versioned
from runcast.workflow.fingerprint import fingerprint
from runcast.workflow.job import Job
from runcast.workflow.location import WORKFLOW
from runcast.workflow.outline import WORK
from runcast.workflow.relations import peers_of
from runcast.workflow.summary_stages import summary_jobs

StageSettings = dict[str, dict[str, dict[str, Any]]]  # by script, then by the job's wildcards


def stage_settings(experiment: Experiment) -> StageSettings:
    jobs = [_listing(found, experiment.config) for found in experiment.instance_sets.values()]
    for scenario in experiment.scenarios.values():
        jobs += _feature_jobs(scenario, experiment.config)
        jobs += _run_jobs(scenario, experiment)
        jobs += _model_jobs(scenario, experiment.config)
    jobs += summary_jobs(experiment)

    stages: StageSettings = defaultdict(dict)
    for script, scope, settings, code in jobs:
        stages[script][scope] = settings | {
            "code": fingerprint(WORKFLOW / "scripts" / f"{script}.py", *code)
        }
    return stages


def _listing(found: InstanceSet, config: Config) -> Job:
    settings: dict[str, Any] = {
        "name": found.name,
        "problem": found.problem,
        "store": str(config.store),
    }
    code = [PROBLEMS[found.problem].format.module]
    if found.generator:
        settings |= {"generator": found.generator.model_dump(), "seed": config.seed}
        settings["stamps"] = digest([stamp(path) for path in found.generator.inputs])
        code.append(GENERATORS[found.generator.generator].module)
    else:
        settings["files"] = [(instance, str(path)) for instance, path in found.files.items()]
        settings["stamps"] = digest([stamp(path) for path in found.files.values()])
    return Job("list_instances", found.name, settings, code)


def _feature_jobs(scenario: ResolvedScenario, config: Config) -> Iterator[Job]:
    for source, recipes in feature_sources(scenario).items():
        scope = f"{scenario.settings.instances}/{source}"
        named = [(name, versioned(recipe)) for name, recipe in recipes.items()]
        yield Job("compute_features", scope, {"store": str(config.store), "recipes": named})
    table, traces = _feature_table(scenario), None
    if isinstance(scenario, ImportedScenario) and scenario.curves and not table:
        traces = _importing(scenario)  # whose table may describe its instances too
    settings = {
        "table": table and str(table),
        "stamps": table and _stamps(table),
        "groups": list(feature_recipes(scenario)),
    }
    yield Job(
        "join_features",
        scenario.name,
        settings | {"key": scenario.settings.columns.get("instance"), "traces": traces},
    )


def _run_jobs(scenario: ResolvedScenario, experiment: Experiment) -> Iterator[Job]:
    config = experiment.config
    if isinstance(scenario, ImportedScenario):
        script = "import_traces" if scenario.curves else "import_runs"
        yield Job(script, scenario.name, _importing(scenario))
    elif isinstance(scenario, SolvingScenario):
        request, identity = scenario.request, None
        if request.is_external:
            yield Job("identify_solver", scenario.solver_name, _solver_settings(scenario))
        else:
            identity = identify(request.solver, config.store).identity
        wanted = {"request": request.model_dump(mode="json")}
        cluster, instances = config.cluster.model_dump(), _listing(scenario.instances, config)
        peers = digest([_demands(peer, config) for peer in peers_of(scenario, experiment)])
        planning = {"identity": identity, "cluster": cluster, "peers": peers}
        yield Job("plan_round", scenario.name, wanted | planning)
        if races := scenario.settings.races:
            counts = races.model_dump(exclude={"cores"})
            yield Job("race", scenario.name, wanted | counts | {"identity": identity})
        yield Job("try_solver", scenario.name, wanted | {"instances": instances.settings})


def _importing(scenario: ImportedScenario) -> dict[str, Any]:
    source = Path(str(scenario.settings.imported_from))
    return {"source": str(source), "stamps": digest(_stamps(source)), "reading": scenario.reading}


def _demands(scenario: SolvingScenario, config: Config) -> list[Any]:
    """Peers all plan afresh when any of them changes, so that their rounds stay in step."""
    if (aim := scenario.request.aim) is None:
        return []
    optima = stamp(aim.optima) if isinstance(aim.optima, Path) else None
    listing = _listing(scenario.instances, config).settings
    return [scenario.request.model_dump(mode="json"), optima, listing]


def _model_jobs(scenario: ResolvedScenario, config: Config) -> Iterator[Job]:
    name, settings, table = scenario.name, scenario.settings, _feature_table(scenario)
    # What a saved model needs in order to get the same features for a new instance.
    sources = {
        "groups": [g.model_dump() for g in groups_of(scenario) if g.name not in scenario.withheld],
        "command": settings.features_command,
        "table": table and str(table),
    }
    evaluation = {
        "models": list(scenario.models.items()),
        "paper_group": scenario.problem.paper_group,
        "withheld": scenario.withheld,
        "cores": settings.forecast_cores,
        "seed": config.seed,
    }
    regressors = [entry.module for entry in REGRESSORS.values()]
    extrapolate = settings.extrapolate and settings.extrapolate.model_dump()
    studies = {"extrapolate": extrapolate, "weigh_features": settings.weigh_features}
    yield Job("fit_distributions", name, {"families": settings.families})
    yield Job("train_model", name, {"sources": sources, "withheld": scenario.withheld})
    yield Job("cross_validate", name, evaluation | {"folds": settings.folds}, regressors)
    yield Job("diagnose_model", name, evaluation | studies, regressors)


def _feature_table(scenario: ResolvedScenario) -> Path | None:
    """An ASlib folder brings its own."""
    settings = scenario.settings
    if settings.features_from or not settings.runs_from:
        return settings.features_from
    return settings.runs_from if stamp(settings.runs_from / "feature_values.arff") else None


def _stamps(source: Path) -> list[Any]:
    return [stamp(path) for path in (sorted(source.rglob("*")) if source.is_dir() else [source])]


def _solver_settings(scenario: SolvingScenario) -> dict[str, Any]:
    """`revision` moves on when a file that the solver was last found to use has changed."""
    solver, revision = scenario.request.solver, ""
    if known := last_identified(scenario.solver_name):
        found, revision = known
        if found.changed_file():
            revision = digest([stamp(Path(path)) for path in found.stamps])
    return {
        "solver": solver,
        "store": str(scenario.request.store),
        "revision": revision,
        "files": scenario.solver_files,
    }


def last_identified(solver_name: str) -> tuple[Identified, str] | None:
    path = Path(WORK, "solvers", f"{solver_name}.json")
    if not path.exists():
        return None
    saved = read_json(path)
    return Identified(saved["identity"], saved["stamps"]), saved["revision"]
