"""Tables that runcast writes and reads back. See `user_tables` for those that people make."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from runcast.files import write_atomically

# A spreadsheet would run text that begins like this. An apostrophe in front keeps it text.
_FORMULA = r"^('*[=+\-@\t\r])"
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
    safe = table.assign(**{name: _replace(table[name], _FORMULA, r"'\1") for name in texts})
    safe.columns = safe.columns.astype(str).str.replace(_FORMULA, r"'\1", regex=True)
    return str(safe.to_csv(index=False, lineterminator="\n"))


def unescape(texts: pd.Series) -> pd.Series:
    return _replace(texts, _FORMULA.replace("^", "^'", 1), r"\1")


def _replace(texts: pd.Series, pattern: str, replacement: str) -> pd.Series:
    texts = texts.astype("category")
    names = texts.cat.categories.astype(str).str.replace(pattern, replacement, regex=True)
    return texts.map(dict(zip(texts.cat.categories, names, strict=True)))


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
        table[name] = unescape(table[name]).astype(object)
    table.columns = list(unescape(table.columns.to_series()))
    return table
