"""Multi-walk times of instances that have been run."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from runcast.errors import RuncastError, unknown
from runcast.rtd.estimates import CANDIDATES, estimate_multiwalks
from runcast.runs.importing import Reading, read_runs
from runcast.settings import core_counts, validated


def fit(
    runs: pd.DataFrame | str | os.PathLike[str],
    cores: int | Iterable[int] = (1, 8, 64),
    *,
    families: str | Iterable[str] = CANDIDATES,
    algorithm: str | None = None,
    cutoff: float | None = None,
    columns: Mapping[str, str] | None = None,
    seed: int = 1,
) -> pd.DataFrame:
    """Fit each instance's runtime distribution, and derive its mean time on several cores.

    Parameters
    ----------
    runs : DataFrame or path
        Columns `instance`, `runtime` and `solved`, the workflow's `runs.csv`, or an ASlib
        folder. A run that was not solved is censored at its runtime.
    cores : int or iterable of int
        The numbers of independent walks.
    families : str or iterable of str
        The candidates, of which one is chosen for all instances. "shared" is a flexible shape
        that is fitted to all of them together.
    algorithm : str, optional
        Whose runs to take, where the table has several algorithms'.
    cutoff : float, optional
        The runs' cutoff, where the table hides it, as PAR10 does.
    columns : mapping, optional
        The table's own names for "instance", "time", "status" and "algorithm".
    seed : int
        For the intervals and the choice of family.

    Returns
    -------
    DataFrame
        One row per instance and core count: `instance`, `cores`, `family`, the `expected` time
        with its 90% interval from `lower` to `upper`, `speedup`, `lower_bound` (true if no run was
        solved or some may never be, so that `expected` is only a bound) and `unit`.
    """
    counts = core_counts(cores)
    candidates = [families] if isinstance(families, str) else list(families)
    for name in set(candidates or [""]) - set(CANDIDATES):
        raise RuncastError(unknown("family", name, CANDIDATES))
    reading = validated(Reading, algorithm=algorithm, cutoff=cutoff, columns=dict(columns or {}))
    table = read_runs(runs if isinstance(runs, pd.DataFrame) else Path(runs), reading)
    names, samples = table.samples()
    estimates = estimate_multiwalks(samples, counts, candidates, seed)
    return estimates.assign(instance=names[estimates.instance], unit=table.unit)
