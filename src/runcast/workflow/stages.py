"""The settings of each stage: all that its output depends on, besides other stages' output."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from runcast.config.experiment import Experiment, ResolvedScenario
from runcast.files import digest, read_json, stamp
from runcast.registry import FEATURE_GROUPS, GENERATORS, PROBLEMS, REGRESSORS
from runcast.runs.command import ExternalSolver
from runcast.runs.identity import Identified, file_digests, files_behind, identify, named_files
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

        solver = None if request.is_external else identify(request.solver)
        if request.is_external:
            add("identify_solver", scenario.solver_name, **_solver_settings(scenario))
        wanted = request.model_dump(mode="json")
        add("plan_round", name, request=wanted, solver=solver, cluster=config.cluster.model_dump())
        add(
            "try_solver",
            name,
            request=wanted,
            instances=stages["list_instances"][scenario.instances.name],
        )

        analysis = {"measure": request.measure, "families": settings.families}
        add("fit_distributions", name, **analysis)
        add("train_model", name, problem=request.problem, groups=scenario.groups, **analysis)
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


def _solver_settings(scenario: ResolvedScenario) -> dict[str, Any]:
    """The solver's files can be found only inside its environment, so the last finding is checked.

    `revision` moves on when one of them has changed, and otherwise stays what it was.
    """
    solver, revision = scenario.request.solver, ""
    if known := last_identified(scenario.solver_name):
        found, revision = known
        if found.changed_file():
            revision = digest([stamp(Path(path)) for path in found.stamps])
    has_own_environment = solver.get("conda") or solver.get("modules")
    # Outside one, the command may have come to name other files, as when the PATH has changed.
    files = [] if has_own_environment else sorted(map(str, files_behind(ExternalSolver(**solver))))
    return {"solver": solver, "revision": revision, "files": files}


def last_identified(solver_name: str) -> tuple[Identified, str] | None:
    path = Path(WORK, "solvers", f"{solver_name}.json")
    if not path.exists():
        return None
    saved = read_json(path)
    return Identified(*saved["found"]), saved["revision"]
