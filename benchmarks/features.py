"""Time and memory of the SATzilla features, through the API and the command line."""

import tempfile
from pathlib import Path

from common import RUNCAST, SHAPES, measure, seed_option, show, write_formula

from runcast.instances.features import group_features
from runcast.instances.groups import Group

TENFOLD = {
    "3-SAT n=100,000": {"k": 3, "variables": 100_000, "ratio": 4.2},
    "5-SAT n=5,000": {"k": 5, "variables": 5000, "ratio": 20},
}


def main() -> None:
    seed, rows = seed_option(__doc__), []
    with tempfile.TemporaryDirectory() as folder:
        paths = {n: write_formula(Path(folder), s, seed) for n, s in (SHAPES | TENFOLD).items()}
        measure([*RUNCAST, "features", paths["3-SAT n=250"]])  # compiles
        commands = {
            n: measure([*RUNCAST, "features", p, "--groups", "satzilla"]) for n, p in paths.items()
        }
        for name, path in paths.items():
            seconds = group_features(Group(name="satzilla"), path).seconds
            rows.append(
                {
                    "instance": name,
                    "computing_seconds": seconds,
                    "command_seconds": commands[name].wall_seconds,
                    "command_mb": commands[name].peak_mb,
                }
            )
    show("All 74 SATzilla features", rows)


if __name__ == "__main__":
    main()
