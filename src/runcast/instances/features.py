"""Computing features, and keeping them in the store so that each is computed once."""

import functools
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from runcast.errors import RuncastError, changed_meanwhile, unknown
from runcast.files import read_json, write_json
from runcast.instances.groups import Group
from runcast.instances.naming import likely_problem_of
from runcast.parallel import map_with_progress
from runcast.registry import PROBLEMS


class Features(NamedTuple):
    values: dict[str, float]
    seconds: float


def group_features(group: Group, path: Path, digest: str | None = None) -> Features:
    return _of_one_file([group], path, digest)[0]


def _of_one_file(groups: list[Group], path: Path, digest: str | None = None) -> list[Features]:
    loaded, found = PROBLEMS[groups[0].problem].file_format().load(path), []
    if digest not in (None, loaded.digest):
        raise changed_meanwhile(path)
    for compute in map(Group.function, groups):
        start = time.process_time()
        values = {name: float(value) for name, value in compute(loaded.instance).items()}
        found.append(Features(values, time.process_time() - start))
    return found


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


def usual_groups(path: Path, problem: str | None = None) -> list[str]:
    if path.is_dir():
        raise RuncastError(f"{path} is a folder; name its files, as in {path}/*.cnf")
    if problem not in (None, *PROBLEMS):
        raise RuncastError(unknown("problem", str(problem), PROBLEMS))
    if groups := PROBLEMS[problem or likely_problem_of(path)].usual_groups:
        return groups
    raise RuncastError(f"{path}: its suffix names no known problem; give --problem or --groups")


def features_of_files(files: dict[str, Path], groups: list[Group], jobs: int) -> pd.DataFrame:
    for path in files.values():
        if not path.is_file():
            raise RuncastError(f"{path}: no such file")
    compute = functools.partial(_of_one_file, groups)
    rows = map_with_progress(compute, list(files.values()), jobs, "features") if groups else []
    tables = {
        group.name: feature_table(dict(zip(files, column, strict=True)))
        for group, column in zip(groups, zip(*rows, strict=True), strict=True)
    }
    return join_groups(list(files), tables)[0]
