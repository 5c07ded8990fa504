"""`runcast fit` on real runs: its error from 100 of them, its intervals, and censoring."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import scenarios
from common import SHARED, show

from runcast.models.dataset import Dataset
from runcast.models.metrics import is_covered
from runcast.models.training import DefaultLearner
from runcast.rtd.empirical import multiwalk_labels
from runcast.rtd.estimates import CANDIDATES, estimate_multiwalks
from runcast.rtd.samples import Samples
from runcast.runs.importing import Reading, read_runs
from runcast.seeds import stream

RUNS, CORES, REPEATS = 100, 32, 3
TABLES = {
    "probSAT, 75 variables": "sls-small/uf75-325.probsat.csv.xz",
    "MapleCOMSPS, factoring": "factoring/runs_35bit.csv",
    "GSAT, 75 variables": "sls-small/ruf75-320R.gsat.csv.xz",
    "probSAT, 7-SAT": "sls-small/7uf20-1760.probsat.csv.xz",
    "probSAT, 20 variables": "sls-small/uf20-81R.probsat.csv.xz",
}
UNCENSORED = ["uf250-probsat", "sw100-g2wsat", "uf20-81R-probsat"]


def samples_of(source: str, algorithm: str | None = None) -> Samples:
    return read_runs(SHARED / "runs" / source, Reading(algorithm=algorithm)).samples()[1]


def many_cores(name: str, seed: int) -> dict[str, object]:
    """The truth is the label from all runs. Coverage is judged by the runs left out."""
    samples = samples_of(TABLES[name])
    truth, rows = multiwalk_labels(samples, CORES).mean, []
    for repeat in range(REPEATS):
        is_seen = samples.turns(stream("benchmark", seed, repeat)) < RUNS
        seen, unseen = samples.keep(is_seen)[0], multiwalk_labels(samples.keep(~is_seen)[0], CORES)
        found = estimate_multiwalks(seen, [CORES], CANDIDATES, seed)
        intervals = found.assign(predicted=found.expected, actual=unseen.mean)
        columns = {
            "fit": abs(found.expected / truth - 1),
            "empirical": abs(multiwalk_labels(seen, CORES).mean / truth - 1),
            "covered": is_covered(intervals, unseen.log10_variance),
        }
        rows.append(pd.DataFrame(columns).assign(family=found.family))
    table = pd.concat(rows)
    errors = table[["fit", "empirical"]].median().to_dict()
    return {
        "data": name,
        "family": table.family.mode()[0],
        **errors,
        "coverage": table.covered.mean(),
    }


def censored(name: str, data: Dataset, seed: int) -> dict[str, object]:
    """One cutoff censors 40% of runs that had all finished.

    `fit` is set against their mean, and `default` against itself when trained on them uncensored.
    """
    samples = data.samples
    truth, cutoff = multiwalk_labels(samples, 1).mean, np.quantile(samples.times, 0.6)
    cut = Samples.of(np.minimum(samples.times, cutoff), samples.times <= cutoff, samples.owner)
    found = estimate_multiwalks(cut, [1], CANDIDATES, seed)
    everything = np.ones(samples.size, bool)
    whole, short_of = (
        DefaultLearner(replace(data, samples=runs))
        .train(everything)
        .forecast(data.features)
        .summarise(1, np.full(samples.size, np.inf))[0]
        for runs in (samples, cut)
    )
    biases = {
        "fit": (found.expected / truth).median() - 1,
        "default": np.median(short_of / whole) - 1,
    }
    return {"data": name, "family": found.family.mode()[0]} | biases


def uncensored() -> dict[str, Dataset]:
    scenarios.prepare(UNCENSORED)
    factoring = samples_of(TABLES["MapleCOMSPS, factoring"])
    numbers = np.arange(factoring.size)
    featureless = {"factoring, 35 bits": Dataset(pd.DataFrame(index=numbers), factoring, numbers)}
    return {name: scenarios.load(name).default_data for name in UNCENSORED} | featureless


def stalling(algorithm: str, seed: int) -> dict[str, object]:
    """Five runs forecast the fastest of the other five, up to the cutoff."""
    samples = samples_of("aslib_TSP-ECJ2018", algorithm)
    is_seen = samples.turns(stream("benchmark", seed)) < 5
    seen, unseen = (samples.keep(side)[0] for side in (is_seen, ~is_seen))
    actual, row = multiwalk_labels(unseen, 4).mean, {"algorithm": algorithm}
    for label, candidates in {"fit": CANDIDATES, "families alone": CANDIDATES[:-1]}.items():
        found = estimate_multiwalks(seen, [4], candidates, seed)
        errors = np.log10(found.expected.clip(upper=samples.cutoff) / actual)
        row[f"RMSE, {label}"] = np.sqrt(np.nanmean(errors**2))
        row[f"marked as bounds, {label}"] = found.lower_bound.mean()
    return row


def fits(folder: Path, seed: int) -> None:
    show(f"Median error at {CORES} cores", [many_cores(name, seed) for name in TABLES])
    show("Median bias of the mean", [censored(*item, seed) for item in uncensored().items()])
    show("TSP-ECJ2018", [stalling(name, seed) for name in ("eax", "lkh.restart")])


PARTS = [fits]
