"""The store of finished runs: append-only segments that any number of nodes can write at once.

`runs/<solver>/<task>-<attempt>.runs` is one segment, written by one process. Each line holds runs
of one instance under one cutoff, as `<CRC-32 of the rest> <instance> <JSON>`. A line that is torn
or damaged fails its checksum and is passed over, so its runs are simply made again.
"""

import json
import math
import os
import socket
import threading
import time
import uuid
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from types import TracebackType
from typing import Annotated, Any, Literal, NotRequired, Self, TypedDict

from pydantic import Field, FiniteFloat, TypeAdapter, ValidationError

from runcast.errors import RuncastError
from runcast.files import digest, write_json
from runcast.runs.hardware import cpu_model
from runcast.runs.outcome import Cutoff, Outcome, Status

FORMAT = 1
FLUSH_SECONDS = 1.0

# The JSON of one line. Its fields hold a list with an entry per run, or one value for all.
Batch = dict[str, Any]


class _Line(TypedDict):
    format: Annotated[int, Field(le=FORMAT)]
    cutoff: dict[Literal["steps", "seconds", "wall_seconds", "memory_mb"], float]
    host: str
    cpu_model: str
    seed: list[Annotated[int, Field(ge=0, lt=2**32)]]
    status: list[Status]
    seconds: list[FiniteFloat]
    wall_seconds: list[FiniteFloat]
    steps: NotRequired[list[FiniteFloat | None]]
    memory_mb: NotRequired[list[float | None]]
    output: NotRequired[list[str | None]]
    trace: NotRequired[list[list[tuple[FiniteFloat | None, FiniteFloat, int | FiniteFloat]] | None]]
    target: NotRequired[list[float | None]]


_LINE: TypeAdapter[Any] = TypeAdapter(_Line)


def solver_folder(store: Path, identity: dict[str, Any]) -> Path:
    return store / "runs" / digest(identity)


def read_batches(
    folder: Path, instances: Collection[str], task: str = "*"
) -> Iterator[tuple[str, Batch]]:
    """Each batch of the given instances, oldest segment first. Duplicates are left in."""
    for segment in sorted(folder.glob(f"{task}-*.runs")):
        with segment.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                checksum, _, rest = line.rstrip(b"\n").partition(b" ")
                key, _, payload = rest.partition(b" ")
                instance = key.decode(errors="replace")
                if instance in instances and checksum == b"%08x" % zlib.crc32(rest):
                    yield instance, _parsed(payload, f"{segment}, line {number}")


def _parsed(payload: bytes, place: str) -> Batch:
    """A line with a true checksum was written on purpose, so it is never passed over."""
    try:
        batch: Batch = _LINE.validate_json(payload)
    except ValidationError as error:
        first = error.errors()[0]
        if (first["loc"], first["type"]) == (("format",), "less_than_equal"):
            raise RuncastError(f"{place} is from a newer runcast; upgrade to read it") from None
        fault = "".join(f"{key}: " for key in first["loc"][:1]) + first["msg"]
    else:
        if len({len(own) for own in batch.values() if isinstance(own, list)}) == 1:
            return batch
        fault = "its lists differ in length"
    raise RuncastError(f"{place} is no batch of runs ({fault}); remove it, and they are made again")


def cutoff_of(batch: Batch) -> Cutoff:
    return Cutoff(**batch["cutoff"])


def finite_limits(cutoff: Cutoff) -> dict[str, float]:
    return {name: limit for name, limit in cutoff._asdict().items() if limit != math.inf}


class SegmentWriter:
    """Puts runs on disk within a second of their end, however long the next run takes."""

    def __init__(self, store: Path, identity: dict[str, Any], task: str, cutoff: Cutoff) -> None:
        folder = solver_folder(store, identity)
        if not (folder / "solver.json").exists():
            write_json(folder / "solver.json", identity)
        self.path = folder / f"{task}-{time.time_ns():x}{uuid.uuid4().hex[:8]}.runs"
        self.shared = {"format": FORMAT, "host": socket.gethostname(), "cpu_model": cpu_model()}
        self.cutoff = cutoff  # of runs that are given none of their own
        self.pending: dict[tuple[str, Cutoff], list[tuple[int, Outcome]]] = {}
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.failure: OSError | None = None
        self.flusher = threading.Thread(target=self._flush_regularly, daemon=True)

    def __enter__(self) -> Self:
        self.flusher.start()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.closing.set()
        self.flusher.join()
        if error is None:
            self._raise_failure()

    def add(self, instance: str, seed: int, outcome: Outcome, cutoff: Cutoff | None = None) -> None:
        self._raise_failure()
        with self.lock:
            self.pending.setdefault((instance, cutoff or self.cutoff), []).append((seed, outcome))

    def _raise_failure(self) -> None:
        if self.failure:
            raise RuncastError(
                f"cannot write runs to {self.path.parent}: {self.failure.strerror}. "
                "Mend that and repeat the command; the runs already stored are safe"
            )

    def _flush_regularly(self) -> None:
        try:
            while not self.closing.wait(FLUSH_SECONDS):
                self._flush()
            self._flush()
        except OSError as error:
            self.failure = error

    def _flush(self) -> None:
        with self.lock:
            pending, self.pending = self.pending, {}
        if pending:
            with self.path.open("ab") as segment:
                segment.write(b"".join(self._line(*of, runs) for of, runs in pending.items()))
                segment.flush()
                os.fsync(segment.fileno())

    def _line(self, instance: str, cutoff: Cutoff, runs: list[tuple[int, Outcome]]) -> bytes:
        seeds, outcomes = zip(*runs, strict=True)
        columns = dict(zip(Outcome._fields, zip(*outcomes, strict=True), strict=True))
        for clock in ("seconds", "wall_seconds"):
            columns[clock] = tuple(round(value, 7) for value in columns[clock])
        used = {name: values for name, values in columns.items() if values.count(None) < len(runs)}
        payload = json.dumps(
            {**self.shared, "cutoff": finite_limits(cutoff), "seed": seeds, **used},
            separators=(",", ":"),
        )
        rest = f"{instance} {payload}".encode()
        return b"%08x %s\n" % (zlib.crc32(rest), rest)
