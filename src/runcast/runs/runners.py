"""Making a solver of either kind ready to run on an instance."""

import contextlib
import functools
import shutil
import signal
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from runcast.errors import RuncastError
from runcast.files import DECOMPRESSORS
from runcast.instances.format import Format
from runcast.registry import SOLVERS
from runcast.runs.command import ExternalSolver, fill
from runcast.runs.outcome import Cutoff, Outcome, Runner
from runcast.runs.process import Limits, Processes
from runcast.runs.solver_files import Outputs
from runcast.runs.verdict import judge

# Signals that come from outside, as when a job is preempted, rather than from a fault.
_INTERRUPTIONS = {-s for s in (signal.SIGTERM, signal.SIGKILL, signal.SIGINT, signal.SIGHUP)}
_LEAST_FREE_BYTES = 2**20

Binder = Callable[[Path, Any], Runner]


@contextlib.contextmanager
def open_solver(solver: dict[str, Any], file_format: Format, store: Path) -> Iterator[Binder]:
    """Give a function from an instance's path and content to its runner. Use one at a time."""
    if "builtin" in solver:
        builtin = SOLVERS[solver["builtin"]].load()(**solver["parameters"])
        yield lambda path, instance: builtin.bind(instance)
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
        self.outputs = outputs
        self.find_fault = functools.partial(file_format.fault_in_answer, instance)
        if (content := file_format.standard_copy(path, instance)) is not None:
            folder = processes.root / "instance"
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            self.path = folder / (path.stem if path.suffix.lower() in DECOMPRESSORS else path.name)
            self.path.write_bytes(content)

    def __call__(self, seed: int, cutoff: Cutoff) -> Outcome:
        outcome, interrupted = self._attempt(seed, cutoff)
        return self._attempt(seed, cutoff)[0] if interrupted else outcome

    def _attempt(self, seed: int, cutoff: Cutoff) -> tuple[Outcome, bool]:
        solver = self.solver
        limits = Limits(cutoff.seconds, cutoff.wall_seconds, cutoff.memory_mb, solver.max_output_mb)
        values = {"instance": self.path, "seed": seed, **solver.parameters}
        values |= {"cutoff_steps": cutoff.steps, "cutoff_seconds": cutoff.seconds}
        with self.processes.scratch() as scratch:
            words = fill(solver.command, values | {"tmpdir": scratch})
            ended = self.processes.run(words, limits, scratch, timed=solver.trace is not None)
            self.outputs.look()
            outcome = judge(solver, ended, cutoff, self.find_fault)
            if outcome.status == "error":
                disk_is_full = shutil.disk_usage(scratch).free < _LEAST_FREE_BYTES
                if disk_is_full or "No space left on device" in ended.tail():
                    raise RuncastError("the solver ran out of disk space; free some, or set TMPDIR")
                # A scheduler may signal the solver just before us. Then this is no real crash.
                time.sleep(0.05)
        return outcome, ended.limit is None and ended.exit_code in _INTERRUPTIONS
