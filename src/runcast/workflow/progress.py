"""How far an experiment is and what the rest will cost, read from the store."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from runcast.config.experiment import Experiment, SolvingScenario
from runcast.instances.manifest import describe_files
from runcast.runs.identity import identify
from runcast.runs.merge import Merged, merge_parts
from runcast.runs.plan import (
    longest_run_seconds,
    missing_runs,
    seconds_left,
    without_later_blocks,
    worker_count,
)
from runcast.runs.request import Request
from runcast.runs.targets import Targets
from runcast.runs.trial import RUN_SECONDS, faults_in_trial
from runcast.tables import read_table
from runcast.workflow.outline import PILOT_WORKERS_ON_A_CLUSTER, WORK
from runcast.workflow.relations import trusted_by
from runcast.workflow.stages import last_identified


def status_table(experiment: Experiment) -> pd.DataFrame:
    rows = []
    for part in _parts(experiment):
        done, total = part.runs[part.runs.settled], len(part.runs) + part.unlisted
        left = total - len(done)
        rows.append(
            {
                "scenario": part.name,
                "runs": total,
                "done": len(done),
                "solved": (done.status == "solved").sum(),
                "censored": (done.status == "cutoff").sum(),
                "failed": done.status.isin(["error", "memout"]).sum(),
                "left": left,
                "cpu_hours_done": done.spent.sum() / 3600,
                "cpu_hours_left": part.left()[1] / 3600,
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
    for part in _parts(experiment):
        name, trial = part.name, trials[trials.scenario == part.request.scenario]
        (count, seconds), basis = part.left(), "stored runs"
        longest = longest_run_seconds(trial.astype({"steps": float}), part.request)
        if part.runs.settled.sum() <= len(trial) and count and part.request.aim:
            seconds, basis = count * longest, "the cutoff (an upper bound)"
        elif part.runs.settled.sum() <= len(trial) and count:
            by_instance = trial.groupby("instance").seconds.mean()
            seconds = min(count, part.worth) * min(by_instance.mean(), longest)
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


class Part(NamedTuple):
    name: str
    request: Request
    runs: pd.DataFrame  # of the instances that exist so far
    unlisted: int  # runs of the others
    # The adaptive design's later runs cost as much as so many full runs, of so many seconds.
    worth: float = math.inf
    full_seconds: float = math.nan

    def left(self) -> tuple[int, float]:
        """The runs still to make, and their CPU time."""
        if self.runs.empty:
            return self.unlisted, math.nan if self.unlisted else 0.0
        seconds = seconds_left(self.runs, self.request)
        seconds += self.unlisted and self.unlisted * self.runs.spent.mean()
        if not self.runs.due.all():  # those are reckoned at a cutoff that is still to fall
            least = seconds_left(without_later_blocks(self.runs), self.request)
            allowed = self.worth * self.full_seconds - self.runs.spent.sum()
            seconds = np.fmin(seconds, max(allowed, least))
        return len(missing_runs(self.runs)) + self.unlisted, seconds


def _parts(experiment: Experiment) -> Iterator[Part]:
    nothing = pd.DataFrame({"settled": np.zeros(0, bool), "status": [], "spent": []})
    for name, scenario in experiment.solving.items():
        merged, listed = _stored_runs(scenario, experiment)
        for part in scenario.request.parts:
            ladder, count = (
                part.ladder if part.part == "adaptive" else None,
                scenario.instances.count,
            )
            yield Part(
                name if part.part == "full" else f"{name} ({part.part})",
                part,
                merged[part.part].runs if merged else nothing,
                (count - listed) * part.runs,
                count * ladder.worth_in_full_runs if ladder else math.inf,
                merged["full"].runs.spent.mean() if "full" in merged else math.nan,
            )


def _stored_runs(
    scenario: SolvingScenario, experiment: Experiment
) -> tuple[dict[str, Merged], int]:
    """Also the number of instances that they are of."""
    instances, request = scenario.instances, scenario.request
    files = instances.files
    if instances.generator:
        paths = instances.generator.paths(instances.name, request.seed, request.store)
        files = {name: path for name, path in paths.items() if path.exists()}
    identity = _identity(scenario)
    if not files or identity is None:
        return {}, 0
    manifest, trusted = _manifest(scenario, files), trusted_by(scenario, experiment)
    peers = (_identity(one) for one in experiment.solving.values() if one.solver_name in trusted)
    targets = Targets.of(request, identity, filter(None, peers), manifest)
    return merge_parts(request, identity, manifest, targets), len(files)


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
