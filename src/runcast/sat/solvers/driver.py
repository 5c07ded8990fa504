"""Runs any local-search solver in short slices, between which clocks and Ctrl-C are looked at."""

import functools
import time
from abc import abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar

import numpy as np

from runcast.jit import variant_of
from runcast.runs.builtin import BuiltinSolver
from runcast.runs.outcome import Cutoff, Outcome, Point, Runner, Status
from runcast.sat.formula import Formula, Index
from runcast.sat.solvers.core import FALSIFIED, FLIPS, RECORDS, narrowed, new_walk

SLICE_SECONDS = 0.02
FIRST_SLICE_STEPS = 256
MOST_POINTS = 300


class LocalSearch(BuiltinSolver):
    cost_type: ClassVar[type] = np.int32

    @abstractmethod
    def prepare(self, index: Index) -> tuple[Any, Any, Any]:
        """Return two kernels and the solver's own state, which is passed to both.

        `begin(index, walk, state, seed)` starts a run. `advance(index, walk, state, steps)` makes
        that many steps, or fewer if it finds a solution.
        """

    def bind(self, instance: Formula, traced: bool = False) -> Search:
        return Search(self, instance, traced)

    def opened(self, traced: bool = False) -> AbstractContextManager[Callable[[Formula], Runner]]:
        return nullcontext(functools.partial(self.bind, traced=traced))


class Search:
    """A solver on one formula. After a solved run, `walk.values` is the model."""

    def __init__(self, solver: LocalSearch, formula: Formula, traced: bool) -> None:
        self.formula, self.traced = formula, traced
        index = narrowed(formula.index)
        self.walk = new_walk(index, solver.cost_type)
        begin, advance, state = solver.prepare(index)
        self.arguments = (index, self.walk, state)
        self.begin = variant_of(begin, self.walk.tally.dtype.name)
        self.advance = variant_of(advance, self.walk.tally.dtype.name)
        self.has_empty_clause = bool((formula.index.lengths == 0).any())
        # Compile now: off the clock, and not where a race's signal could break into numba.
        formula.is_satisfied_by(self.walk.values)
        self.begin(*self.arguments, 0)
        self.advance(*self.arguments, 0)

    def __call__(self, seed: int, cutoff: Cutoff, target: float | None = None) -> Outcome:
        if self.has_empty_clause:  # no cutoff would be enough, so none is waited for
            steps, seconds = np.nan_to_num([cutoff.steps, cutoff.seconds], posinf=0).tolist()
            return Outcome("cutoff", int(steps), seconds, 0.0, trace=[] if self.traced else None)
        max_steps, max_seconds = int(min(cutoff.steps, 2**62)), cutoff.seconds
        registers = self.walk.registers
        wall_start, cpu_start = time.perf_counter(), time.thread_time()
        self.begin(*self.arguments, seed)
        steps, seconds = int(registers[FLIPS]), time.thread_time() - cpu_start
        clock, slice_steps = [(steps, seconds)], FIRST_SLICE_STEPS
        while registers[FALSIFIED] and steps < max_steps and seconds < max_seconds:
            self.advance(*self.arguments, min(slice_steps, max_steps - steps))
            before, seconds = seconds, time.thread_time() - cpu_start
            steps = int(registers[FLIPS])
            clock.append((steps, seconds))
            pace = slice_steps / max(seconds - before, 1e-6)
            slice_steps = 1 + int(pace * min(SLICE_SECONDS, max_seconds - seconds))
        wall_seconds = time.perf_counter() - wall_start
        status: Status = "cutoff" if registers[FALSIFIED] or seconds > max_seconds else "solved"
        if status == "solved" and not self.formula.is_satisfied_by(self.walk.values):
            raise AssertionError(f"seed {seed} ended in a wrong model; this is a bug in runcast")
        return Outcome(status, steps, seconds, wall_seconds, trace=self._trace(clock))

    def solution(self) -> str:
        literals = [
            *(
                (2 * self.walk.values.astype(int) - 1) * np.arange(1, len(self.walk.values) + 1)
            ).tolist(),
            0,
        ]
        lines = (" ".join(map(str, literals[i : i + 10])) for i in range(0, len(literals), 10))
        return "s SATISFIABLE\n" + "".join(f"v {line}\n" for line in lines)

    def _trace(self, clock: list[tuple[int, float]]) -> list[Point] | None:
        """Seconds are interpolated between the slices."""
        if not self.traced:
            return None
        self.advance(*self.arguments, 0)  # notes the start, if no step was made
        steps, qualities = self.walk.records[: self.walk.registers[RECORDS]].T
        if len(steps) > MOST_POINTS:  # keep the last of each short stretch of log time
            stretch = np.floor(np.log1p(steps) * MOST_POINTS / np.log1p(steps[-1]))
            is_kept = np.diff(stretch, append=np.inf) > 0
            steps, qualities = steps[is_kept], qualities[is_kept]
        seconds = np.interp(steps, *np.transpose(clock)).round(7)
        return list(zip(steps.tolist(), seconds.tolist(), qualities.tolist(), strict=True))
