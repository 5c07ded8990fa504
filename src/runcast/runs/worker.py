"""One time-boxed worker: it makes the runs of its task that are not yet stored."""

import itertools
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from runcast.errors import RuncastError, changed_meanwhile
from runcast.files import stamp
from runcast.parallel import Progress
from runcast.registry import PROBLEMS
from runcast.runs import health
from runcast.runs.hardware import cpu_model
from runcast.runs.identity import Identified
from runcast.runs.locks import locked
from runcast.runs.outcome import Outcome
from runcast.runs.request import Request
from runcast.runs.runners import open_solver
from runcast.runs.store import SegmentWriter, read_batches, solver_folder
from runcast.settings import Settings


class Task(Settings):
    name: str
    request: Request
    solver: Identified
    paths: dict[str, Path]  # by the instance's key
    seeds: dict[str, list[int]]
    box_seconds: float  # no run is begun after this long
    sound_runs: int  # that the scenario had before, to weigh crashes against
    is_retry: bool  # of a scenario that mostly crashed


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
        SegmentWriter(request.store, task.solver.identity, task.name, request.cutoff) as writer,
    ):
        seeds, monitor = _still_missing(task), _Monitor(task)
        progress = Progress(f"{request.scenario} runs", sum(map(len, seeds.values())))
        for key, seed, outcome in _make_runs(task, seeds):
            writer.add(key, seed, outcome)
            monitor.note(key, outcome)
            progress.advance()
        monitor.check_crashes(least_runs=1 if task.is_retry else health.RUNS_BEFORE_JUDGING)


def _still_missing(task: Task) -> dict[str, list[int]]:
    """Less what earlier attempts at this task stored. Their crashes count only if they were few."""
    folder = solver_folder(task.request.store, task.solver.identity)
    sound: set[Any] = set()
    crashed: set[Any] = set()
    for key, batch in read_batches(folder, task.seeds, task.name):
        for seed, status in zip(batch["seed"], batch["status"], strict=True):
            (crashed if status == "error" else sound).add((key, seed))
    done = sound if len(crashed) > len(sound) + task.sound_runs else sound | crashed
    return {key: [s for s in seeds if (key, s) not in done] for key, seeds in task.seeds.items()}


def _make_runs(task: Task, seeds: dict[str, list[int]]) -> Iterator[tuple[str, int, Outcome]]:
    request, cutoff = task.request, task.request.cutoff
    file_format = PROBLEMS[request.problem].format.load()()
    deadline = None
    with open_solver(request.solver, file_format) as bind:
        for key, block in _in_passes(seeds):
            path = task.paths[key]
            watched = Identified({}, {**task.solver.stamps, str(path): stamp(path)})
            loaded = file_format.load(path)
            if getattr(loaded, request.key_column) != key:
                raise changed_meanwhile(path)
            run = bind(path, loaded.instance)
            deadline = deadline or time.monotonic() + task.box_seconds
            for seed in block:
                outcome = run(seed, cutoff)
                if request.is_external and (changed := watched.changed_file()):
                    raise changed_meanwhile(Path(changed))
                yield key, seed, outcome
                if time.monotonic() > deadline:
                    return


def _in_passes(seeds: dict[str, list[int]]) -> Iterator[tuple[str, list[int]]]:
    """Visit every instance with ever larger blocks, so that the early runs are a fair sample."""
    for start, end in itertools.pairwise([0, 2, 16, 256, 2**62]):
        yield from ((key, block) for key, own in seeds.items() if (block := own[start:end]))


class _Monitor:
    def __init__(self, task: Task) -> None:
        self.task, self.scenario = task, task.request.scenario
        self.made = self.crashed = 0
        self.last_crash: str | None = None
        self.doubts_seed = task.request.doubts_seed
        self.steps: defaultdict[str, list[float]] = defaultdict(list)

    def note(self, key: str, outcome: Outcome) -> None:
        self.made += 1
        if outcome.status == "error":
            self.crashed, self.last_crash = self.crashed + 1, outcome.output
            self.check_crashes(health.RUNS_BEFORE_JUDGING)
        elif outcome.steps is None:
            if self.task.request.measure == "steps" and outcome.status != "memout":
                raise health.reports_no_steps(self.scenario, outcome.status, outcome.output)
        elif self.doubts_seed and outcome.status == "solved":
            self.steps[key].append(outcome.steps)
            self.doubts_seed = self.steps[key][0] == outcome.steps and self.made < 1000
            if self.doubts_seed and health.ignores_seed(self.steps.values()):
                raise health.seed_is_ignored(self.scenario)

    def check_crashes(self, least_runs: int) -> None:
        if self.made >= least_runs and 2 * self.crashed > self.made + self.task.sound_runs:
            raise health.mostly_crashes(self.scenario, self.crashed, self.made, self.last_crash)
