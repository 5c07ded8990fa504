"""Scenarios whose true runtime distributions are known."""

import numpy as np
import pandas as pd

from runcast.models.dataset import Dataset
from runcast.rtd.samples import Samples


def simulate(random, instances=120, runs=60, cutoff=np.inf, unexplained=0.3, width=8):
    """Lognormal runtimes, whose location the first two features explain in part."""
    x = random.normal(size=(instances, width))
    mu = 8 + x[:, :2] @ [1, 0.5][:width] + unexplained * random.normal(size=instances)
    times = np.exp(mu[:, None] + random.normal(size=(instances, runs)))
    features = pd.DataFrame(x, [f"i{i}" for i in range(instances)]).add_prefix("x")
    return Dataset(features, cut_off(times, cutoff), np.arange(instances)), np.exp(mu + 0.5)


def cut_off(times, cutoff=np.inf):
    return Samples.of_rows(np.minimum(times, cutoff), times < cutoff)


def run_table(times, cutoff=np.inf):
    """From a row of times for each instance."""
    names = np.repeat([f"i{i}" for i in range(len(times))], times.shape[1])
    runs = {"runtime": np.minimum(times, cutoff).ravel(), "solved": (times < cutoff).ravel()}
    return pd.DataFrame({"instance": names} | runs)
