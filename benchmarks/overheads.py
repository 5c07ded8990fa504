"""What the workflow costs beyond the solvers' own search."""

from pathlib import Path

import pandas as pd
from common import RUNCAST, SHARED, configure, measure, show
from inputs import TINY

from runcast.tables import read_table

RUNS = "results/s/runs.csv"


def solve_stage(folder: Path) -> tuple[float, pd.DataFrame]:
    """CPU seconds of Snakemake, its plans and its workers, with the runs they made."""
    measure([*RUNCAST, "check"], folder)  # compiles
    measure([*RUNCAST, "run", "results/_work/instances/i.csv"], folder)
    return measure([*RUNCAST, "run", RUNS], folder).cpu_seconds, read_table(folder / RUNS)


def external(folder: Path, seed: int) -> None:
    solver = {"command": "true {instance} {seed}", "solved": {"exit_codes": [0]}}
    scenario = {"solver": "true", "runs": 2000, "cutoff": {"seconds": 10}}
    configure(folder, TINY | {"count": 10}, scenario, solvers={"true": solver}, seed=seed)
    cpu, runs = solve_stage(folder)
    each = 1000 * (cpu - runs.seconds.sum()) / len(runs)
    show("20,000 external runs", [{"CPU ms each, less the solver's": each}])


def built_in(folder: Path, seed: int) -> None:
    scenario = {"solver": "probsat", "runs": 500, "cutoff": {"steps": 1e8}}
    configure(folder, {"files": f"{SHARED}/satlib/uf250-1065/*.cnf"}, scenario, seed=seed)
    cpu, runs = solve_stage(folder)
    show("uf250, 500 probSAT runs each", [{"share of CPU in search": runs.seconds.sum() / cpu}])


PARTS = [external, built_in]
