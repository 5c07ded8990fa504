"""What the workflow costs beyond the solvers' own search."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd
import yaml
from common import ROOT, RUNCAST, SHARED, measure, seed_option, show

from runcast.runs.identity import identify
from runcast.runs.outcome import Cutoff, Outcome
from runcast.runs.store import SegmentWriter
from runcast.seeds import run_seeds, stream
from runcast.tables import read_table

RUNS = "results/s/runs.csv"
TINY = {"generator": "random_ksat", "k": 3, "variables": 20, "ratio": 3}


def configure(folder: Path, instances: dict, scenario: dict, **top: object) -> None:
    config = {
        "instances": {"i": instances},
        "scenarios": {"s": {"instances": "i", **scenario}},
        **top,
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


def solve_stage(folder: Path) -> tuple[float, float, pd.DataFrame]:
    """Wall and CPU seconds of Snakemake, its plans and its workers, with the runs they made."""
    measure([*RUNCAST, "check"], folder)  # compiles
    measure([*RUNCAST, "run", "results/_work/instances/i.csv"], folder)
    cost = measure([*RUNCAST, "run", RUNS], folder)
    return cost.wall_seconds, cost.cpu_seconds, read_table(folder / RUNS)


def external_overhead(folder: Path, seed: int) -> dict[str, float]:
    solver = {"command": "true {instance} {seed}", "solved": {"exit_codes": [0]}}
    scenario = {"solver": "true", "runs": 2000, "cutoff": {"seconds": 10}}
    configure(folder, TINY | {"count": 10}, scenario, solvers={"true": solver}, seed=seed)
    _, cpu, runs = solve_stage(folder)
    return {
        "CPU ms for each of 20,000 external runs, less the solver's": 1000
        * (cpu - runs.seconds.sum())
        / len(runs)
    }


def search_share(folder: Path, seed: int) -> dict[str, float]:
    scenario = {"solver": "probsat", "runs": 500, "cutoff": {"steps": 1e8}}
    configure(folder, {"files": f"{SHARED}/satlib/uf250-1065/*.cnf"}, scenario, seed=seed)
    _, cpu, runs = solve_stage(folder)
    return {
        "uf250, 500 probSAT runs each: % of the stage's CPU that is search": 100
        * runs.seconds.sum()
        / cpu
    }


def dry_run(folder: Path, seed: int) -> dict[str, float]:
    """The paper's five SAT scenarios, and two of WalkSAT in the place of its TSP ones."""
    config = yaml.safe_load((ROOT / "experiments/paper-sat.yaml").read_text())
    config["scenarios"] |= {
        name: {"instances": name, "solver": "walksat"} for name in ("sat3", "sat5")
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config | {"seed": seed}))
    cost = measure([*RUNCAST, "run", "--dry-run"], folder)
    return {"seconds for a dry run of 7 scenarios, 500 instances x 500 runs": cost.wall_seconds}


def tenfold(folder: Path, seed: int) -> dict[str, float]:
    """5,000 instances x 500 runs. Runs and features are simulated, as only their number matters."""
    random, scenario = (
        stream("benchmark", seed),
        {"solver": "probsat", "runs": 500, "cutoff": {"steps": 1e7}},
    )
    configure(
        folder,
        TINY | {"count": 5000},
        scenario | {"features": [], "features_from": "f.csv"},
        seed=seed,
    )
    names = pd.Index([f"i-{i:03d}" for i in range(1, 5001)], name="instance")
    features = pd.DataFrame(random.normal(size=(5000, 74)), names).add_prefix("x")
    features.to_csv(folder / "f.csv")
    costs = {
        "first plan, with no run stored": measure(
            [*RUNCAST, "run", "results/_work/runs/s/0/plan"], folder
        )
    }
    shutil.rmtree(folder / "results/_work/runs")

    identity = identify({"builtin": "probsat", "parameters": {}}, folder).identity
    with SegmentWriter(folder / "store", identity, "simulated", Cutoff(1e7)) as writer:
        for key, x in zip(
            read_table(folder / "results/_work/instances/i.csv").digest, features.x0, strict=True
        ):
            steps = random.lognormal(13 + x, 1, 500).round().clip(max=1e7).astype(int).tolist()
            for run_seed, taken in zip(run_seeds(seed, key, 500).tolist(), steps, strict=True):
                status = "solved" if taken < 1e7 else "cutoff"
                writer.add(key, run_seed, Outcome(status, taken, taken / 1e7, taken / 1e7))
    for target in ("s/runs.csv", "s/fits.csv", "s/metrics.csv", "s/model.json", "report.html"):
        costs[target] = measure([*RUNCAST, "run", f"results/{target}"], folder)
    assert json.loads((folder / "results/s/model.json").read_text())["instances"] == 5000
    return {
        f"5,000 x 500, {stage}: {name}": value
        for stage, cost in costs.items()
        for name, value in (("seconds", cost.wall_seconds), ("peak MB", cost.peak_mb))
    }


def main() -> None:
    seed, figures = seed_option(__doc__), {}
    for benchmark in (external_overhead, search_share, dry_run, tenfold):
        if benchmark is search_share and not SHARED.exists():
            print(f"Skipping the share of search: SATLIB is not at {SHARED}", file=sys.stderr)
            continue
        with tempfile.TemporaryDirectory() as folder:
            figures |= benchmark(Path(folder), seed)
    show("The workflow", [{"measure": name, "value": value} for name, value in figures.items()])


if __name__ == "__main__":
    main()
