"""Steps per CPU second, beside YalSAT and UBCSAT, turn and turn about on the same formulas.

Each peer's figure is its own report of search time, so it pays for neither start-up nor parsing.
Runs on n=250 are too short for the peers' clocks, so those formulas are unsatisfiable.
"""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from common import RUNCAST, SHAPES, configure, measure, peers, show, write_formula

from runcast.runs.direct import builtin_solver
from runcast.runs.outcome import Cutoff
from runcast.sat.dimacs import read_dimacs
from runcast.sat.generators import is_satisfiable
from runcast.tables import read_table

TURNS = 6
# With the steps of one turn.
SETS = {name: (shape, 1_500_000) for name, shape in SHAPES.items()} | {
    "small world": ({"generator": "small_world"}, 1_000_000),
    "7-SAT n=100": ({"k": 7, "variables": 100, "ratio": 87}, 200_000),
    "3-SAT n=1,000,000": ({"k": 3, "variables": 1_000_000, "ratio": 4.2}, 5_000_000),
}
# In their first descent these scan a third of all variables at every step, as UBCSAT does.
SCANNING, SCANNED_STEPS = ("sparrow", "g2wsat"), 10_000
UBCSAT_OPTIONS = {
    "sparrow": ["sparrow", "-v", "sat11"],
    "g2wsat": ["g2wsat"],
    "walksat": ["walksat"],
}


def run_peer(solver: str, path: Path, seed: int, steps: int, runs: int) -> np.ndarray:
    """The steps and the seconds of so many runs together."""
    if solver != "probsat":
        command = [peers() / "ubcsat2006", "-alg", *UBCSAT_OPTIONS[solver], "-i", path]
        options = ["-seed", seed, "-cutoff", steps, "-runs", runs]
        output = measure([*command, *options], codes=(0, 10)).output
        report = dict(re.findall(r"^(\w+) = (\S+)", output, re.MULTILINE))
        return np.array([runs * float(report["Steps_Mean"]), float(report["TotalCPUTimeElapsed"])])
    totals = np.zeros(2)
    for own_seed in range(seed, seed + runs):
        command = [peers() / "yalsat-03v/yalsat", "-v", "-n", path, own_seed, steps]
        output = measure(command, codes=(0, 10)).output
        made, thousands = map(float, re.findall(r"(\d+) flips, ([\d.]+) thousand", output)[-1])
        totals += made, made / thousands / 1000
    return totals


def formulas(folder: Path, shape: dict, seed: int) -> Iterator[Path]:
    if "k" in shape:
        shape = shape | {"only_satisfiable": False}
    for number in itertools.count():
        path = write_formula(folder, shape, seed, number)
        if shape.get("variables") != 250 or not is_satisfiable(read_dimacs(path)):
            yield path


def rates(solver: str, paths: list[Path], steps: int, seed: int) -> dict[str, float]:
    """Where runs end early, there are as many as it takes to make the steps."""
    ours, theirs = np.zeros(2), np.zeros(2)
    for turn, path in enumerate(paths, 1):
        run, runs = builtin_solver(solver, {}).bind(read_dimacs(path)), 0
        while ours[0] < turn * steps or not runs:
            ours += run(1000 * seed + runs, Cutoff(steps))[1:3]
            runs += 1
        theirs += run_peer(solver, path, 1000 * seed, steps, runs)
    own, peer = (made / seconds / 1e6 for made, seconds in (ours, theirs))
    return {"runcast": own, "peer": peer, "ratio": own / peer}


def speed(folder: Path, seed: int) -> None:
    rows = []
    for name, (shape, steps) in SETS.items():
        is_huge = shape.get("variables", 0) >= 10**6
        paths = list(itertools.islice(formulas(folder, shape, seed), 1 if is_huge else TURNS))
        for solver in ("probsat", *UBCSAT_OPTIONS):
            own = SCANNED_STEPS if is_huge and solver in SCANNING else steps
            rows.append({"instances": name, "solver": solver, **rates(solver, paths, own, seed)})
    show("Millions of steps per CPU second", rows)


def two_cores(folder: Path, seed: int) -> None:
    """The whole solve stage, with Snakemake and its plans. All make the very same runs.

    The turns are mirrored, since a shared machine's speed drifts.
    """
    instances = {"generator": "random_ksat", "count": 8, **SHAPES["3-SAT n=10,000"]}
    scenario, rows = {"solver": "probsat", "runs": 40, "cutoff": {"steps": 6e6}}, []
    for turn, cores in enumerate((1, 2, 2, 1)):
        configure(own := folder / f"turn-{turn}", instances, scenario, seed=seed)
        measure([*RUNCAST, "run", "results/_work/instances/i.csv"], own)
        cost = measure([*RUNCAST, "run", "results/s/runs.csv", "--cores", cores], own)
        each = read_table(own / "results/s/runs.csv").seconds.mean()
        rows.append({"cores": cores, "seconds": cost.wall_seconds, "seconds per run": each})
    alone = (rows[0]["seconds"] + rows[-1]["seconds"]) / 2
    show("Solving", [row | {"speed-up": alone / row["seconds"]} for row in rows])


PARTS = [speed, two_cores]
