"""A small process that runs commands one at a time, measures them and clears up after them.

It is a process of its own for three reasons. It adopts orphans, so every descendant is counted and
killed. It outlives a worker that is killed outright, and then stops the solver. And a child's peak
memory starts from its parent's, so the parent must be small: import little here.

Requests come in on standard input and messages go out on standard output, both marshalled.
A request of None stops the running command.
"""

import contextlib
import ctypes
import marshal
import os
import resource
import select
import shutil
import signal
import sys
import time
from typing import Any

import psutil

PR_SET_CHILD_SUBREAPER = 36
MAXRSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10
# MiniSat prints its statistics only on SIGINT, and MaxSAT solvers their best model on SIGTERM.
STOP_SEQUENCE = ((signal.SIGINT, 0.3), (signal.SIGTERM, 0.7))
FIRST_LOOK, SHARE_SPENT_LOOKING = 0.02, 0.02
DEFAULT_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE, signal.SIGXFSZ)


def send(*message: Any) -> None:
    marshal.dump(message, sys.stdout.buffer)
    sys.stdout.buffer.flush()


class Run:
    def __init__(self, request: dict[str, Any], environment: dict[str, str], wakeup: int) -> None:
        self.request, self.wakeup = request, wakeup
        self.exit_code: int | None = None
        self.limit: str | None = None
        self.reaped_cpu = self.cpu = self.memory = self.largest_process = 0.0
        self.output_size = 0
        pipes = [os.pipe(), os.pipe()]
        self.streams = {read: number for number, (read, _) in enumerate(pipes, 1)}
        actions: list[Any] = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)]
        actions += [
            (os.POSIX_SPAWN_DUP2, write, number) for number, (_, write) in enumerate(pipes, 1)
        ]
        self.started = self.ended = time.monotonic()
        self.pid = os.posix_spawnp(
            request["words"][0],
            request["words"],
            environment | {"TMPDIR": request["tmpdir"]},
            file_actions=actions,
            setpgroup=0,  # portable builds of Python have no `setsid` here
            setsigdef=DEFAULT_SIGNALS,
        )
        for _, write in pipes:
            os.close(write)
        if sys.platform == "linux":  # a backstop, should this process be killed too
            with contextlib.suppress(OSError, ValueError, OverflowError):
                last_second = int(request["cpu_seconds"]) + 10
                resource.prlimit(self.pid, resource.RLIMIT_CPU, (last_second, last_second))
        send("started", self.pid)

    def watch(self) -> None:
        """Wait until the command ends or meets a limit."""
        next_look = self.started + FIRST_LOOK
        while self.exit_code is None and self.limit is None:
            self.wait(next_look - time.monotonic())
            if self.exit_code is None and (now := time.monotonic()) >= next_look:
                self.look()
                cost, age = time.monotonic() - now, now - self.started
                pause = min(max(cost / SHARE_SPENT_LOOKING, min(age / 4, 0.1)), 0.5)
                left = min(
                    self.request["cpu_seconds"] - self.cpu, self.request["wall_seconds"] - age
                )
                next_look = now + cost + max(min(pause, left), 0.005)

    def wait(self, timeout: float) -> None:
        ready, _, _ = select.select([0, self.wakeup, *self.streams], [], [], max(timeout, 0))
        if 0 in ready:  # a call to stop, unless the worker has gone
            marshal.load(sys.stdin.buffer)
            self.limit = self.limit or "target"
        for stream in self.streams.keys() & ready:
            self.forward(stream)
        if self.wakeup in ready:
            os.read(self.wakeup, 4096)
            self.reap()

    def forward(self, stream: int) -> None:
        chunk = os.read(stream, 2**16)
        self.output_size += len(chunk)
        if not chunk:
            os.close(stream)
            del self.streams[stream]
        elif self.output_size > self.request["output_mb"] * 2**20:
            self.limit = self.limit or "output"
        else:
            send(
                "output",
                self.streams[stream],
                chunk,
                self.cpu_now() if self.request["timed"] else 0,
            )

    def cpu_now(self) -> float:
        """The latest look, brought up to date for the main process, which is cheap to read."""
        with contextlib.suppress(psutil.Error):
            return max(self.cpu, self.reaped_cpu + sum(psutil.Process(self.pid).cpu_times()[:4]))
        return max(self.cpu, self.reaped_cpu)

    def reap(self) -> bool:
        """Collect the processes that have ended, and say whether any is left."""
        while True:
            try:
                pid, status, usage = os.wait4(-1, os.WNOHANG)
            except ChildProcessError:
                return False
            if pid == 0:
                return True
            self.reaped_cpu += usage.ru_utime + usage.ru_stime
            self.largest_process = max(self.largest_process, usage.ru_maxrss / MAXRSS_PER_MB)
            if pid == self.pid:
                self.exit_code, self.ended = os.waitstatus_to_exitcode(status), time.monotonic()

    def look(self) -> None:
        tree = psutil.Process().children(recursive=True)
        cpu, memory = self.reaped_cpu, 0.0
        for process in tree:  # parents come first, so a child that is reaped meanwhile counts once
            with contextlib.suppress(psutil.Error), process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                memory += process.memory_info().rss / 2**20
        if len(tree) > 1 and memory > self.request["memory_mb"]:
            memory = sum(map(own_share_mb, tree))
        self.cpu, self.memory = max(self.cpu, cpu), max(self.memory, memory)
        used = {
            "memory_mb": memory,
            "cpu_seconds": cpu,
            "wall_seconds": time.monotonic() - self.started,
        }
        self.limit = self.limit or next((k for k, v in used.items() if v >= self.request[k]), None)

    def stop_politely(self) -> None:
        """Give the solver the chance to print how far it got."""
        for number, grace in STOP_SEQUENCE:
            deadline = time.monotonic() + grace
            if self.reap():
                self.signal_all(number)
            while self.reap() and time.monotonic() < deadline:
                self.wait(deadline - time.monotonic())

    def kill(self) -> None:
        while self.reap():
            self.signal_all(signal.SIGKILL)
            time.sleep(0.001)

    def signal_all(self, number: int) -> None:
        with contextlib.suppress(OSError):
            os.killpg(self.pid, number)
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(OSError):
                if os.getpgid(process.pid) != self.pid:
                    os.kill(process.pid, number)

    def report(self) -> None:
        while ready := select.select(list(self.streams), [], [], 0)[0]:
            self.forward(ready[0])
        for stream in self.streams:
            os.close(stream)
        # Up to the size of this process, the system's figure is this process's own.
        inherited = 1.1 * psutil.Process().memory_info().rss / 2**20
        if self.largest_process > inherited or not self.memory:
            self.memory = max(self.memory, self.largest_process)
        cpu = max(self.cpu, self.reaped_cpu)
        send("ended", self.exit_code, self.limit, cpu, self.ended - self.started, self.memory)


def own_share_mb(process: psutil.Process) -> float:
    """Forked processes share pages, which their resident sizes count many times."""
    with contextlib.suppress(psutil.Error):
        memory = process.memory_full_info()
        return float(getattr(memory, "pss", memory.uss)) / 2**20
    return 0.0


def serve() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    wakeup, wakeup_end = os.pipe()
    os.set_blocking(wakeup_end, False)
    signal.set_wakeup_fd(wakeup_end, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    environment = dict(os.environ)
    while True:
        if (request := marshal.load(sys.stdin.buffer)) is None:
            continue  # a call to stop a command that had just ended
        try:
            run = Run(request, environment, wakeup)
        except OSError as error:
            send("failed", error.strerror)
            return
        try:
            run.watch()
            if run.limit in ("cpu_seconds", "wall_seconds"):
                run.stop_politely()
        finally:
            run.kill()
        run.report()


if __name__ == "__main__":
    try:
        with contextlib.suppress(EOFError, BrokenPipeError):
            serve()
    except Exception:
        sys.excepthook(*sys.exc_info())  # which the exit below would skip
    finally:
        shutil.rmtree(sys.argv[1], ignore_errors=True)
        os._exit(0)  # without flushing to a worker that may be gone
