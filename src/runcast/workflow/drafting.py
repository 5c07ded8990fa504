"""From config to the outline, in the Snakemake process that the user started."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from runcast.config.experiment import (
    Experiment,
    InstanceSet,
    ResolvedScenario,
    SolvingScenario,
    load_experiment,
)
from runcast.config.schema import Races
from runcast.errors import RuncastError
from runcast.files import DECOMPRESSORS, digest, read_json, stamp, write_json
from runcast.registry import OTHER, SOLVERS
from runcast.runs.plan import SECONDS_PER_UNTIMED_STEP
from runcast.runs.request import Request
from runcast.runs.solver_files import module_loading
from runcast.workflow.feature_sources import feature_sources
from runcast.workflow.outline import FROZEN, STATE, Outline
from runcast.workflow.relations import leaders_of, peers_of, rivals, trusted_by
from runcast.workflow.stages import stage_settings

WORKER_MB = 1000
MEMORY_PER_FILE_BYTE = 20


def draft_outline(
    config_files: Sequence[Path], overrides: Mapping[str, Any] | None, uses_conda: bool
) -> Outline:
    experiment = load_experiment(config_files or [Path("config.yaml")], overrides)
    scenarios = experiment.scenarios
    solvers = {s.solver_name: _environment(s.request.solver) for s in experiment.solving.values()}
    for name, environment in solvers.items():
        if environment["conda"] and not uses_conda:
            raise RuncastError(f"the solver {name} has a conda environment; add --sdm conda")
    return Outline(
        store=str(experiment.config.store),
        wall_minutes=experiment.config.cluster.wall_minutes,
        settings=_write_settings(experiment),
        instance_sets={
            name: {"count": found.count, "mem_mb": _instance_memory(found)}
            for name, found in experiment.instance_sets.items()
        },
        solvers=solvers,
        rivals=[one.name for members in rivals(experiment).values() for one in members],
        scenarios={name: _scenario(scenario, experiment) for name, scenario in scenarios.items()},
    )


def _write_settings(experiment: Experiment) -> dict[str, dict[str, str]]:
    """A file that was not in force last time is written afresh, so that its job is out of date."""
    last = read_json(FROZEN)["settings"] if FROZEN.exists() else {}
    files: dict[str, dict[str, str]] = {}
    for script, jobs in stage_settings(experiment).items():
        for scope, settings in jobs.items():
            path = STATE / script / f"{digest([scope, settings])}.json"
            if last.get(script, {}).get(scope) != str(path) or not path.exists():
                write_json(path, settings)
            files.setdefault(script, {})[scope] = str(path)
    return files


def _environment(solver: dict[str, Any]) -> dict[str, Any]:
    conda = solver.get("conda")
    return {
        "external": "command" in solver,
        "in_our_env": "builtin" in solver and not SOLVERS[solver["builtin"]].is_extra,
        # Snakemake would look for a relative path beside the rule, not beside the config.
        "conda": str(Path(conda).absolute()) if conda and Path(conda).exists() else conda,
        "load": solver.get("modules") and module_loading(solver["modules"]),
    }


def _scenario(scenario: ResolvedScenario, experiment: Experiment) -> dict[str, Any]:
    known: dict[str, Any] = {
        "instances": scenario.settings.instances,
        "sources": list(feature_sources(scenario)),
    }
    known["has_curves"] = scenario.curves is not None
    if not isinstance(scenario, SolvingScenario):
        return known | {"analysis_mb": 2 * WORKER_MB}
    slurm, request = scenario.settings.slurm, scenario.request
    races = scenario.settings.races
    placement = {
        "slurm_partition": slurm.partition,
        "slurm_account": slurm.account,
        "constraint": slurm.constraint,
    }
    builtin = SOLVERS.get(request.solver.get("builtin", ""))
    solver_mb = builtin.spare_mb if builtin else scenario.settings.memory_mb
    return known | {
        "solver": scenario.solver_name,
        "after": leaders_of(scenario, experiment),
        "races": races.cores if races else [],
        "race_minutes": races and _race_minutes(races, request),
        "peers": [peer.name for peer in peers_of(scenario, experiment)],
        "trusted": trusted_by(scenario, experiment),
        "placement": {key: value for key, value in placement.items() if value},
        "worker_mb": _instance_memory(scenario.instances) + solver_mb,
        "analysis_mb": 1000
        + (request.runs + request.short_runs) * scenario.instances.count // 2500,
    }


def _race_minutes(races: Races, request: Request) -> float:
    """Each race is made twice, and at worst goes to the cutoff."""
    longest = request.cutoff.seconds
    if not request.is_external and not request.aim:
        longest = min(longest, request.cutoff.steps * SECONDS_PER_UNTIMED_STEP)
    return min(10 + 2 * races.count * races.instances * (longest + 1) / 60, 10**6)


def _instance_memory(instances: InstanceSet) -> int:
    if instances.generator:
        largest = instances.generator.file_bytes
    elif instances.problem == OTHER:
        largest = 0
    else:  # text compresses about five-fold
        largest = max(
            (stamp(p) or [0])[0] * (5 if p.suffix.lower() in DECOMPRESSORS else 1)
            for p in instances.files.values()
        )
    return WORKER_MB + MEMORY_PER_FILE_BYTE * largest // 2**20
