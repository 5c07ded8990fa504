"""The study of Qi, Weise and Li on its published traces and on runs made here."""

import subprocess
import tarfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from common import ROOT, RUNCAST, SHARED, show
from peer_curves import scipy_phi
from sklearn.ensemble import HistGradientBoostingRegressor

from runcast.anytime.continuation import usable_history
from runcast.anytime.evaluation import grid_phi, score_progress, score_unseen, times_ahead
from runcast.anytime.fitting import Curves
from runcast.anytime.identification import confusion_table
from runcast.anytime.multiwalk import summarise_quality
from runcast.anytime.shapes import FORMULAS, MODELS
from runcast.anytime.traces import Traces
from runcast.api.studies import read_traces
from runcast.instances.features import features_of_files
from runcast.instances.groups import Group
from runcast.instances.naming import find_instances
from runcast.models.crossvalidation import fold_splits
from runcast.report.across import Across
from runcast.tables import read_table
from runcast.workflow.traces import read_scenario_traces

FOLDER = ROOT / ".tools" / "anytime"
FOLDS, SEED, CORES = 5, 1, (1, 4, 16)
WINDOWS = [(50, 100), (10, 100), (100, 1000)]
SETUPS = [f"hc-flips={f}-restarts={r}" for f in "12m" for r in ("false", "true")]
RUNS_FOR_SCIPY = 600


def published(folder: Path, seed: int) -> None:
    with tarfile.open(SHARED / "anytime" / "satlib_instances.tar.xz") as archive:
        archive.extractall(FOLDER, filter="data")
    files = find_instances([f"{FOLDER}/satlib/*.cnf"])
    features = features_of_files(files, [Group(name="sizes"), Group(name="messages")], jobs=1)
    study(read_traces(SHARED / "anytime" / "maxsat_traces.csv.xz").traces, features)


def fresh(folder: Path, seed: int) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    targets = [f"results/{name}/traces.csv" for name in SETUPS] + [
        f"results/{SETUPS[0]}/features.csv"
    ]
    config = ["--configfile", ROOT / "experiments" / "anytime.yaml", "--quiet", "all"]
    subprocess.run([*RUNCAST, "run", *targets, *config], cwd=FOLDER, check=True)
    features = read_table(FOLDER / targets[-1]).set_index("instance")
    study(read_scenario_traces(SETUPS, {}, FOLDER / "results"), features)


def by_algorithm(traces: Traces) -> Iterator[Traces]:
    return (traces.take(traces.runs.algorithm == name) for name in traces.runs.algorithm.unique())


def folds_of(features: pd.DataFrame) -> list[pd.Index]:
    return [
        features.index[s.held_out] for s in fold_splits(features.index.to_numpy(str), FOLDS, SEED)
    ]


def fits(traces: Traces, features: pd.DataFrame) -> None:
    curves = Curves(traces, per_run=False)
    phi = pd.DataFrame({model: curves.phi(model) for model in MODELS})
    phi = phi.assign(
        formulas=phi[FORMULAS].min(axis=1), best=phi.min(axis=1), floor=curves.monotone_floor()
    )
    show("Φ of the pooled fits", phi.agg(["median", "max"]).round(3).reset_index())

    start = time.process_time()
    own = (each := Curves(traces, per_run=True)).phi("LGMP")
    seconds, picks = time.process_time() - start, np.arange(len(own))[:: len(own) // RUNS_FOR_SCIPY]
    start = time.process_time()
    peer = np.array([scipy_phi(traces, run) for run in picks])
    peer_seconds = (time.process_time() - start) * len(own) / len(picks)
    start = time.process_time()
    each.table(list(MODELS))
    row = {
        "seconds": seconds,
        "scipy's, scaled up": peer_seconds,
        "all models": time.process_time() - start,
    }
    row |= {
        "mean Φ": own[picks].mean(),
        "scipy's": peer.mean(),
        "worse by 1%": np.mean(own[picks] > 1.01 * peer + 1e-3),
    }
    show("The logistic on every run", [row])


def identification(traces: Traces, features: pd.DataFrame) -> None:
    show("Accuracy", Across(identification=confusion_table(traces, FOLDS, SEED)).accuracies())


def unseen(traces: Traces, features: pd.DataFrame) -> None:
    def scored(held_out: list[pd.Index]) -> list[pd.DataFrame]:
        groups = {"size": ["variables"], "messages": list(features.filter(regex="^(sp|bp|mixed)-"))}
        parts = [
            score_unseen(own, features, groups, "variables", CORES, held_out)
            for own in by_algorithm(traces)
        ]
        return [pd.concat(tables) for tables in zip(*parts, strict=True)]

    phi, _ = scored([features.index[features.variables.isin([150, 250])]])
    phi = phi.set_index(phi.pop("instance").map(features.variables))
    table = pd.concat([phi.groupby(level=0).median(), phi.median().to_frame("both").T])
    show(
        "Median Φ with n = 150 and 250 held out",
        table.assign(ratio=table.default / table.own_logistic).reset_index(),
    )
    quality = summarise_quality(scored(folds_of(features))[1], traces.floor)
    show("Best quality by cores, on unseen instances", quality)


def boosting(traces: Traces, window: tuple[int, int], held_out: list[pd.Index]) -> np.ndarray:
    """Φ of plain boosting on the qualities so far and the time asked for."""
    usable, times, found = usable_history(traces, *window), times_ahead(window), []
    past, future = usable.at(np.geomspace(1, window[0], 8)), usable.at(times)
    inputs = np.dstack(
        [np.repeat(past[:, None], len(times), 1), np.tile(np.log(times), (len(past), 1))]
    )
    for names in held_out:
        new = usable.runs.instance.isin(names).to_numpy()
        model = HistGradientBoostingRegressor(random_state=0).fit(
            np.vstack(inputs[~new]), future[~new].ravel()
        )
        forecast = (
            model.predict(np.vstack(inputs[new])).reshape(-1, len(times)).clip(0, past[new, -1:])
        )
        found.append(grid_phi(forecast, future[new], traces.floor))
    return np.concatenate(found)


def progress(traces: Traces, features: pd.DataFrame) -> None:
    held_out = folds_of(features)
    rows = pd.concat(score_progress(own, WINDOWS, held_out) for own in by_algorithm(traces))
    table = rows.pivot_table("phi", ["now", "until"], "model", "median", sort=False)
    table["boosting"] = [
        np.median(np.concatenate([boosting(own, window, held_out) for own in by_algorithm(traces)]))
        for window in WINDOWS
    ]
    covered = rows.pivot_table("coverage", ["now", "until"], "model").add_prefix("covered by ")
    show("Median Φ of a running job's future", table.join(covered).round(3).reset_index())


def study(traces: Traces, features: pd.DataFrame) -> None:
    Curves(traces.take(traces.runs.index < 2), per_run=True).table(list(MODELS))  # compiles
    for part in (fits, identification, unseen, progress):
        part(traces, features)


PARTS = [published, fresh]
