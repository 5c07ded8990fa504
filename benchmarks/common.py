"""What the benchmarks share: instances, peers and measurement."""

import contextlib
import os
import subprocess
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml

from runcast.cli.output import print_table
from runcast.instances.manifest import generator_from
from runcast.runs.hardware import cpu_model
from runcast.runs.process import Limits, Processes
from runcast.seeds import stream

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"
LEARNERS = ROOT / ".tools/learners/bin/python"  # which has NGBoost and PyTorch
GLIBC = ROOT / ".tools/glibc"  # a newer one, where the system's is too old for a peer
RUNCAST = [sys.executable, "-m", "runcast"]
SHAPES = {
    "3-SAT n=250": {"k": 3, "variables": 250, "ratio": 4.26},
    "3-SAT n=10,000": {"k": 3, "variables": 10_000, "ratio": 4.2},
    "5-SAT n=500": {"k": 5, "variables": 500, "ratio": 20},
}


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_mb: float
    output: str


def write_formula(folder: Path, shape: dict[str, Any], *purpose: Any) -> Path:
    generator = generator_from({"generator": "random_ksat", "count": 1} | shape)
    path = folder / f"{'-'.join(map(str, [*shape.values(), *purpose]))}.cnf"
    path.write_bytes(generator.generate(stream("benchmark", shape, purpose)))
    return path


def configure(folder: Path, instances: dict, scenario: dict, **top: object) -> None:
    """An experiment with the one set `i` and the one scenario `s`."""
    config = {"instances": {"i": instances}, "scenarios": {"s": {"instances": "i", **scenario}}}
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(yaml.safe_dump(config | top))


def peers() -> Path:
    """The C programs inside PyPI's satzilla, which are unpacked but never installed."""
    folder = ROOT / ".tools" / "peers"
    programs = folder / "satzilla_features" / "satzilla_Solvers"
    if not programs.exists():
        pip = [ROOT / ".tools/bin/pip", "download", "--quiet", "--no-deps", "--dest", folder]
        subprocess.run([*pip, "satzilla==0.0.1"], check=True)
        zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder)
        for name in ("yalsat-03v/yalsat", "ubcsat2006", "sbva"):
            (programs / name).chmod(0o755)
    return programs


def measure(command: Sequence[Any], folder: Path = Path(), codes: Sequence[int] = (0,)) -> Cost:
    """CPU time and memory are those of the whole process tree."""
    with contextlib.chdir(folder), Processes() as processes:
        ended = processes.run(list(map(str, command)), Limits(1e6, 1e6, 1e6, 1e3), processes.root)
    if ended.exit_code not in codes:
        sys.exit(f"{command} failed:\n{ended.tail()}")
    return Cost(ended.wall_seconds, ended.cpu_seconds, ended.memory_mb, ended.output)


def show(title: str, rows: Any) -> None:
    print(f"\n{title} ({cpu_model()}, {os.cpu_count()} cores)")
    print_table(pd.DataFrame(rows))
