"""One time-boxed worker: it makes the runs of its task that are not yet stored."""

import itertools
import random
import socket
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from runcast.errors import RuncastError, changed_meanwhile
from runcast.files import digest, stamp
from runcast.parallel import Progress
from runcast.registry import PROBLEMS
from runcast.runs import health
from runcast.runs.hardware import cpu_model
from runcast.runs.identity import Identified, identify
from runcast.runs.locks import locked
from runcast.runs.outcome import Cutoff, Outcome
from runcast.runs.request import Request
from runcast.runs.runners import open_solver
from runcast.runs.store import SegmentWriter, read_batches, solver_folder
from runcast.runs.targets import Targets
from runcast.settings import Settings


class Task(Settings):
    name: str
    request: Request
    identity: dict[str, Any]
    paths: dict[str, Path]  # by the instance's key
    seeds: dict[str, list[int]]
    limits: dict[str, float] = {}  # in the request's measure
    box_seconds: float  # no run is begun after this long
    sound_runs: int  # that the scenario had before, to weigh crashes against
    is_retry: bool  # of a scenario that mostly crashed
    targets: Targets | None = None

    def cutoff_for(self, key: str) -> Cutoff:
        return self.request.lowered(self.limits[key]) if key in self.limits else self.request.cutoff


def work(task: Task) -> None:
    request = task.request
    if request.cpu_model not in (None, cpu_model()):
        raise RuncastError(
            f"{request.scenario}: this node's CPU is {cpu_model()!r}, not its cpu_model; "
            "choose the nodes with `slurm: {constraint: ...}`"
        )
    # A worker of a killed workflow may live on. Its successor waits, and then skips its runs.
    with (
        locked(request.lock, "the planning of a round", shared=True),
        locked(request.lock.with_name(f"{request.scenario}@{task.name[-4:]}"), "an earlier worker"),
        SegmentWriter(request.store, task.identity, task.name, request.cutoff) as writer,
    ):
        seeds, monitor = _still_missing(task), _Monitor(task)
        progress = Progress(f"{request.scenario} runs", sum(map(len, seeds.values())))
        for key, seed, outcome, cutoff in _make_runs(task, seeds):
            writer.add(key, seed, outcome, cutoff)
            monitor.note(key, outcome)
            progress.advance()
        monitor.check_crashes(least_runs=1 if task.is_retry else health.RUNS_BEFORE_JUDGING)


def _still_missing(task: Task) -> dict[str, list[int]]:
    """Less what earlier attempts at this task stored. Their crashes count only if they were few."""
    folder = solver_folder(task.request.store, task.identity)
    sound: set[Any] = set()
    crashed: set[Any] = set()
    for key, batch in read_batches(folder, task.seeds, task.name):
        for seed, status in zip(batch["seed"], batch["status"], strict=True):
            (crashed if status == "error" else sound).add((key, seed))
    done = sound if len(crashed) > len(sound) + task.sound_runs else sound | crashed
    return {key: [s for s in seeds if (key, s) not in done] for key, seeds in task.seeds.items()}


def _make_runs(
    task: Task, seeds: dict[str, list[int]]
) -> Iterator[tuple[str, int, Outcome, Cutoff]]:
    request, aims = task.request, task.request.part != "long"
    file_format = PROBLEMS[request.problem].file_format()
    deadline, solver = None, _confirmed_solver(task)
    with open_solver(request.solver, file_format, request.store, bool(request.traced_runs)) as bind:
        for key, block in _in_passes(seeds):
            path = task.paths[key]
            seen, loaded = stamp(path), file_format.load(path)
            if getattr(loaded, request.key_column) != key:
                raise changed_meanwhile(path)
            run, cutoff = bind(path, loaded.instance), task.cutoff_for(key)
            deadline = deadline or time.monotonic() + task.box_seconds
            for seed in block:
                target = task.targets.target(loaded.digest) if task.targets and aims else None
                outcome = run(seed, cutoff, target)
                if request.is_external and stamp(path) != seen:
                    seen = stamp(path)
                    if file_format.load(path).bytes_digest != key:
                        raise changed_meanwhile(path)
                if changed := solver.changed_file():
                    solver = _confirmed_solver(task, changed)
                if task.targets:
                    task.targets.note(loaded.digest, outcome.trace)
                yield key, seed, outcome, cutoff
                if time.monotonic() > deadline:
                    return


def _confirmed_solver(task: Task, changed: str | None = None) -> Identified:
    """Content decides, since each node may have its own copy of a program, with its own dates."""
    found = identify(task.request.solver, task.request.store)
    if digest(found.identity) == digest(task.identity):
        return found
    if changed:
        raise changed_meanwhile(changed)
    raise RuncastError(
        f"{task.request.scenario}: the solver on {socket.gethostname()} is not the one that was "
        "planned for. If it has changed, run the workflow again. If nodes have builds of their "
        "own, give the solver a `version`"
    )


def _in_passes(seeds: dict[str, list[int]]) -> Iterator[tuple[str, list[int]]]:
    """Visit the instances in random order, in ever larger blocks: early runs are a fair sample."""
    order = random.sample(list(seeds), len(seeds))
    for start, end in itertools.pairwise([0, 1, 2, 32, 2**62]):
        yield from ((key, block) for key in order if (block := seeds[key][start:end]))


class _Monitor:
    def __init__(self, task: Task) -> None:
        self.task, self.scenario = task, task.request.scenario
        self.made = self.crashed = 0
        self.last_crash: str | None = None
        # Under a low cutoff only the fastest runs finish, and those may well tie.
        self.doubts_seed = task.request.doubts_seed and not task.request.is_short
        self.steps: defaultdict[str, list[float | None]] = defaultdict(list)

    def note(self, key: str, outcome: Outcome) -> None:
        self.made += 1
        if outcome.status == "error":
            self.crashed, self.last_crash = self.crashed + 1, outcome.output
            # Two deviations above a half, so that an unlucky start stops nothing.
            self.check_crashes(health.RUNS_BEFORE_JUDGING, margin=2 * self.made**0.5)
        is_uncounted = outcome.steps is None and outcome.status in ("solved", "cutoff")
        if is_uncounted and self.task.request.measure == "steps":
            raise health.reports_no_steps(self.scenario, outcome.status, outcome.output)
        if self.doubts_seed:
            self.steps[key].append(outcome.steps if outcome.status == "solved" else None)
            if len(self.steps[key]) > 1:
                verdict = health.ignores_seed(self.steps.values(), len(self.task.seeds))
                if verdict:
                    raise health.seed_is_ignored(self.scenario)
                self.doubts_seed = verdict is None and self.made < len(self.task.seeds) + 200

    def check_crashes(self, least_runs: int, margin: float = 0) -> None:
        if self.made >= least_runs and 2 * self.crashed > self.made + self.task.sound_runs + margin:
            raise health.mostly_crashes(self.scenario, self.crashed, self.made, self.last_crash)
