"""Tables that runcast writes and reads back. See `user_tables` for those that people make."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from runcast.files import write_atomically

# A spreadsheet would run text that begins like this. An apostrophe in front keeps it text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
TEXT_COLUMNS = (
    "instance",
    "algorithm",
    "guess",
    "solver",
    "ahead_before",
    "ahead_after",
    "group",
    "weights",
    "model",
    "digest",
    "bytes_digest",
    "credit",
    "path",
    "host",
    "output",
    "parameters",
    "feature",
    "status",
    "unit",
    "cpu_model",
)


def to_csv(table: pd.DataFrame) -> str:
    texts = table.select_dtypes(exclude=["number", "bool"]).columns
    safe = table.assign(**{name: map_distinct(table[name], _escape) for name in texts})
    return str(safe.rename(columns=_escape).to_csv(index=False, lineterminator="\n"))


def _escape(cell: object) -> str:
    return "'" + text if _FORMULA.match(text := str(cell)) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def map_distinct(
    cells: pd.Series, convert: Callable[[Any], str | None], missing: Any = np.nan
) -> pd.Series:
    """Converts each distinct cell once."""
    codes, distinct = pd.factorize(cells)
    texts = np.array([*map(convert, distinct.tolist()), missing], object)
    return pd.Series(texts[codes], cells.index, object)


def write_table(table: pd.DataFrame, path: Path) -> None:
    write_atomically(path, to_csv(table).encode())


def read_table(path: Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Only an empty cell is missing: an instance may be named "NA" or "007"."""
    table = pd.read_csv(
        path,
        usecols=columns,
        dtype=dict.fromkeys(TEXT_COLUMNS, object),  # as categories, "007" would become 7
        keep_default_na=False,
        na_values=[""],
    )
    for name in table.columns.intersection(TEXT_COLUMNS):
        table[name] = map_distinct(table[name], unescape)
    return table.rename(columns=unescape)
