"""Features that come from a user's table."""

import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from runcast import aslib
from runcast.errors import RuncastError
from runcast.instances.naming import without_suffixes
from runcast.user_tables import INSTANCE_COLUMNS, MISSING, UserTable, read_user_table, simplify_name


def read_feature_table(path: Path, key: str | None = None) -> pd.DataFrame:
    """From a table or an ASlib folder. `key` is the name of the instance column, if unusual."""
    names = [*([simplify_name(key)] if key else []), *INSTANCE_COLUMNS]
    if not path.is_dir():
        return _as_features(read_user_table(path, names), names)
    table = aslib.read_arff(path / aslib.FEATURES)
    repetition = table.require("repetition")
    first = table.cells.drop(columns=repetition).drop_duplicates(table.require(*names))
    return _as_features(UserTable(table.source, first), names)


def feature_rows(frame: pd.DataFrame) -> pd.DataFrame:
    return _as_features(UserTable.from_frame(frame), INSTANCE_COLUMNS)


def _as_features(table: UserTable, key_names: Sequence[str]) -> pd.DataFrame:
    """Indexed by instance, without known suffixes. A column with no number at all is left out."""
    key = table.require(*key_names)
    if table.cells.columns.has_duplicates:
        repeated = table.cells.columns[table.cells.columns.duplicated()][0]
        raise RuncastError(f"{table.source}: two columns are named {repeated!r}; remove one")
    names = table.texts(key).map(without_suffixes)
    columns = [name for name in table.cells if name != key]
    if remarks := [name for name in columns if _is_text(table.texts(name))]:
        print(f"{table.source}: left out {', '.join(remarks)}, with no numbers", file=sys.stderr)
    numbers = {name: table.numbers(name) for name in columns if name not in remarks}
    features = pd.DataFrame(numbers, table.cells.index)
    features = features[~features.assign(**{key: names}).duplicated()]
    names = names[features.index]
    if (names == "").any():
        raise table.error((names == "").idxmax(), "the instance's name is missing")
    if names.duplicated().any():
        line = names.duplicated().idxmax()
        raise table.error(line, f"a second, different row for {names[line]!r}; remove one")
    return features.set_axis(pd.Index(names, name="instance"))


def _is_text(cells: pd.Series) -> bool:
    given = cells[~cells.str.casefold().isin(MISSING)]
    return bool(len(given)) and not given.str.match(r"(?i)[-+−.,]*(\d|inf)").any()


def rows_for(features: pd.DataFrame, instances: Sequence[str], source: str) -> pd.DataFrame:
    """An instance that the source lacks keeps its runs, and has its features missing."""
    absent = pd.Index(instances).difference(features.index, sort=False)
    if len(absent):
        message = (
            f"{source} has no features for {len(absent)} of {len(instances)} instances, such as "
            f"{absent[0]!r}; its own names look like {features.index[0]!r}"
        )
        if 2 * len(absent) > len(instances):
            raise RuncastError(message)
        print(message, file=sys.stderr)
    if len(unused := features.index.difference(instances, sort=False)):
        print(
            f"{source} has {len(unused)} instances with no runs, such as {unused[0]!r}",
            file=sys.stderr,
        )
    return features.reindex(pd.Index(instances, name="instance"))
