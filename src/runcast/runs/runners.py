"""Making a solver of either kind ready to run on an instance."""

import contextlib
import functools
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from runcast.errors import RuncastError
from runcast.files import uncompressed
from runcast.instances.format import Format
from runcast.registry import SOLVERS
from runcast.runs.command import ExternalSolver, fill
from runcast.runs.outcome import Cutoff, Outcome, Runner
from runcast.runs.process import Limits, Processes
from runcast.runs.solver_files import Outputs
from runcast.runs.verdict import judge, target_watcher

UNREACHABLE = 10**15  # for {target} where there is none yet; 100 times it still fits 64 bits
_LEAST_FREE_BYTES = 2**20

Binder = Callable[[Path, Any], Runner]


@contextlib.contextmanager
def open_solver(
    solver: dict[str, Any], file_format: Format, store: Path, traced: bool = False
) -> Iterator[Binder]:
    """Give a function from an instance's path and content to its runner. Use one at a time."""
    if "builtin" in solver:
        with SOLVERS[solver["builtin"]].load()(**solver["parameters"]).opened(traced) as bind:
            yield lambda path, instance: bind(instance)
    else:
        external = ExternalSolver(**solver)
        with Processes() as processes:
            yield functools.partial(
                ExternalRunner, external, Outputs(external, store), file_format, processes
            )


class ExternalRunner:
    def __init__(
        self,
        solver: ExternalSolver,
        outputs: Outputs,
        file_format: Format,
        processes: Processes,
        path: Path,
        instance: Any,
    ) -> None:
        self.solver, self.processes, self.path = solver, processes, path.absolute()
        self.outputs, self.printed = outputs, ""
        self.find_fault = functools.partial(file_format.fault_in_answer, instance)
        if (content := file_format.standard_copy(path, instance)) is not None:
            folder = processes.root / "instance"
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            self.path = folder / uncompressed(path).name
            if file_format.standard_suffix:
                self.path = self.path.with_suffix(file_format.standard_suffix)
            self.path.write_bytes(content)
        if solver.templates and len(str(self.path).splitlines()) > 1:
            raise RuncastError(f"{str(path)!r} has a line break, so no template can name it")

    def __call__(self, seed: int, cutoff: Cutoff, target: float | None = None) -> Outcome:
        outcome, interrupted = self._attempt(seed, cutoff, target)
        return self._attempt(seed, cutoff, target)[0] if interrupted else outcome

    def solution(self) -> str:
        return self.printed

    def _attempt(self, seed: int, cutoff: Cutoff, target: float | None) -> tuple[Outcome, bool]:
        solver = self.solver
        limits = Limits(cutoff.seconds, cutoff.wall_seconds, cutoff.memory_mb, solver.max_output_mb)
        told = (UNREACHABLE if solver.maximise else -UNREACHABLE) if target is None else target
        values = {"instance": self.path, "seed": seed, "target": told, **solver.parameters}
        values |= {"cutoff_steps": cutoff.steps, "cutoff_seconds": cutoff.seconds}
        with self.processes.scratch() as scratch:
            values["tmpdir"] = scratch
            for name, template in solver.templates.items():
                (scratch / name).write_text(fill([template], values)[0], "utf-8")
            words, timed = fill(solver.command, values), solver.trace is not None
            until = None if target is None else target_watcher(solver, target)
            ended = self.processes.run(words, limits, scratch, timed, until)
            self.outputs.look()
            self.printed = ended.stdout
            outcome = judge(solver, ended, cutoff, self.find_fault, target)
            if outcome.status == "error":
                disk_is_full = shutil.disk_usage(scratch).free < _LEAST_FREE_BYTES
                if disk_is_full or "No space left on device" in ended.tail():
                    raise RuncastError("the solver ran out of disk space; free some, or set TMPDIR")
                # A scheduler may signal the solver just before us. Then this is no real crash.
                time.sleep(0.05)
        return outcome, ended.was_interrupted
