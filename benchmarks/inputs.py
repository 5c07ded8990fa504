"""The files and the experiment that the stages are timed on, at one size."""

import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import yaml
from common import write_formula

from runcast.runs.identity import identify
from runcast.runs.outcome import Cutoff, Outcome
from runcast.runs.store import SegmentWriter
from runcast.seeds import run_seeds, stream
from runcast.tables import read_table
from runcast.tsp.cities import Cities
from runcast.tsp.generators import Portgen
from runcast.tsp.tsplib import format_tsplib

FEATURES, CUTOFF = 74, 10**7
WALKS, FLIPS = 10, 3_000_000
TOURS, TRIALS = 12, 30
ALGORITHMS, TRACED_RUNS, POINTS = 2, 20, 30
TINY = {"generator": "random_ksat", "k": 3, "variables": 20, "ratio": 3}


class Size(NamedTuple):
    variables: int
    cities: int
    lkh_cities: int
    instances: int
    runs: int
    traced_instances: int


def write_inputs(folder: Path, size: Size, seed: int) -> None:
    random = stream("benchmark", seed, size)
    shape = {"k": 3, "variables": size.variables, "ratio": 4.6, "only_satisfiable": False}
    write_formula(folder, shape, seed).rename(folder / "a.cnf")
    for name, count in (("a.tsp", size.cities), ("b.tsp", size.lkh_cities)):
        (folder / name).write_bytes(format_tsplib(Cities("EUC_2D", Portgen.points(count, seed))))
    names = pd.Index([f"many-{i:03d}" for i in range(1, size.instances + 1)], name="instance")
    features = pd.DataFrame(random.normal(size=(size.instances, FEATURES)), names)
    features.add_prefix("x").to_csv(folder / "features.csv")
    traces = _traces(size.traced_instances, random)
    traces.to_csv(folder / "traces.csv", index=False)
    traces[:10][["evaluations", "quality"]].to_csv(folder / "job.log", index=False)

    def scenario(instances: str, solver: str, runs: int, steps: int, **more: object) -> dict:
        return {
            "instances": instances,
            "solver": solver,
            "runs": runs,
            "cutoff": {"steps": steps},
        } | more

    own = {
        "many": scenario(
            "many", "probsat", size.runs, CUTOFF, features=[], features_from="features.csv"
        )
    }
    others = {
        "sat": scenario("sat", "probsat", WALKS, FLIPS),
        "tsp": scenario("tsp", "lkh", 1, 1),
        "lkh": scenario("lkh", "lkh", TOURS, TRIALS, target={"long_runs": TOURS}),
        "traces": {"traces_from": "traces.csv", "algorithm": "a0"},
    }
    files = {"sat": {"files": "a.cnf"}, "tsp": {"files": "a.tsp"}, "lkh": {"files": "b.tsp"}}
    common = {"seed": seed, "instances": files | {"many": TINY | {"count": size.instances}}}
    (folder / "config.yaml").write_text(yaml.safe_dump(common | {"scenarios": own}))
    (folder / "others.yaml").write_text(yaml.safe_dump(common | {"scenarios": others}))


def _traces(instances: int, random: np.random.RandomState) -> pd.DataFrame:
    """Descents whose waits grow as the gap closes."""
    levels = {"algorithm": ALGORITHMS, "instance": instances, "run": TRACED_RUNS, "point": POINTS}
    table = pd.MultiIndex.from_product(map(range, levels.values()), names=levels).to_frame(False)
    table["size"] = 1 + table.instance % 10
    table["quality"] = (POINTS - 1 - table.point) * table["size"]
    waits = 1 + random.exponential((1 + table.algorithm) * 1.2**table.point).astype(int)
    table["evaluations"] = waits.reshape(-1, POINTS).cumsum(axis=1).ravel()
    return table.drop(columns="point").assign(algorithm="a" + table.algorithm.astype(str))


def store_simulated_runs(folder: Path, size: Size, seed: int) -> None:
    """Of `many`, whose instances must be listed. Only their number matters."""
    shutil.rmtree(folder / "results/_work/runs/many", ignore_errors=True)
    identity = identify({"builtin": "probsat", "parameters": {}}, folder).identity
    keys, random = (
        read_table(folder / "results/_work/instances/many.csv").digest,
        stream("runs", seed),
    )
    with SegmentWriter(folder / "store", identity, "simulated", Cutoff(CUTOFF)) as writer:
        for key, x in zip(keys, read_table(folder / "features.csv").x0, strict=True):
            steps = (
                random.lognormal(13 + x + 0.3 * random.normal(), 1, size.runs)
                .clip(max=CUTOFF)
                .astype(int)
                .tolist()
            )
            for run_seed, taken in zip(
                run_seeds(seed, key, size.runs).tolist(), steps, strict=True
            ):
                status = "solved" if taken < CUTOFF else "cutoff"
                writer.add(key, run_seed, Outcome(status, taken, taken / 1e7, taken / 1e7))
