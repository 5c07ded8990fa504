"""One race: a process for each walk, all starting together, of which the first to solve wins."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple, Self

from runcast.errors import RuncastError
from runcast.instances.format import Loaded
from runcast.registry import PROBLEMS
from runcast.runs.outcome import Cutoff, Outcome
from runcast.runs.runners import open_solver

PATIENCE_SECONDS = 5.0


class Entrant(NamedTuple):
    """A solver, as a request describes it."""

    solver: dict[str, Any]
    problem: str
    store: Path

    def load(self, path: Path) -> Loaded:
        """A built-in solver's code is compiled here, so that the walks inherit it."""
        loaded = PROBLEMS[self.problem].file_format().load(path)
        if "builtin" in self.solver:
            with self.opened() as bind:
                bind(path, loaded.instance)
        return loaded

    def opened(self) -> Any:
        return open_solver(self.solver, PROBLEMS[self.problem].file_format(), self.store)


class Finish(NamedTuple):
    seed: int
    outcome: Outcome
    solution: str
    wall_seconds: float  # from the start of the race


class Race:
    """However its `with` block or this process ends, no walk is left running."""

    def __init__(
        self,
        entrant: Entrant,
        path: Path,
        loaded: Loaded,
        seeds: Sequence[int],
        cutoff: Cutoff,
        target: float | None,
    ) -> None:
        self.task, self.seeds = (entrant, path, loaded, cutoff, target), seeds
        self.walks: dict[Connection, Any] = {}
        self.finishes: list[Finish] = []
        self.running: list[Connection] = []

    def __enter__(self) -> Self:
        context = multiprocessing.get_context("fork")
        with contextlib.ExitStack() as undo:
            undo.push(self)
            for seed in self.seeds:
                ours, theirs = context.Pipe()
                walk = context.Process(target=_walk, args=(theirs, os.getpid(), seed, *self.task))
                walk.start()
                theirs.close()
                self.walks[ours] = walk
            for connection in self.walks:
                self._receive(connection)
            start = time.monotonic()
            for connection in self.walks:
                connection.send(start)
            self.running = list(self.walks)
            undo.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        for walk in self.walks.values():
            walk.terminate()
        for connection, walk in self.walks.items():
            walk.join(PATIENCE_SECONDS)
            walk.kill()
            walk.join()
            connection.close()
        self.walks = {}

    def listen(self, timeout: float | None = None) -> Finish | None:
        """The winner; or, once all have ended unsolved, the last; or None while the race is on."""
        for connection in wait(self.running, timeout):
            self.finishes.append(self._receive(connection))
            self.running.remove(connection)  # type: ignore[arg-type]
        if solved := [finish for finish in self.finishes if finish.outcome.status == "solved"]:
            return min(solved, key=lambda finish: finish.wall_seconds)
        if self.running:
            return None
        return max(
            self.finishes,
            key=lambda finish: (finish.outcome.status == "cutoff", finish.wall_seconds),
        )

    def finish(self) -> Finish:
        while (finish := self.listen()) is None:
            pass
        return finish

    @staticmethod
    def _receive(connection: Any) -> Any:
        try:
            message = connection.recv()
        except EOFError, ConnectionError:
            raise RuncastError("a walk was killed; it may have run out of memory") from None
        if isinstance(message, Exception):
            raise message
        return message


def _walk(
    connection: Connection,
    parent: int,
    seed: int,
    entrant: Entrant,
    path: Path,
    loaded: Loaded,
    cutoff: Cutoff,
    target: float | None,
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, _leave)
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    try:
        with entrant.opened() as bind:
            run = bind(path, loaded.instance)
            connection.send("ready")
            start = connection.recv()
            outcome = run(seed, cutoff, target)
            elapsed = time.monotonic() - start
            solution = run.solution() if outcome.status == "solved" else ""
            connection.send(Finish(seed, outcome, solution, elapsed))
            signal.pause()  # clearing up now would slow the others
    except (RuncastError, OSError) as error:
        connection.send(error)


def _leave(*_: object) -> None:
    """By an exception, so that an external solver is cleared up, and only once."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit()


def _follow(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
