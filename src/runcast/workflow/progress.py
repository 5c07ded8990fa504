"""How far an experiment is and what the rest will cost, read from the store."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from runcast.config.experiment import Experiment, SolvingScenario
from runcast.instances.manifest import describe_files, generated_paths
from runcast.runs.identity import identify
from runcast.runs.merge import merge_runs
from runcast.runs.plan import longest_run_seconds, missing_runs, seconds_left, worker_count
from runcast.runs.trial import RUN_SECONDS, faults_in_trial
from runcast.tables import read_table
from runcast.workflow.outline import PILOT_WORKERS_ON_A_CLUSTER, WORK
from runcast.workflow.stages import last_identified


def status_table(experiment: Experiment) -> pd.DataFrame:
    rows = []
    for name, scenario in _parts(experiment):
        runs, total = _stored_runs(scenario), _total(scenario)
        done = runs[runs.settled]
        left = total - len(done)
        rows.append(
            {
                "scenario": name,
                "runs": total,
                "done": len(done),
                "solved": (done.status == "solved").sum(),
                "censored": (done.status == "cutoff").sum(),
                "failed": done.status.isin(["error", "memout"]).sum(),
                "left": left,
                "cpu_hours_done": done.spent.sum() / 3600,
                "cpu_hours_left": _seconds_left(runs, scenario)[1] / 3600,
            }
        )
    return pd.DataFrame(rows)


def read_trials(experiment: Experiment) -> tuple[pd.DataFrame, list[str]]:
    trials = {name: read_table(Path(WORK, "trials", f"{name}.csv")) for name in experiment.solving}
    faults = [
        fault
        for name, trial in trials.items()
        for fault in faults_in_trial(trial, experiment.solving[name].request)
    ]
    table = pd.concat(trials, names=["scenario"]).reset_index(0)
    return table.astype({"steps": "Int64", "trace_points": "Int64"}), faults


def cost_table(experiment: Experiment, trials: pd.DataFrame) -> pd.DataFrame:
    """Stored runs, once there are more of them than the trial made, give the better estimate."""
    rows = []
    for name, scenario in _parts(experiment):
        trial, runs = trials[trials.scenario == scenario.name], _stored_runs(scenario)
        count, seconds = _seconds_left(runs, scenario)
        longest, basis = (
            longest_run_seconds(trial.astype({"steps": float}), scenario.request),
            "stored runs",
        )
        if runs.settled.sum() <= len(trial) and count:
            by_instance = trial.groupby("instance").seconds.mean()
            seconds = count * min(by_instance.mean(), longest)
            cut_short = (trial.status == "cutoff").any() and longest > RUN_SECONDS
            basis = "trial (a lower bound)" if cut_short else "trial"
        if not trial.status.isin(["solved", "cutoff"]).any():
            seconds, basis = math.nan, "nothing: every trial failed"
        workers = worker_count(
            seconds, count, experiment.config.cluster, PILOT_WORKERS_ON_A_CLUSTER
        )
        rows.append(
            (name, count, seconds / 3600, count * longest / 3600, workers if count else 0, basis)
        )
    columns = ["scenario", "runs_left", "cpu_hours", "cpu_hours_at_most", "jobs", "estimated_from"]
    return pd.DataFrame(rows, columns=columns)


def _parts(experiment: Experiment) -> Iterator[tuple[str, SolvingScenario]]:
    for name, scenario in experiment.solving.items():
        for part in scenario.request.parts:
            yield f"{name} (short)" if part.first_run else name, replace(scenario, request=part)


def _total(scenario: SolvingScenario) -> int:
    return scenario.instances.count * scenario.request.runs


def _seconds_left(runs: pd.DataFrame, scenario: SolvingScenario) -> tuple[int, float]:
    """The runs still to make and their CPU time, those of instances not yet generated included."""
    unlisted = _total(scenario) - len(runs)
    if runs.empty:
        return unlisted, math.nan
    seconds = seconds_left(runs, scenario.request)
    return len(missing_runs(runs)) + unlisted, seconds + (unlisted and unlisted * runs.spent.mean())


def _stored_runs(scenario: SolvingScenario) -> pd.DataFrame:
    instances, request = scenario.instances, scenario.request
    files = instances.files
    if instances.generator:
        paths = generated_paths(instances.name, instances.generator, request.seed, request.store)
        files = {name: path for name, path in paths.items() if path.exists()}
    identity = _identity(scenario)
    if not files or identity is None:
        return pd.DataFrame({"settled": np.zeros(0, bool), "status": [], "spent": []})
    return merge_runs(request, identity, _manifest(scenario, files)).runs


def _manifest(scenario: SolvingScenario, files: dict[str, Path]) -> pd.DataFrame:
    """The workflow's own table spares reading every instance, while it is up to date."""
    listed = Path(WORK, "instances", f"{scenario.instances.name}.csv")
    if listed.exists() and all(p.stat().st_ctime < listed.stat().st_mtime for p in files.values()):
        manifest = read_table(listed)
        if list(manifest.path) == list(map(str, files.values())):
            return manifest
    return describe_files(files, scenario.instances.problem)


def _identity(scenario: SolvingScenario) -> dict[str, Any] | None:
    solver = scenario.request.solver
    if not (solver.get("conda") or solver.get("modules")):
        return identify(solver, scenario.request.store).identity
    known = last_identified(scenario.solver_name)
    return known[0].identity if known and not known[0].changed_file() else None
