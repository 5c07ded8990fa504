"""Time and memory of the SATzilla and the default features, by API and by command line."""

import tempfile
from pathlib import Path

from common import RUNCAST, SHAPES, measure, seed_option, show, write_formula

from runcast.instances.features import group_features
from runcast.instances.groups import Group
from runcast.registry import PROBLEMS

TENFOLD = {
    "3-SAT n=100,000": {"k": 3, "variables": 100_000, "ratio": 4.2},
    "5-SAT n=5,000": {"k": 5, "variables": 5000, "ratio": 20},
}


def main() -> None:
    seed = seed_option(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        paths = {n: write_formula(Path(folder), s, seed) for n, s in (SHAPES | TENFOLD).items()}
        measure([*RUNCAST, "features", paths["3-SAT n=250"]])  # compiles
        for groups in (["satzilla"], PROBLEMS["sat"].default_groups):
            rows = []
            for name, path in paths.items():
                command = measure([*RUNCAST, "features", path, "--groups", ",".join(groups)])
                each = (group_features(Group.for_solver(group, {}), path) for group in groups)
                rows.append(
                    {
                        "instance": name,
                        "computing_seconds": sum(one.seconds for one in each),
                        "command_seconds": command.wall_seconds,
                        "command_mb": command.peak_mb,
                    }
                )
            show(", ".join(groups), rows)


if __name__ == "__main__":
    main()
