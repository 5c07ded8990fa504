"""Input far beyond any real use, under a 2 GB cap on the address space."""

import bz2
import contextlib
import gzip
import io
import lzma
import resource
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from common import ROOT, RUNCAST, measure, show

from runcast.errors import RuncastError

sys.path.append(str(ROOT / "tests"))

CAPPED = ["bash", "-c", 'ulimit -v 2000000; exec "$@"', "bash"]
FLOOD = 300_000
FILLERS = (b" ", b"\n", b",", b"1", b"1 ", b"a", b"[", b'"', b"x,1\n")


def bombs() -> Iterator[tuple[str, bytes, str]]:
    """Archives may be joined, so these expand to 10 GB or, as bzip2, to a terabyte."""
    spaces = b" " * 10**7
    endless = {".gz": gzip.compress(spaces) * 1000, ".bz2": bz2.compress(spaces) * 10**5}
    endless[".xz"] = lzma.compress(spaces) * 1000
    yield "header.cnf", b"p cnf 10 1000000000000\n1 0\n", "solve"
    yield "header.tsp", b"DIMENSION: 1000000000000\nEDGE_WEIGHT_TYPE: EXPLICIT\n", "features"
    yield "cells.csv", b"instance,runtime" + b",x" * 10**6 + b"\n" * 10**6, "fit"
    for suffix, content in endless.items():
        yield f"endless.cnf{suffix}", content, "solve"
    for name, command in {
        "a.tsp": "features",
        "a.osm": "features",
        "runs.csv": "fit",
        "traces.csv": "curves",
    }.items():
        yield f"{name}.bz2", endless[".bz2"], command
    yield "model.json.bz2", endless[".bz2"], "predict --features features.csv"
    aliases = "".join(f"a{k + 1}: &a{k + 1} [{', '.join([f'*a{k}'] * 9)}]\n" for k in range(12))
    yield "aliases.yaml", f"a0: &a0 [x]\n{aliases}".encode(), "status --configfile"


def refusals(folder: Path, seed: int) -> None:
    rows = []
    (folder / "features.csv").write_text("instance,x\na,1\n")
    for name, content, command in bombs():
        (folder / name).write_bytes(content)
        cost = measure([*CAPPED, *RUNCAST, *command.split(), name], folder, codes=[1])
        message = cost.output.splitlines()[-1][:90]
        rows.append(
            {"file": name, "seconds": cost.wall_seconds, "MB": cost.peak_mb, "says": message}
        )
    show("Refusals", rows)


def floods(folder: Path, seed: int) -> None:
    """A long stretch of one thing, at the start, within or at the end, shows a quadratic scan."""
    from readers import READERS

    rows = []
    for name, reader in READERS.items():
        text, trials = reader.text.encode(), []
        (own := folder / name).mkdir()
        reader(own, text)
        for filler in FILLERS:
            for at in (0, len(text) * 2 // 3, len(text)):
                start = time.process_time()
                with contextlib.suppress(RuncastError), contextlib.redirect_stderr(io.StringIO()):
                    reader(own, text[:at] + filler * (FLOOD // len(filler)) + text[at:])
                trials.append((time.process_time() - start, repr(filler), at))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        rows.append(
            dict(
                zip(
                    ("reader", "seconds", "filler", "at", "MB so far"),
                    (name, *max(trials), peak),
                    strict=True,
                )
            )
        )
    show(f"The slowest of the floods of {FLOOD:,} bytes", rows)


PARTS = [refusals, floods]
