"""Censored fits per second, beside lifelines and scipy, and `fit` as a whole."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import lifelines
import numpy as np
import pandas as pd
from common import RUNCAST, measure, seed_option, show
from scipy import stats

import runcast
from runcast.rtd.families import FAMILIES
from runcast.rtd.fitting import fit_distribution
from runcast.rtd.samples import Samples

PEERS = {
    "exponential": (lifelines.ExponentialFitter, stats.expon),
    "lognormal": (lifelines.LogNormalFitter, stats.lognorm),
    "weibull": (lifelines.WeibullFitter, stats.weibull_min),
}


def seconds_of(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def simulate(instances: int, runs: int, seed: int) -> Samples:
    random = np.random.RandomState(seed)
    times = random.lognormal(random.normal(3, 0.5, (instances, 1)), 1, (instances, runs))
    return Samples.of_rows(np.minimum(times, 50), times < 50)


def main() -> None:
    seed, rows = seed_option(__doc__), []
    samples = simulate(50, 500, seed)
    for name, (fitter, distribution) in PEERS.items():
        censored = [stats.CensoredData.right_censored(t, ~solved) for t, solved in samples]
        seconds = {
            "runcast": seconds_of(fit_distribution, FAMILIES[name], samples),
            "lifelines": sum(seconds_of(fitter().fit, *runs) for runs in samples),
            "scipy": sum(seconds_of(distribution.fit, data, floc=0) for data in censored),
        }
        rows.append({"family": name} | {who: 1000 * s / samples.size for who, s in seconds.items()})
    show("Milliseconds for a censored fit to 500 runs", rows)

    rows = []
    for instances in (1, 50, 500):
        samples = simulate(instances, 500, seed)
        runs = pd.DataFrame(
            {"instance": samples.owner, "runtime": samples.times, "solved": samples.solved}
        )
        with tempfile.TemporaryDirectory() as folder:
            runs.to_csv(path := Path(folder, "runs.csv"), index=False)
            command = measure([*RUNCAST, "fit", path])
        api = seconds_of(runcast.fit, runs)
        rows.append(
            {"instances": instances, "api_seconds": api, "command_seconds": command.wall_seconds}
        )
    show("`fit` on 500 runs each: six families, and intervals at 1, 8 and 64 cores", rows)


if __name__ == "__main__":
    main()
