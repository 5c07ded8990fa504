"""The CPU hours of the full study, from the runs of the reduced one.

Runs that were cut off are continued by a lognormal. Those of LKH are then scaled to the full
study's sizes by a power law, which is a long way beyond the sample.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from common import ROOT, show
from scenarios import FOLDER, prepare
from scipy import optimize, stats

from runcast.runs.tables import read_own_runs
from runcast.seeds import stream
from runcast.tables import read_table

PUBLISHED_MAPS, LONG_RUNS = 74, 3
DRAWS = 1_000_000


def regress(logs: np.ndarray, solved: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The intercept, the slope and the log of the deviation, allowing for censoring."""

    def loss(x: np.ndarray) -> float:
        normal = stats.norm(x[0] + x[1] * sizes, np.exp(x[2]))
        return -np.where(solved, normal.logpdf(logs), normal.logsf(logs)).mean()

    return optimize.minimize(loss, [logs.mean(), 0, 0]).x


def estimate(name: str, scenario: dict, instances: dict, seed: int) -> dict[str, object]:
    results, cutoff = FOLDER / "results" / name, scenario["cutoff"]["seconds"]
    runs = read_own_runs(results / "runs.csv").table.query("not short")
    sample_sizes, sizes = pd.Series(0.0, runs.index), np.zeros(1)
    if is_tsp := scenario["solver"] == "lkh":
        cities = read_table(results / "features.csv").set_index("instance")["num_nodes"]
        ends = instances.get("cities") or (instances["min_cities"], instances["max_cities"])
        sample_sizes, sizes = np.log(runs.instance.map(cities)), np.log(np.linspace(*ends))
    solved, random = (runs.status == "solved").to_numpy(), stream("cost", seed)
    logs, sample_sizes = np.log(runs.seconds.to_numpy()), sample_sizes.to_numpy()
    intercept, slope, spread = regress(logs, solved, sample_sizes)
    drawn = np.arange(DRAWS // len(runs) * len(runs)) % len(runs)
    normal = stats.norm(intercept + slope * sample_sizes[drawn], np.exp(spread))
    later = normal.isf(normal.sf(logs[drawn]) * random.random(len(drawn)))
    growth = slope * (random.choice(sizes, len(drawn)) - sample_sizes[drawn])
    logs = np.where(solved[drawn], logs[drawn], later) + growth
    each, count = np.minimum(np.exp(logs), cutoff).mean(), instances.get("count", PUBLISHED_MAPS)
    long_runs = LONG_RUNS * is_tsp

    def hours(seconds: float) -> float:
        return count * ((scenario["runs"] - long_runs) * seconds + long_runs * cutoff) / 3600

    return {
        "scenario": name,
        "cut off in the sample": 1 - solved.mean(),
        "at least": hours(runs.seconds.mean()),
        "estimate": hours(each),
        "at most": hours(cutoff if is_tsp else runs.seconds.where(solved, cutoff).mean()),
    }


def full_study(folder: Path, seed: int) -> None:
    rows = []
    for path in sorted(ROOT.glob("experiments/paper-*.yaml")):
        study = yaml.safe_load(path.read_text())
        prepare(list(study["scenarios"]))
        for name, own in study["scenarios"].items():
            scenario = study["defaults"] | own
            rows.append(estimate(name, scenario, study["instances"][scenario["instances"]], seed))
    show("CPU hours of the full study", rows)


PARTS = [full_study]
