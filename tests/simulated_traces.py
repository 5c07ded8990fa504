"""Traces of a process whose law is known: each step from a gap of q takes an exponential time."""

import numpy as np
import pandas as pd


def descents(random, size, runs, instance="a", algorithm="slow", rate=1.0, stride=1, offset=0):
    """The gap falls at q * rate / size, so that with a stride of 1 it is binomial at each time."""
    gaps = np.arange(size, -1, -stride)
    waits = random.exponential(size / rate / gaps[:-1], (runs, len(gaps) - 1))
    times = 0.01 + np.cumsum(np.column_stack([np.zeros(runs), waits]), axis=1)
    columns = {"run": np.repeat(np.arange(runs), len(gaps)), "seconds": times.ravel()}
    table = pd.DataFrame({"algorithm": algorithm, "instance": instance, "size": size, **columns})
    return table.assign(quality=offset + np.tile(gaps, runs))


def share_left(size, time):
    return np.exp(-(np.asarray(time) - 0.01) / size)


def study_of_sizes(random, sizes, runs=20, offset_per_size=0):
    parts = (
        descents(random, n, runs, f"i{k}", offset=offset_per_size * n) for k, n in enumerate(sizes)
    )
    return pd.concat(parts, ignore_index=True)
