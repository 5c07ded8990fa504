"""Single calls of runcast and of its peers, each timed in a process of its own.

`python calls.py NAME` prints the seconds of one, in a folder of `inputs.py`. Each does its imports
and returns the work. A peer that would take long does a part, and returns what to multiply by.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

import runcast

Work = Callable[[], Any]
RUNS, MODEL = "results/many/runs.csv", "results/many/model.json"
SAMPLE = 30


def solve() -> Work:
    from inputs import FLIPS, WALKS

    from runcast.runs.direct import builtin_solver
    from runcast.runs.outcome import Cutoff
    from runcast.sat.dimacs import read_dimacs

    def work() -> None:
        run = builtin_solver("probsat", {}).bind(read_dimacs(Path("a.cnf")))
        for seed in range(WALKS):
            run(seed, Cutoff(FLIPS))

    return work


def yalsat() -> Work:
    from common import peers
    from inputs import FLIPS, WALKS

    command = [peers() / "yalsat-03v/yalsat", "-n", "a.cnf", "1", str(FLIPS)]
    return lambda: subprocess.run(command, capture_output=True, check=False) and WALKS


def elkai() -> Work:
    from elkai._elkai import solve_problem
    from inputs import TOURS, TRIALS

    settings = f"PROBLEM_FILE = :stdin:\nRUNS = 1\nMAX_TRIALS = {TRIALS}\nSEED = 1\n"
    return lambda: solve_problem(settings, Path("b.tsp").read_text()) and TOURS


def features(file: str, *names: str) -> Work:
    from runcast.instances.features import features_of_files
    from runcast.instances.groups import Group

    groups = [Group.for_solver(name, {}) for name in names]
    for group in groups:
        group.function()
    return lambda: features_of_files({file: Path(file)}, groups, jobs=1)


def satzilla() -> Work:
    from common import peers

    sys.path.append(str(peers().parents[1]))
    from satzilla_features.api import extract_features_from_path

    return lambda: extract_features_from_path(
        "a.cnf", groups=["base", "ls", "lobjois"], timeout=600
    )


def read_cities() -> Work:
    from runcast.tsp.format import TspFormat

    return lambda: TspFormat().load(Path("a.tsp"))


def tsplib95() -> Work:
    import tsplib95

    return lambda: tsplib95.load("a.tsp")


def fit() -> Work:
    return lambda function=runcast.fit: function(RUNS)


def scipy_fits() -> Work:
    """Three of the six families, and no interval."""
    from scipy import stats

    groups = [own for _, own in pd.read_csv(RUNS).groupby("instance")]

    def work() -> float:
        for own in groups[:SAMPLE]:
            data = stats.CensoredData.right_censored(own.steps, own.status != "solved")
            for family in (stats.expon, stats.lognorm, stats.weibull_min):
                family.fit(data, floc=0)
        return len(groups) / len(groups[:SAMPLE])

    return work


def cross_validate(name: str) -> Work:
    """A peer is timed on one fold of the ten."""
    from peer_models import DistNet, NGBoost

    from runcast.models.crossvalidation import Judge, fold_splits
    from runcast.models.training import DefaultLearner
    from runcast.workflow.dataset import read_scenario

    files = {x: f"results/many/{x}.csv" for x in ("runs", "features", "feature_groups")}
    data = read_scenario(SimpleNamespace(**files, instances=[]), []).data
    judge, splits = Judge(data, [1, 10, 20, 30, 40], 1), fold_splits(data.identities, 10, 1)
    if name == "default":
        return lambda: judge.evaluate({name: DefaultLearner(data)}, splits)
    __import__("ngboost" if name == "NGBoost" else "torch._dynamo")
    peer = NGBoost(data) if name == "NGBoost" else DistNet(data, condense=False)
    return lambda: judge.evaluate({name: peer}, splits[:1]) and len(splits)


def predict() -> Work:
    return lambda load=runcast.load_model: load(MODEL).predict(pd.read_csv("features.csv"))


def plan(question: str) -> Work:
    planner = runcast.plan
    return {
        "budget": lambda: planner(MODEL, pd.read_csv("features.csv")).budget(64, "1s"),
        "deadline": lambda: planner(RUNS).deadline(1e5),
        "restarts": lambda: planner(RUNS).restarts(),
    }[question]


def compare() -> Work:
    return lambda function=runcast.compare: function([RUNS, RUNS])


def traces(question: str) -> Work:
    read, forecast = runcast.read_traces, runcast.forecast
    return {
        "logistics": lambda: read("traces.csv").curves("LGMP", per_run=True),
        "curves": lambda: read("traces.csv").curves(),
        "quality": lambda: read("traces.csv").quality(),
        "reach": lambda: read("traces.csv").time_to(),
        "identify": lambda: read("traces.csv").identify("traces.csv"),
        "forecast": lambda: forecast("job.log", history=read("traces.csv", algorithm="a0")),
    }[question]


def scipy_curves() -> Work:
    from peer_curves import scipy_phi

    own = runcast.read_traces("traces.csv").traces
    picks = np.arange(len(own))[:: 1 + len(own) // (10 * SAMPLE)]
    return lambda: [scipy_phi(own, run) for run in picks] and len(own) / len(picks)


if __name__ == "__main__":
    ready = globals()[sys.argv[1]](*sys.argv[2:])
    start = time.perf_counter()
    result = ready()
    factor = result if isinstance(result, int | float) else 1
    print(f"\nseconds: {(time.perf_counter() - start) * factor}")
