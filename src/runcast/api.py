"""The functions that the package exports."""

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from runcast.errors import RuncastError, unknown
from runcast.rtd.estimates import estimate_multiwalks
from runcast.rtd.families import FAMILIES
from runcast.runs.tables import read_runs
from runcast.settings import MAX_CORES


def fit(
    runs: pd.DataFrame | str | os.PathLike[str],
    cores: int | Iterable[int] = (1, 8, 64),
    *,
    families: str | Iterable[str] = tuple(FAMILIES),
    measure: str | None = None,
    seed: int = 1,
) -> pd.DataFrame:
    """Fit each instance's runtime distribution, and derive its mean time on several cores.

    Parameters
    ----------
    runs : DataFrame or path
        Columns `instance`, `runtime` and `solved`, or those of the workflow's `runs.csv`. A run
        that was not solved is censored at its runtime.
    cores : int or iterable of int
        The numbers of independent walks.
    families : str or iterable of str
        The candidates, of which one is chosen for all instances.
    measure : str, optional
        The column of times, if there are several.
    seed : int
        For the bootstrap.

    Returns
    -------
    DataFrame
        One row per instance and core count: `instance`, `cores`, `family`, the `expected` time
        with its 90% interval from `lower` to `upper`, `speedup`, `lower_bound` (true if no run was
        solved, so that `expected` is only a bound) and `unit`.
    """
    counts = list(dict.fromkeys(cores if isinstance(cores, Iterable) else [cores]))
    if not counts or not all(1 <= n <= MAX_CORES and n == int(n) for n in counts):
        raise RuncastError(f"cores must be whole numbers from 1 to {MAX_CORES:,}, not {counts}")
    candidates = [families] if isinstance(families, str) else list(families)
    for name in set(candidates or [""]) - set(FAMILIES):
        raise RuncastError(unknown("family", name, FAMILIES))
    table = read_runs(runs if isinstance(runs, pd.DataFrame) else Path(runs), measure)
    names, samples = table.samples()
    estimates = estimate_multiwalks(samples, [int(n) for n in counts], candidates, seed)
    return estimates.assign(instance=names[estimates.instance], unit=table.unit)
