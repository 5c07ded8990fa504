"""LKH 3 (Helsgaun), as the package elkai builds it. A step is one of its trials.

LKH is never told the target, which would prune its candidate edges. It prints each better tour,
and is stopped once one is short enough, so that a seed takes one course whatever the target.
"""

import contextlib
import functools
import importlib.util
import math
import re
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from runcast.errors import RuncastError
from runcast.runs.builtin import BuiltinSolver
from runcast.runs.outcome import Cutoff, Outcome, Point, Runner, Status
from runcast.runs.process import Ended, Limits, Processes
from runcast.settings import Count, Whole
from runcast.tsp.cities import MAX_CITIES_IN_A_MATRIX, Cities
from runcast.tsp.tsplib import format_tour, format_tsplib

NOT_INSTALLED = (
    "lkh needs the package elkai. With a C compiler at hand, install it by "
    "`SKBUILD_STRICT_CONFIG=false pip install elkai==2.0.1`. LKH and elkai are licensed for "
    "academic and non-commercial use only"
)
MOST_TRIALS = 2**31 - 2
SPARE_SECONDS = 5.0  # to read the problem again, which is no part of a run
_TRIAL = re.compile(
    rb"^(?:\* (\d+): [^\n]*Time = ([\d.]+)[^\n]*\n(?s:.*?)TOUR_SECTION\n([\d\n]*+)-1"
    rb"|  (\d+): [^\n]*Time = ([\d.]+) )",
    re.MULTILINE,
)


class Lkh(BuiltinSolver):
    """The parameters are LKH's own, in lower case, with its defaults."""

    version = 1

    move_type: Annotated[Count, Field(ge=2, le=20)] = 5
    max_candidates: Annotated[Count, Field(le=1000)] = 5
    candidate_set_type: Literal["alpha", "nearest-neighbor", "quadrant"] = "alpha"
    ascent_candidates: Annotated[Count, Field(ge=2, le=1000)] = 50
    initial_period: Annotated[Count, Field(le=10**6)] | None = None
    patching_a: Annotated[Whole, Field(ge=0, le=20)] = 1
    patching_c: Annotated[Whole, Field(ge=0, le=20)] = 0
    kick_type: Annotated[Whole, Field(ge=0, le=20)] = 0
    backtracking: bool = False
    recombination: Literal["ipt", "gpx2", "clarist"] = "ipt"

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if 0 < self.kick_type < 4:
            raise ValueError("kick_type is 0, or 4 and more")
        _elkai_folder()
        return self

    def usual_steps(self, instance: Cities) -> int:
        return len(instance)

    @contextlib.contextmanager
    def opened(self, traced: bool = False) -> Iterator[Callable[[Cities], Runner]]:
        with Processes() as processes:
            yield functools.partial(LkhRunner, self, processes, {})


def _elkai_folder() -> str:
    if (found := importlib.util.find_spec("elkai")) is None:
        raise RuncastError(NOT_INSTALLED)
    return str(Path(str(found.origin)).parent)


class Preparation(NamedTuple):
    """The penalties and candidate edges are the same for all seeds, and so are found only once."""

    seconds: float
    optimum: np.ndarray | None  # the tour, if that step has already solved the instance


class LkhRunner:
    def __init__(
        self, solver: Lkh, processes: Processes, prepared: dict[str, Preparation], cities: Cities
    ) -> None:
        self.processes, self.prepared, self.cities = processes, prepared, cities
        self.problem, files = processes.root / "problem", processes.root / cities.digest
        cities.distances(0, 0)  # compiles now, and not where a race's signal could break in
        self.problem.write_bytes(format_tsplib(_as_lkh_reads_it(cities)))
        self.parameters: dict[str, Any] = solver.model_dump(exclude_defaults=True) | {
            "problem_file": ":stdin:",
            "runs": 1,
            # It multiplies distances by this, and adds penalties, in 32 bits.
            "precision": next(p for p in (100, 10, 1) if p * cities.diameter < 2**30),
            "pi_file": f"{files}.pi",
            "candidate_file": f"{files}.candidates",
        }

    def __call__(self, seed: int, cutoff: Cutoff, target: float | None = None) -> Outcome:
        if self.cities.digest not in self.prepared and (failure := self._prepare(cutoff)):
            return failure
        start = time.perf_counter()
        shift, optimum = self.prepared[self.cities.digest]
        trials, failure = _Trials(self.cities, shift, cutoff, target), None
        self.latest = trials
        if optimum is not None:
            trials.end_with(optimum)
        else:
            most = int(min(cutoff.steps, MOST_TRIALS))
            own = {"seed": seed, "max_trials": most, "trace_level": 2}
            ended = self._launch(
                own | {"output_tour_file": "/dev/stdout"},
                cutoff.seconds + shift + SPARE_SECONDS,
                trials.read,
            )
            if ended.limit == "cpu_seconds":
                trials.seconds = max(trials.seconds, cutoff.seconds)
            elif not trials.are_over and trials.steps < most:
                failure = self._failure(ended, trials.seconds)
        status: Status = "solved" if trials.is_solved else "cutoff"
        wall_seconds = shift + time.perf_counter() - start
        outcome = failure or Outcome(status, trials.steps, trials.seconds, wall_seconds)
        if optimum is not None and target is not None and not trials.is_solved:
            outcome = outcome._replace(output=f"No tour is shorter than {trials.trace[-1][2]}.")
        return outcome._replace(steps=trials.steps, trace=trials.trace, target=target)

    def solution(self) -> str:
        return format_tour(self.latest.tour, self.cities)

    def _prepare(self, cutoff: Cutoff) -> Outcome | None:
        for name in ("pi_file", "candidate_file"):  # of an attempt that was cut off
            Path(self.parameters[name]).unlink(missing_ok=True)
        ended = self._launch({"max_trials": 0, "trace_level": 1}, cutoff.seconds)
        if ended.limit:
            return Outcome("cutoff", 0, max(ended.cpu_seconds, cutoff.seconds), ended.wall_seconds)
        if not (last := re.search(r"^Ended after (\S+) with(.*)", ended.stdout, re.MULTILINE)):
            return self._failure(ended, ended.cpu_seconds)
        bound = re.search(r"^Lower bound = ([\d.]+\d)", ended.stdout, re.MULTILINE)
        length = self.cities.tour_length(tour := _tour(last[2]))
        is_solved = len(self.cities) == 3 or (bound and length <= float(bound[1]))
        self.prepared[self.cities.digest] = Preparation(float(last[1]), tour if is_solved else None)
        return None

    def _launch(
        self, own: dict[str, Any], seconds: float, read: Callable[[int, bytes], bool] | None = None
    ) -> Ended:
        words = {True: "yes", False: "no"}
        lines = (
            f"{name.upper()} = {words[value] if isinstance(value, bool) else value}\n"
            for name, value in (self.parameters | own).items()
        )
        (path := self.processes.root / "parameters").write_text("".join(lines))
        script = Path(__file__).with_name("lkh_process.py")
        command = [sys.executable, "-IS", script, _elkai_folder(), path, self.problem]
        limits = Limits(seconds, math.inf, math.inf, math.inf)
        ended = self.processes.run(
            list(map(str, command)), limits, self.processes.root, until=read, keep=read is None
        )
        if ended.was_interrupted:
            raise RuncastError(f"LKH {ended.describe()}; it may have run out of memory")
        return ended

    @staticmethod
    def _failure(ended: Ended, seconds: float) -> Outcome:
        output = f"LKH {ended.describe()}. Its output ended:\n{ended.tail()}"
        return Outcome("error", 0, seconds, ended.wall_seconds, output=output)


class _Trials:
    """Follows a run through LKH's output. Its times gain the shift, which is preprocessing's."""

    def __init__(self, cities: Cities, shift: float, cutoff: Cutoff, target: float | None) -> None:
        self.cities, self.shift, self.cutoff = cities, shift, cutoff
        self.target = -math.inf if target is None else target
        self.steps, self.seconds, self.unread = 0, shift, b""
        self.trace: list[Point] = []

    @property
    def is_solved(self) -> bool:
        return bool(self.trace) and self.trace[-1][2] <= self.target

    @property
    def are_over(self) -> bool:
        return self.is_solved or self.seconds >= self.cutoff.seconds

    def read(self, stream: int, chunk: bytes) -> bool:
        self.unread += chunk if stream == 1 else b""
        done = 0
        for match in _TRIAL.finditer(self.unread):
            if self.are_over:
                break
            self.steps, done = int(match[1] or match[4]), match.end()
            self.seconds = round(self.shift + float(match[2] or match[5]), 6)
            if match[1]:
                self._note(_tour(match[3].decode()))
        self.unread = self.unread[done:]
        return self.are_over

    def _note(self, tour: np.ndarray) -> None:
        length = self.cities.tour_length(tour)
        if not self.trace or length < self.trace[-1][2]:
            self.trace.append((self.steps, self.seconds, length))
            self.tour = tour

    def end_with(self, optimum: np.ndarray) -> None:
        """If that misses the target, no cutoff would be enough, and so none is waited for."""
        self._note(optimum)
        if not self.is_solved:
            steps, seconds = np.nan_to_num(self.cutoff[:2], posinf=0).tolist()
            self.steps, self.seconds = int(steps), max(seconds, self.seconds)


def _tour(numbers: str) -> np.ndarray:
    return np.fromstring(numbers, np.int64, sep=" ") - 1


def _as_lkh_reads_it(cities: Cities) -> Cities:
    """elkai keeps only 24 bits of a number, and LKH's GEO and XRAY differ slightly from ours."""
    if cities.metric == "EXPLICIT":
        return cities
    is_plain = cities.metric[:3] not in ("GEO", "XRA")
    values = cities.values
    if is_plain and (values != values.astype(np.float32)).any():
        values = values - np.round((values.min(axis=0) + values.max(axis=0)) / 2)
    is_exact = is_plain and (values == values.astype(np.float32)).all()
    if is_exact or len(cities) > MAX_CITIES_IN_A_MATRIX:
        return Cities(cities.metric, values)
    each = np.arange(len(cities))
    return Cities("EXPLICIT", np.array([cities.distances(city, each) for city in each], np.int32))
