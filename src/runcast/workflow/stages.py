"""The settings of each stage: all that its output depends on, besides other stages' output."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from runcast.config.experiment import Experiment, ResolvedScenario
from runcast.files import digest, read_json, stamp
from runcast.registry import FEATURE_GROUPS, GENERATORS, PROBLEMS, REGRESSORS, group_settings
from runcast.runs.identity import Identified, identify
from runcast.runs.solver_files import file_digests, named_files
from runcast.workflow.fingerprint import fingerprint
from runcast.workflow.location import PACKAGE, WORKFLOW
from runcast.workflow.outline import WORK

StageSettings = dict[str, dict[str, dict[str, Any]]]  # by script, then by the job's wildcards


def stage_settings(experiment: Experiment) -> StageSettings:
    stages: StageSettings = defaultdict(dict)
    config = experiment.config

    def add(script: str, scope: str, *code: str | Path, **settings: Any) -> None:
        settings["code"] = fingerprint(WORKFLOW / "scripts" / f"{script}.py", *code)
        stages[script][scope] = settings

    store, seed = str(config.store), config.seed
    for name, found in {
        s.instances.name: s.instances for s in experiment.scenarios.values()
    }.items():
        reader = PROBLEMS[found.problem].format.module
        common = {"name": name, "problem": found.problem, "store": store}
        if generator := found.generator:
            code = GENERATORS[generator.generator].module
            add(
                "list_instances",
                name,
                reader,
                code,
                generator=generator.model_dump(),
                seed=seed,
                **common,
            )
        else:
            files = [(instance, str(path)) for instance, path in found.files.items()]
            stamps = digest([stamp(path) for path in found.files.values()])
            add("list_instances", name, reader, files=files, stamps=stamps, **common)

    for name, scenario in experiment.scenarios.items():
        settings, request = scenario.settings, scenario.request
        sources = feature_sources(scenario)
        for source, recipe in sources.items():
            add("compute_features", f"{scenario.instances.name}/{source}", store=store, **recipe)
        table = settings.features_from
        add("join_features", name, table=table and str(table), stamp=table and stamp(table))

        identity = None if request.is_external else identify(request.solver, config.store).identity
        if request.is_external:
            add("identify_solver", scenario.solver_name, **_solver_settings(scenario))
        wanted = request.model_dump(mode="json")
        add(
            "plan_round",
            name,
            request=wanted,
            identity=identity,
            cluster=config.cluster.model_dump(),
        )
        add(
            "try_solver",
            name,
            request=wanted,
            instances=stages["list_instances"][scenario.instances.name],
        )

        analysis = {"measure": request.measure, "families": settings.families}
        add("fit_distributions", name, **analysis)
        add(
            "train_model",
            name,
            problem=request.problem,
            sources=described_sources(scenario),
            **analysis,
        )
        add(
            "cross_validate",
            name,
            *(entry.module for entry in REGRESSORS.values()),
            models=list(scenario.models.items()),
            paper_group=PROBLEMS[request.problem].paper_group,
            cores=settings.cores,
            folds=settings.folds,
            seed=seed,
            **analysis,
        )

    described = [
        {"name": name, "solver": s.solver_name, "instances": s.instances.name}
        | s.request.model_dump(include={"limits", "measure"})
        for name, s in experiment.scenarios.items()
    ]
    add("write_report", "all", *(PACKAGE / "report" / "templates").iterdir(), scenarios=described)
    return stages


def feature_sources(scenario: ResolvedScenario) -> dict[str, dict[str, Any]]:
    """`version` names the folder in which the store keeps a source's features."""
    sources: dict[str, dict[str, Any]] = {
        group: {"group": group, "version": fingerprint(FEATURE_GROUPS[group].module)}
        for group in scenario.groups
    }
    if command := scenario.settings.features_command:
        files, parser = file_digests(named_files(command)), "runcast.instances.foreign_features"
        version = digest([command, files, fingerprint(parser)])
        sources[f"command-{digest(command)[:8]}"] = {"command": command, "version": version}
    return sources


def described_sources(scenario: ResolvedScenario) -> dict[str, Any]:
    """What a saved model needs in order to get the same features for a new instance."""
    table = scenario.settings.features_from
    return {
        "groups": {group: group_settings(group) for group in scenario.groups},
        "command": scenario.settings.features_command,
        "table": table and str(table),
    }


def _solver_settings(scenario: ResolvedScenario) -> dict[str, Any]:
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
