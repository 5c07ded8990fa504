"""The TSP's features, its reader beside tsplib95, and LKH beside plain calls of elkai."""

import sys
import tempfile
import time
from pathlib import Path

import tsplib95
from common import RUNCAST, measure, seed_option, show

from runcast.instances.groups import Group
from runcast.registry import PROBLEMS
from runcast.tsp.cities import Cities
from runcast.tsp.generators import Portcgen, Portgen
from runcast.tsp.tsplib import format_tsplib, parse_tsplib

GROUPS = {"default": PROBLEMS["tsp"].default_groups, "hutter": ("hutter",)}
RUNS, TRIALS = 12, 30
PLAIN_RUNS = f"""
import sys
from elkai._elkai import solve_problem
for seed in range(1, {RUNS} + 1):
    settings = f"PROBLEM_FILE = :stdin:\\nRUNS = 1\\nMAX_TRIALS = {TRIALS}\\nSEED = {{seed}}\\n"
    solve_problem(settings, open(sys.argv[1]).read())
"""


def features(folder: Path, seed: int) -> None:
    rows = []
    for generator, count in ((Portgen, 1000), (Portgen, 5000), (Portcgen, 5000), (Portgen, 50_000)):
        (path := folder / "a.tsp").write_bytes(
            format_tsplib(Cities("EUC_2D", generator.points(count, seed)))
        )
        for name, groups in GROUPS.items():
            functions, cities = (
                [Group(name=group).function() for group in groups],
                parse_tsplib(path.read_bytes()),
            )
            start = time.process_time()
            for compute in functions:
                compute(cities)
            seconds = time.process_time() - start
            cost = measure([*RUNCAST, "features", path, "--groups", ",".join(groups)])
            keys = {"instance": f"{generator.__name__} {count:,}", "groups": name}
            rows.append(
                keys | {"seconds": seconds, "command": cost.cpu_seconds, "MB": cost.peak_mb}
            )
    show("Features", rows)


def beside_peers(folder: Path, seed: int) -> None:
    content, seconds = format_tsplib(Cities("EUC_2D", Portgen.points(50_000, seed))), []
    for parse in (lambda: parse_tsplib(content), lambda: tsplib95.parse(content.decode())):
        start = time.process_time()
        parse()
        seconds.append(time.process_time() - start)
    rows = [("reading 50,000 cities", *seconds)]
    cities = Cities("EUC_2D", Portgen.points(1000, seed))
    (path := folder / "a.tsp").write_bytes(format_tsplib(cities))
    own = measure([*RUNCAST, "solve", path, "--runs", RUNS, "--max-steps", TRIALS])
    plain = measure([sys.executable, "-c", PLAIN_RUNS, path])
    rows.append(
        (f"{RUNS} LKH runs of {TRIALS} trials, 1,000 cities", own.cpu_seconds, plain.cpu_seconds)
    )
    show(
        "CPU seconds", [{"job": job, "runcast": a, "peer": b, "ratio": b / a} for job, a, b in rows]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (features, beside_peers):
            part(Path(scratch), seed_option(__doc__))
