"""Running commands under limits, through the supervisor."""

import bisect
import contextlib
import marshal
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from runcast.errors import RuncastError

TAIL_CHARACTERS, PARTS_IN_A_TAIL = 2000, 20
# Signals that come from outside, as when a job is preempted, rather than from a fault.
_INTERRUPTIONS = {-s for s in (signal.SIGTERM, signal.SIGKILL, signal.SIGINT, signal.SIGHUP)}


class Limits(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    memory_mb: float
    output_mb: float


class Ended(NamedTuple):
    exit_code: int  # minus the signal, if one killed it
    limit: str | None  # the one it was stopped for
    cpu_seconds: float
    wall_seconds: float
    memory_mb: float
    stdout: str
    stderr: str
    arrivals: list[tuple[int, float]]  # lines of output so far, and the CPU seconds by then

    @property
    def output(self) -> str:
        return f"{self.stdout}\n{self.stderr}"

    @property
    def was_interrupted(self) -> bool:
        return self.limit is None and self.exit_code in _INTERRUPTIONS

    def seconds_at(self, line: int) -> float:
        """When a line of `output`, counted from 0, was complete."""
        after = bisect.bisect_right(self.arrivals, line, key=lambda arrival: arrival[0])
        return self.arrivals[after][1] if after < len(self.arrivals) else self.cpu_seconds

    def describe(self) -> str:
        if self.limit == "target":
            return "was stopped at its target"
        if self.limit:
            return f"exceeded its {self.limit.split('_')[0]} limit"
        if self.exit_code < 0:
            return f"was killed by signal {-self.exit_code} ({signal.strsignal(-self.exit_code)})"
        return f"exited with code {self.exit_code}"

    def tail(self) -> str:
        ends = (text[-TAIL_CHARACTERS:].strip() for text in (self.stdout, self.stderr))
        return "\n".join(filter(None, ends)) or "(no output)"


class Processes:
    """However the `with` block or this process ends, no command and no scratch file is left."""

    def __enter__(self) -> Self:
        self.root = Path(tempfile.mkdtemp(prefix="runcast-"))
        self.running: int | None = None
        script = Path(__file__).with_name("supervisor.py")
        self.supervisor: Any = subprocess.Popen(
            [sys.executable, "-P", script, self.root],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        return self

    def __exit__(self, *exception: object) -> None:
        for pipe in (self.supervisor.stdin, self.supervisor.stdout):
            with contextlib.suppress(OSError):
                pipe.close()
        if self.supervisor.wait() != 0 and self.running:
            with contextlib.suppress(OSError):
                os.killpg(self.running, signal.SIGKILL)
        shutil.rmtree(self.root, ignore_errors=True)

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.root, ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    def run(
        self,
        words: Sequence[str],
        limits: Limits,
        scratch: Path,
        timed: bool = False,
        until: Callable[[int, bytes], bool] | None = None,
        keep: bool = True,
    ) -> Ended:
        """With `timed`, note when each part of the output arrives.

        `until` is shown each part, after the number of its stream, and says when to stop.
        Without `keep`, only the last parts are returned.
        """
        request = {"words": list(words), "tmpdir": str(scratch), "timed": timed}
        # marshal would take a numpy number for bytes.
        request |= {name: float(limit) for name, limit in limits._asdict().items()}
        chunks: dict[int, list[tuple[bytes, float]]] = {1: [], 2: []}
        try:
            self._send(request)
            while (message := marshal.load(self.supervisor.stdout))[0] != "ended":
                if message[0] == "failed":
                    raise RuncastError(f"cannot start {words[0]}: {message[1]}")
                if message[0] == "started":
                    self.running = message[1]
                else:
                    chunks[message[1]].append(message[2:])
                    del chunks[message[1]][: 0 if keep else -PARTS_IN_A_TAIL]
                    if until and until(*message[1:3]):
                        until = None
                        self._send(None)
        except EOFError, BrokenPipeError:
            raise RuncastError(f"the process that supervises {words[0]} was stopped") from None
        self.running = None
        arrivals, lines = [], 0
        for chunk, seconds in [*chunks[1], (b"\n", message[3]), *chunks[2]] if timed else []:
            lines += chunk.count(b"\n")
            arrivals.append((lines, seconds))
        stdout, stderr = (
            b"".join(chunk for chunk, _ in stream).decode(errors="replace").replace("\r\n", "\n")
            for stream in chunks.values()
        )
        return Ended._make((*message[1:], stdout, stderr, arrivals))

    def _send(self, request: dict[str, Any] | None) -> None:
        marshal.dump(request, self.supervisor.stdin)
        self.supervisor.stdin.flush()
