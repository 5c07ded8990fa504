"""Computing features, and keeping them in the store so that each is computed once."""

import functools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from runcast.errors import RuncastError, changed_meanwhile
from runcast.files import read_json, write_json
from runcast.instances.naming import problem_of
from runcast.parallel import map_with_progress
from runcast.registry import FEATURE_GROUPS, PROBLEMS


class Features(NamedTuple):
    values: dict[str, float]
    seconds: float


def group_features(group: str, path: Path, digest: str | None = None) -> Features:
    entry = FEATURE_GROUPS[group]
    loaded = PROBLEMS[entry.problem].format.load()().load(path)
    if digest not in (None, loaded.digest):
        raise changed_meanwhile(path)
    compute = _warmed_up(group)
    start = time.process_time()
    values = compute(loaded.instance)
    return Features({name: float(x) for name, x in values.items()}, time.process_time() - start)


@functools.cache
def _warmed_up(group: str) -> Any:
    """Compiling is no part of a feature's cost."""
    entry = FEATURE_GROUPS[group]
    entry.load()(PROBLEMS[entry.problem].format.load().example())
    return entry.load()


def stored_features(
    compute: Callable[[Path, str], Features],
    files: dict[str, Path],
    folder: Path,
    jobs: int,
    label: str,
) -> dict[str, Features]:
    """The features of each file, by its digest."""
    missing = [item for item in files.items() if not (folder / f"{item[0]}.json").exists()]
    map_with_progress(functools.partial(_store, compute, folder), missing, jobs, label)
    return {digest: Features(**read_json(folder / f"{digest}.json")) for digest in files}


def _store(compute: Callable[[Path, str], Features], folder: Path, item: tuple[str, Path]) -> None:
    digest, path = item
    write_json(folder / f"{digest}.json", compute(path, digest)._asdict())


def feature_table(features: dict[str, Features]) -> pd.DataFrame:
    rows = [one.values for one in features.values()]
    return pd.DataFrame(rows, pd.Index(list(features), name="instance"), dtype=float)


def join_groups(
    names: list[str], tables: dict[str, pd.DataFrame]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All features side by side, and the group of each. A name that recurs gains its group's."""
    columns: dict[str, pd.Series] = {}
    groups = []
    for group, table in tables.items():
        for feature, values in table.items():
            taken = feature in columns or feature == "instance"
            columns[f"{feature} ({group})" if taken else feature] = values
            groups.append(group)
    joined = pd.DataFrame(columns, pd.Index(names, name="instance"))
    return joined, pd.DataFrame({"feature": list(columns), "group": groups})


def default_groups(path: Path) -> list[str]:
    if path.is_dir():
        raise RuncastError(f"{path} is a folder; name its files, as in {path}/*.cnf")
    if groups := PROBLEMS[problem_of(path)].default_groups:
        return list(groups)
    raise RuncastError(
        f"{path}: its suffix names no known problem; say which features with --groups"
    )


def features_of_files(files: dict[str, Path], groups: list[str], jobs: int) -> pd.DataFrame:
    tables = {}
    for path in files.values():
        if not path.is_file():
            raise RuncastError(f"{path}: no such file")
    for group in groups:
        compute = functools.partial(group_features, group)
        computed = map_with_progress(compute, list(files.values()), jobs, f"{group} features")
        tables[group] = feature_table(dict(zip(files, computed, strict=True)))
    return join_groups(list(files), tables)[0]
