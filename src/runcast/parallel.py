"""Spreading work over cores, and saying how far it is."""

import contextlib
import functools
import multiprocessing
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

lazy from threadpoolctl import ThreadpoolController

SECONDS_BETWEEN_REPORTS = 10.0


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """For work on small matrices, which BLAS's threads slow down, and most where cores are busy."""
    with _thread_pools().limit(limits=1):
        yield


@functools.cache
def _thread_pools() -> Any:
    return ThreadpoolController()


class Progress:
    """Plain lines on standard error, which read as well in a job's log as on a terminal."""

    def __init__(self, label: str, total: int) -> None:
        self.label, self.total, self.done = label, total, 0
        self.started = self.reported = time.monotonic()

    def advance(self) -> None:
        self.done += 1
        now = time.monotonic()
        if now - self.reported > max(SECONDS_BETWEEN_REPORTS, (now - self.started) / 20):
            self.reported = now
            print(f"{self.label}: {self.done:,} of {self.total:,}", file=sys.stderr, flush=True)


def map_with_progress(
    function: Callable[[Any], Any], items: Sequence[Any], jobs: int, label: str
) -> list[Any]:
    """The first item is done here, so that forked helpers find everything imported and compiled."""
    progress, results = Progress(label, len(items)), [function(item) for item in items[:1]]
    progress.done = len(results)
    with contextlib.ExitStack() as stack:
        mapper: Any = map
        if min(jobs, len(items) - 1) > 1:
            pool = ProcessPoolExecutor(
                min(jobs, len(items) - 1), multiprocessing.get_context("fork")
            )
            stack.callback(pool.shutdown, cancel_futures=True)
            mapper = pool.map
        for result in mapper(function, items[1:]):
            results.append(result)
            progress.advance()
    return results
