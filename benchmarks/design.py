"""The adaptive design beside the uniform one, replayed on recorded runs, and its bias."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from common import show
from scenarios import load, prepare
from scipy import stats

from runcast.models.crossvalidation import Judge, fold_splits
from runcast.models.metrics import score_predictions
from runcast.models.training import DefaultLearner
from runcast.rtd.empirical import multiwalk_labels
from runcast.rtd.samples import Samples
from runcast.runs.design import Ladder
from runcast.runs.merge import merge_parts
from runcast.runs.outcome import Cutoff, Outcome
from runcast.runs.request import Request
from runcast.runs.store import SegmentWriter
from runcast.seeds import run_seeds, stream

# The runs of the uniform design, and the most cores.
SCENARIOS = {
    "uf250-probsat": (100, 40),
    "uf250-sparrow": (100, 40),
    "sw100-g2wsat": (100, 40),
    "uf75-325-probsat": (100, 40),
    "uniform-lkh": (44, 16),
    "sat5-probsat": (20, 10),
}
REPEATS, FOLDS, SHARE = 4, 5, 0.25
SHAPES = {
    "exponential": stats.expon(),
    "shifted exponential": stats.expon(0.3),
    "lognormal, σ = 1.5": stats.lognorm(1.5),
}
SIMULATED = 5000


def adapted(times: np.ndarray, solved: np.ndarray, cores: int) -> Samples:
    """What the workflow keeps, from a store that holds these instances x runs in full."""
    names, runs = [f"i{k}" for k in range(len(times))], times.shape[1]
    solver = {"builtin": "probsat", "parameters": {}}
    with tempfile.TemporaryDirectory() as store:
        with SegmentWriter(Path(store), solver, "replay", Cutoff()) as writer:
            for name, *own in zip(names, times.tolist(), solved, strict=True):
                for seed, time, done in zip(run_seeds(1, name, runs).tolist(), *own, strict=True):
                    writer.add(name, seed, Outcome("solved" if done else "cutoff", None, time, 0))
        request = Request(
            **{"scenario": "s", "store": store, "problem": "sat", "solver": solver, "seed": 1},
            **{"runs": runs, "limits": {"seconds": times.max()}, "measure": "seconds"},
            ladder=Ladder(runs=runs, time_share=SHARE, least_runs=cores, tick=1e-4),
        )
        parts = merge_parts(request, solver, pd.DataFrame({"instance": names, "digest": names}))
    kept = pd.concat(part.runs for part in parts.values())
    owners = kept.instance.cat.codes
    return Samples.of(kept.seconds, kept.status == "solved", owners, short=kept.short)


def designs(full: Samples, runs: int, cores: int, seed: list) -> Iterator[tuple[str, Samples]]:
    order = np.lexsort((stream("design", *seed).random(len(full.times)), full.owner))
    times, solved = (x[order].reshape(full.size, -1)[:, :runs] for x in (full.times, full.solved))
    owners = np.indices(times.shape)[0]
    for name, count in (("uniform", runs), ("a quarter of its runs", round(SHARE * runs))):
        yield name, Samples.of(*(x[:, :count].ravel() for x in (times, solved, owners)))
    yield "adaptive", adapted(times, solved, cores)


def accuracy(folder: Path, seed: int) -> None:
    """Held-out instances are scored by labels from all their runs."""
    prepare(list(SCENARIOS))
    rows = []
    for name, (runs, cores) in SCENARIOS.items():
        data = load(name).default_data
        judge, full = Judge(data, [1, cores], seed), data.samples.keep(~data.samples.short)[0]
        for repeat in range(REPEATS):
            splits = fold_splits(data.identities, FOLDS, seed + repeat)
            for design, samples in designs(full, runs, cores, [seed, repeat]):
                learners = {design: DefaultLearner(replace(data, samples=samples))}
                scores = score_predictions(*judge.evaluate(learners, splits), seed)
                rows.append(
                    {"scenario": name, "design": design, "time": samples.times.sum()}
                    | {"RMSE, 1 core": scores.rmse[0], "RMSE, most cores": scores.rmse[1]}
                    | {"coverage": scores.coverage.mean()}
                )
    table = pd.DataFrame(rows).groupby(["scenario", "design"], sort=False).mean()
    table["time"] /= table.time.groupby("scenario").transform("first")
    show("Designs", table.round(3).reset_index())


def bias(folder: Path, seed: int) -> None:
    """Against the uniform design's labels from the very same runs, which are unbiased."""
    rows = []
    for name, shape in SHAPES.items():
        times = shape.rvs((SIMULATED, 100), stream("design", seed, name))
        solved = np.ones(times.shape, bool)
        samples, whole = adapted(times, solved, 40), Samples.of_rows(times, solved)
        rows.append({"runs": name, "time": samples.times.sum() / times.sum()})
        for cores in (1, 10, 40):
            own, true = (multiwalk_labels(x, cores).mean.mean() for x in (samples, whole))
            rows[-1][f"{cores} cores"] = own / true - 1
    show("Bias of the labels", rows)


PARTS = [accuracy, bias]
