"""The runs or models of one or more solvers, as callers hand them over."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from runcast.api.prediction import Predictor
from runcast.errors import RuncastError
from runcast.files import File, uncompressed
from runcast.runs.importing import Reading, read_algorithms
from runcast.runs.tables import Runs, are_alike

type Source = pd.DataFrame | File | Predictor
type Sources = Source | Iterable[Source] | Mapping[str, Source]


def check_one_unit(units: list[str]) -> None:
    if not are_alike(set(units)):
        raise RuncastError(
            f"the solvers' times are in different units: {', '.join(sorted(set(units)))}"
        )


def is_model(source: Source) -> bool:
    return isinstance(source, Predictor) or (
        not isinstance(source, pd.DataFrame) and Path(source).suffix == ".json"
    )


def name_sources(sources: Sources) -> dict[str, Any]:
    """A file goes by its name or, if that is runcast's own, by its scenario's."""
    if isinstance(sources, Mapping):
        return dict(sources)
    is_one = isinstance(sources, pd.DataFrame | Predictor | str | os.PathLike)
    named: dict[str, Any] = {}
    for number, source in enumerate([sources] if is_one else sources, 1):  # type: ignore[arg-type]
        name = f"solver {number}"
        if isinstance(source, str | os.PathLike):
            path = uncompressed(Path(source).absolute())
            is_own = path.stem in ("runs", "model")
            name = path.name if path.is_dir() else path.parent.name if is_own else path.stem
        named[f"{name} ({number})" if name in named else name] = source
    if not named:
        raise RuncastError("there are no runs and no model")
    return named


def runs_by_solver(sources: Mapping[str, Any], reading: Reading) -> dict[str, Runs]:
    """Of several solvers, only the instances that all have, in one order."""
    solvers: dict[str, Runs] = {}
    for name, source in sources.items():
        table = source if isinstance(source, pd.DataFrame) else Path(source)
        for algorithm, runs in read_algorithms(table, reading).items():
            solvers[f"{algorithm} ({name})" if algorithm in solvers else algorithm or name] = runs
    if len(solvers) == 1:
        return solvers
    common = set.intersection(*(set(runs.table.instance) for runs in solvers.values()))
    if not common:
        raise RuncastError(f"{' and '.join(solvers)} have no instance in common")
    kept = {name: runs.table[runs.table.instance.isin(common)] for name, runs in solvers.items()}
    return {
        name: solvers[name]._replace(table=own.sort_values("instance", kind="stable"))
        for name, own in kept.items()
    }
