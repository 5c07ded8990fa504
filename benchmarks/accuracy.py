"""The default model beside the paper's and three peers, on identical folds and features.

Scores of the peers are kept in .tools/accuracy/peers until their data or code changes.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from common import show
from peer_models import PEERS, ForestOfLabels, ReadByMedian
from scenarios import FOLDER, PAPER_GROUPS, config, load, prepare

from runcast.files import digest_bytes
from runcast.models.crossvalidation import Judge, Split, fold_splits
from runcast.models.dataset import Dataset, Learner
from runcast.models.extrapolation import score_extrapolation
from runcast.models.metrics import score_predictions
from runcast.models.training import DefaultLearner
from runcast.registry import PROBLEMS
from runcast.tables import read_table, write_table

CORES, FOLDS, SEED = (1, 10, 20, 30, 40), 10, 1
SMALL = ("uf250-probsat", "sw100-g2wsat")  # on which probes and counting often find models
TSP = ["uniform-lkh", "maps-lkh"]
MODELS = [("paper", {"builtin": "paper"}), ("default", None)]
SETTINGS = {"models": MODELS, "paper_group": None, "seed": SEED}


def scores(judge: Judge, learners: dict[str, Learner], splits: list[Split]) -> pd.DataFrame:
    return score_predictions(*judge.evaluate(learners, splits), SEED).query("instances > 0")


def peer_scores(name: str, data: Dataset, judge: Judge, splits: list[Split]) -> pd.DataFrame:
    """At each core count a peer is given its best reading, which favours it."""
    code = Path(__file__).with_name("peer_models.py").read_bytes()
    key = digest_bytes(code, data.features.to_numpy().tobytes(), data.samples.times.tobytes())
    path = FOLDER / "peers" / f"{name}-{key}.csv"
    if not path.exists():
        peer = PEERS[name](data)
        readings = {"mean": peer, "median": ReadByMedian(peer)}
        if name == "forest":
            readings["labels"] = ForestOfLabels(peer, judge.labels)
        table = scores(judge, readings, splits).sort_values("rmse").drop_duplicates("cores")
        write_table(table.assign(model=name), path)
    return read_table(path)


def measure(name: str, peers: list[str]) -> pd.DataFrame:
    tables, cores = load(name), config()["scenarios"][name].get("cores", CORES)
    judge, splits = (
        Judge(tables.data, cores, SEED),
        fold_splits(tables.data.identities, FOLDS, SEED),
    )
    problem = PROBLEMS["tsp" if name in TSP else "sat"]
    learners = tables.learners(SETTINGS | {"paper_group": problem.paper_group})
    if name in TSP:
        size = tables.data.features[["log-cities"]]
        learners["size alone"] = DefaultLearner(replace(tables.data, features=size, groups={}))
    parts = [scores(judge, learners, splits)]
    if name in SMALL:
        dropped = {"no probes": ["probes"], "nor counting": ["probes", "counting"]}
        blind = {k: DefaultLearner(tables.default_data.without(v)) for k, v in dropped.items()}
        parts.append(scores(judge, blind, splits))
    parts += [peer_scores(peer, tables.default_data, judge, splits) for peer in peers]
    table = pd.concat(parts).assign(scenario=name)
    write_table(table, FOLDER / "metrics" / f"{name}.csv")
    return table


def feature_cost(name: str) -> dict[str, object]:
    """Recorded runs have the seconds of their own CPU, which has to be like this one."""
    groups, runs = (
        read_table(FOLDER / "results" / name / f"{t}.csv") for t in ("feature_groups", "runs")
    )
    seconds = groups[~groups.group.isin(PAPER_GROUPS)].groupby("group").group_seconds.first().sum()
    median = np.median(runs.seconds[~runs.short].astype(float))
    return {"scenario": name, "features": seconds, "median run": median, "share": seconds / median}


def extrapolation() -> pd.DataFrame:
    tables = load("factoring")
    table = score_extrapolation(tables.data, tables.learners(SETTINGS), [1], SEED, "bits", 0.5)
    return table[["model", "trained_up_to", "tested_up_to", "rmse", "cc", "coverage"]]


def compare(names: list[str], peers: list[str]) -> None:
    prepare(names)
    table = pd.concat([measure(name, peers) for name in names])

    def by_model(score: str, rows: pd.DataFrame) -> pd.DataFrame:
        wide = rows.pivot_table(score, ["scenario", "cores"], "model", sort=False)
        return wide.round(3).reset_index()

    for score in ("rmse", "rmse_corrected", "cc", "cc_corrected"):
        show(score, by_model(score, table))
    show("Held-out log-likelihood", by_model("log_likelihood", table.query("cores == 1")))
    costs = pd.DataFrame(map(feature_cost, names))
    show("Seconds of the default features", costs.query("features > 0").dropna())
    if "factoring" in names:
        show("Factoring, trained on few bits and tested on many", extrapolation())
    own = table.query("model == 'default'").dropna(subset="coverage")
    for score in ("coverage", "coverage_raw"):
        show(score, own.pivot_table(score, "scenario", "cores", sort=False).round(2).reset_index())
        print(f"Pooled: {np.average(own[score], weights=own.instances):.3f}")


def beside_peers(folder: Path, seed: int) -> None:
    compare([name for name in config()["scenarios"] if name not in TSP], list(PEERS))


def tsp(folder: Path, seed: int) -> None:
    compare(["uniform-lkh"], [])


PARTS = [beside_peers, tsp]
