"""Steps per CPU second, beside YalSAT and UBCSAT, turn and turn about on the same formulas.

Each peer's figure is its own report of search time, so it pays for neither start-up nor parsing.
Runs on n=250 are too short for the peers' clocks, so those formulas are unsatisfiable.
"""

import itertools
import re
import tempfile
from pathlib import Path

from common import SHAPES, measure, peers, seed_option, show, write_formula

from runcast.runs.direct import builtin_solver
from runcast.runs.outcome import Cutoff
from runcast.sat.dimacs import read_dimacs
from runcast.sat.generators import is_satisfiable

FORMULAS, SEEDS, STEPS = 3, 2, 2_000_000
UBCSAT_OPTIONS = {
    "sparrow": ["sparrow", "-v", "sat11"],
    "g2wsat": ["g2wsat"],
    "walksat": ["walksat"],
}


def run_peer(solver: str, path: Path, seed: int) -> tuple[float, float]:
    if solver == "probsat":
        command = [peers() / "yalsat-03v/yalsat", "-v", "-n", path, seed, STEPS]
        output = measure(command, codes=(0, 10)).output
        steps, thousands = map(float, re.findall(r"(\d+) flips, ([\d.]+) thousand", output)[-1])
        return steps, steps / thousands / 1000
    command = [peers() / "ubcsat2006", "-alg", *UBCSAT_OPTIONS[solver], "-i", path]
    output = measure([*command, "-seed", seed, "-cutoff", STEPS], codes=(0, 10)).output
    report = dict(re.findall(r"^(\w+) = (\S+)", output, re.MULTILINE))
    return float(report["Steps_Mean"]), float(report["TotalCPUTimeElapsed"])


def formulas(folder: Path, shape: dict, seed: int) -> list[Path]:
    unfiltered = shape | {"only_satisfiable": False}
    paths = (write_formula(folder, unfiltered, seed, number) for number in itertools.count())
    if shape["variables"] == 250:
        paths = (path for path in paths if not is_satisfiable(read_dimacs(path)))
    return list(itertools.islice(paths, FORMULAS))


def main() -> None:
    master, rows = seed_option(__doc__), []
    with tempfile.TemporaryDirectory() as folder:
        for name, shape in SHAPES.items():
            paths = formulas(Path(folder), shape, master)
            for solver in ("probsat", *UBCSAT_OPTIONS):
                ours, theirs = [], []
                for path, seed in itertools.product(paths, range(master, master + SEEDS)):
                    run = builtin_solver(solver, {}).bind(read_dimacs(path))
                    ours.append(run(seed, Cutoff(STEPS))[1:3])
                    theirs.append(run_peer(solver, path, seed))
                ours_rate, their_rate = (
                    sum(steps for steps, _ in runs) / sum(seconds for _, seconds in runs) / 1e6
                    for runs in (ours, theirs)
                )
                rates = {"runcast": ours_rate, "peer": their_rate, "ratio": ours_rate / their_rate}
                rows.append({"instances": name, "solver": solver, **rates})
    show("Millions of steps per CPU second", rows)


if __name__ == "__main__":
    main()
