"""Features that come from a user's table or command."""

import csv
import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from runcast import aslib
from runcast.errors import RuncastError
from runcast.instances.features import Features
from runcast.instances.naming import without_suffixes
from runcast.runs.command import fill
from runcast.runs.process import Limits, Processes
from runcast.user_tables import INSTANCE_COLUMNS, MISSING, UserTable, read_user_table, simplify_name

COMMAND_LIMITS = Limits(cpu_seconds=3600, wall_seconds=7200, memory_mb=2**20, output_mb=16)
_PAIR = re.compile(r"([^\s,=:]+)(?:\s*[=:]\s*|\s+)([^\s,]+)")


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


def command_features(command: list[str], path: Path, digest: str) -> Features:
    with Processes() as processes, processes.scratch() as scratch:
        words = fill(command, {"instance": path.absolute(), "tmpdir": scratch})
        ended = processes.run(words, COMMAND_LIMITS, scratch)
    try:
        if ended.exit_code != 0 or ended.limit:
            raise ValueError(f"it {ended.describe()}")
        return Features(parse_features(ended.stdout), ended.cpu_seconds)
    except (ValueError, TypeError) as error:
        message = f"features_command failed on {path}: {error}. Its output ended:\n{ended.tail()}"
        raise RuncastError(message) from error


def parse_features(output: str) -> dict[str, float]:
    """A JSON object, lines of `name value`, or a CSV header and one row. Comments are skipped."""
    lines = [line.strip() for line in output.splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    pairs = [_PAIR.fullmatch(line) for line in lines]
    if lines and lines[0].startswith("{"):
        given = json.loads("\n".join(lines))
    elif lines and all(pairs):
        given = {pair[1]: pair[2] for pair in pairs if pair}
    else:
        rows = list(csv.reader(line for line in lines if not line.startswith("c ")))
        if len(rows) != 2 or len(rows[0]) != len(rows[1]):
            raise ValueError("expected JSON, lines of 'name value', or a CSV header and one row")
        given = dict(zip(*rows, strict=True))
    return {
        name.strip(): float("nan" if str(value).strip().lower() in MISSING else value)
        for name, value in given.items()
        if name.strip() != "instance"
    }
