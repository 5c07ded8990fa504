"""`runcast fit` on real runs: its error from 100 of them, its intervals, and censoring."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from common import SHARED, seed_option, show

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
UNCENSORED = ("MapleCOMSPS, factoring", "probSAT, 20 variables")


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
        miss, allowed = (
            np.log10(x / found.expected)
            for x in (unseen.mean, np.where(unseen.mean < found.expected, found.lower, found.upper))
        )
        columns = {
            "fit": abs(found.expected / truth - 1),
            "empirical": abs(multiwalk_labels(seen, CORES).mean / truth - 1),
            "covered": miss**2 <= allowed**2 + 1.645**2 * unseen.log10_variance,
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


def censored(name: str, seed: int) -> Iterator[dict[str, object]]:
    samples = samples_of(TABLES[name])
    truth = multiwalk_labels(samples, 1).mean
    cutoffs = {
        "one for all": np.quantile(samples.times, 0.6),
        "one for each": np.array([np.quantile(t, 0.6) for t, _ in samples])[samples.owner],
    }
    for kind, cutoff in cutoffs.items():
        cut = Samples.of(np.minimum(samples.times, cutoff), samples.times <= cutoff, samples.owner)
        found = estimate_multiwalks(cut, [1], CANDIDATES, seed)
        bias = (found.expected / truth).median() - 1
        yield {"data": name, "cutoff": kind, "family": found.family.mode()[0], "median bias": bias}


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
        row[f"bounds, {label}"] = found.lower_bound.mean()
    return row


if __name__ == "__main__":
    seed = seed_option(__doc__)
    show(f"Median error at {CORES} cores", [many_cores(name, seed) for name in TABLES])
    show("40% of runs censored", [row for name in UNCENSORED for row in censored(name, seed)])
    show("TSP-ECJ2018", [stalling(name, seed) for name in ("eax", "lkh.restart")])
