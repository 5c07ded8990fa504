"""Computing features, and keeping them in the store so that each is computed once."""

import functools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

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


def group_features(groups: list[Group], path: Path, digest: str | None = None) -> list[Features]:
    loaded, found = PROBLEMS[groups[0].problem].file_format().load(path), []
    if digest not in (None, loaded.digest):
        raise changed_meanwhile(path)
    for compute in map(Group.function, groups):
        start = time.process_time()
        values = {name: float(value) for name, value in compute(loaded.instance).items()}
        found.append(Features(values, time.process_time() - start))
    return found


def stored_features(
    compute: Callable[[list[Any], Path, str], list[Features]],
    sources: dict[Path, Any],
    files: dict[str, Path],
    jobs: int,
    label: str,
) -> list[dict[str, Features]]:
    """For each source, which is given by its folder, the features of each file by its digest."""
    lacking = {
        digest: {
            folder: own
            for folder, own in sources.items()
            if not (folder / f"{digest}.json").exists()
        }
        for digest in files
    }
    missing = [(digest, files[digest], own) for digest, own in lacking.items() if own]
    map_with_progress(functools.partial(_store, compute), missing, jobs, label)
    return [
        {digest: Features(**read_json(folder / f"{digest}.json")) for digest in files}
        for folder in sources
    ]


def _store(compute: Callable[..., list[Features]], item: tuple[str, Path, dict[Path, Any]]) -> None:
    digest, path, sources = item
    for folder, found in zip(sources, compute(list(sources.values()), path, digest), strict=True):
        write_json(folder / f"{digest}.json", found._asdict())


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
    compute = functools.partial(group_features, groups)
    rows = map_with_progress(compute, list(files.values()), jobs, "features") if groups else []
    tables = {
        group.name: feature_table(dict(zip(files, column, strict=True)))
        for group, column in zip(groups, zip(*rows, strict=True), strict=True)
    }
    return join_groups(list(files), tables)[0]
