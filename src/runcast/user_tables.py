"""Tables as people save them: any separator, decimal commas, a title above the header."""

import csv
import io
import itertools
import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
lazy import pyarrow.parquet

from runcast.errors import RuncastError
from runcast.files import MAX_BYTES, read_bytes, read_text
from runcast.tables import map_distinct, unescape

INSTANCE_COLUMNS = ("instance", "instance_id", "instance_name", "file", "filename", "name")
SEPARATORS = ",;\t| "
HEADER_WITHIN_LINES = 50
PARQUET_SUFFIXES = {".parquet", ".pq"}
MAX_COLUMNS, MAX_CELLS = 10_000, 200_000_000
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-")
_GAPS = " '’\u00a0\u202f"  # that group thousands in any convention
_BLANK = " \t\r\n\u00a0\u200b\ufeff"


def _number_pattern(decimal: str, grouping: str) -> str:
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:[{grouping}{_GAPS}]\d{{3}})+)"
    return rf"[+-]?(?:(?=[{decimal}]?\d){whole}(?:[{decimal}]\d*)?(?:e[+-]?\d+)?|inf|infinity)"


def _as_text(cell: object) -> str:
    return unescape(str(cell).strip(_BLANK))


def simplify_name(name: object) -> str:
    return re.sub(r"[\s_-]+", "_", str(name).strip(_BLANK).casefold())


@dataclass(frozen=True)
class UserTable:
    """Cells as they were typed. The index holds the line that each row came from."""

    source: str
    cells: pd.DataFrame
    separator: str = ","

    @classmethod
    def from_frame(
        cls, frame: pd.DataFrame, source: str = "the table", first_line: int = 2
    ) -> UserTable:
        if levels := [name for name in frame.index.names if name is not None and name not in frame]:
            frame = frame.reset_index(levels)
        for column in frame.select_dtypes("timedelta"):
            frame = frame.assign(**{column: frame[column].dt.total_seconds()})
        cells = frame.set_axis(np.arange(len(frame)) + first_line).rename(columns=str)
        return cls(source, cells.dropna(how="all"))

    def error(self, line: int, message: str) -> RuncastError:
        return RuncastError(f"{self.source}, line {line}: {message}")

    def find(self, *names: str) -> str | None:
        """The column with the first of these names, however it is spelt."""
        for name in names:
            found = [column for column in self.cells if simplify_name(column) == name]
            if len(found) > 1:
                raise RuncastError(f"{self.source}: two columns are named {name!r}; remove one")
            if found:
                return found[0]
        return None

    def require(self, *names: str) -> str:
        if (column := self.find(*names)) is None:
            raise RuncastError(
                f"{self.source}: no column named {' or '.join(map(repr, names))}; "
                f"its columns are {', '.join(map(repr, self.cells.columns))}"
            )
        return column

    def texts(self, column: str) -> pd.Series:
        """Stripped, and "" where empty."""
        return map_distinct(self.cells[column], _as_text, "")

    def numbers(self, column: str) -> pd.Series:
        """NaN where a cell is empty. The whole column decides what its commas and points mean."""
        if pd.api.types.is_numeric_dtype(self.cells[column]):
            return self.cells[column].astype(float)
        if self.separator == ",":
            try:
                return self.cells[column].astype(float)
            except ValueError, TypeError:
                pass
        texts = self.texts(column).str.casefold().str.replace("−", "-")
        given = texts[~texts.isin(MISSING)]
        readings, matches = [], []
        for decimal, grouping in (".,", ",."):
            matches.append(given.str.fullmatch(_number_pattern(decimal, grouping)).astype(bool))
            if matches[-1].all():
                plain = given.str.replace(f"[{grouping}{_GAPS}]", "", regex=True)
                readings.append(plain.str.replace(decimal, ".").astype(float))
        if not readings:
            line = max(matches, key=np.sum).idxmin()
            raise self.error(line, f"{column} is {self.cells[column][line]!r}, not a number")
        differs = readings[0] != readings[-1]
        # Semicolons go with decimal commas, so there a point may well group thousands.
        if differs.any() and (self.separator == ";" or given.str.contains(",").any()):
            raise self.error(
                differs.idxmax(),
                f"{column} is {given[differs.idxmax()]!r}, which may hold decimals or thousands; "
                "save the table with commas between columns and no thousands separator",
            )
        return readings[0].reindex(texts.index)


def read_user_table(
    path: Path, key_names: Collection[str], unnamed: Sequence[str] = ()
) -> UserTable:
    """The header is the first line with several columns, of which one has one of the key names.

    `unnamed` are the columns of a table that begins with just so many numbers instead.
    """
    if PARQUET_SUFFIXES & {suffix.lower() for suffix in path.suffixes[-2:]}:
        return UserTable.from_frame(_read_parquet(path), str(path), first_line=1)
    return parse_user_table(path, read_text(path), key_names, unnamed)


def parse_user_table(
    path: Path, text: str, key_names: Collection[str], unnamed: Sequence[str] = ()
) -> UserTable:
    if unnamed:  # arrays are saved with numpy's mark before the header, or pandas' numbers as one
        text = re.sub(r"\A# (?=\w)", "", text)
        if re.match(r"0[,;\t]1[\r\n]", text):
            raise RuncastError(
                f"{path}, line 1: 0 and 1 may be values or the numbers of the columns; "
                f"give the table the header {','.join(unnamed)}"
            )
    for separator in SEPARATORS if unnamed else "":
        gap, cell = re.escape(separator), r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?"
        cell = cell.replace(",", "") if separator == "," else cell
        row = f" *{gap} *".join([cell] * len(unnamed))
        if re.match(rf"{row}[ \t]*(?![^\r\n])", text[:1000].lstrip()):
            return parse_rows(path, text, 0, separator, list(unnamed))
    return parse_rows(path, text, *_find_header(path, text, key_names))


def _read_parquet(path: Path) -> pd.DataFrame:
    content = io.BytesIO(read_bytes(path))
    try:
        about = pyarrow.parquet.read_metadata(content)
        size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        if size > MAX_BYTES:
            raise RuncastError(
                f"{path}: larger than the limit of {MAX_BYTES // 2**20} MiB, uncompressed"
            )
        _check_size(path, about.num_rows, about.num_columns)
        return pd.read_parquet(content)
    except (pyarrow.ArrowException, OSError) as error:
        raise RuncastError(f"{path}: not a sound Parquet file ({error})") from error


def _check_size(path: Path, rows: int, columns: int) -> None:
    """An empty cell costs memory too, though it takes none in the file."""
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise RuncastError(
            f"{path}: {rows:,} rows of {columns:,} columns are more than the limit of "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
        )


def _as_stream(text: str) -> io.TextIOWrapper:
    """StringIO would take four bytes a character."""
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")


def parse_rows(
    path: Path, text: str, header_line: int, separator: str, names: list[str], quote: str = '"'
) -> UserTable:
    _check_size(path, max(map(text.count, "\r\n")), len(names))
    stream = _as_stream(text)
    for _ in range(header_line):
        stream.readline()
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            cells = pd.read_csv(
                stream,
                sep=r"\s+" if separator == " " else separator,
                names=range(len(names) + 2),  # room for stray separators
                index_col=False,
                quotechar=quote,
                dtype=object,
                keep_default_na=False,
                na_values=[""],
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        place = re.sub(r"line (\d+)", lambda m: f"line {int(m[1]) + header_line}", str(error))
        raise RuncastError(f"{path}: its rows do not fit its header ({place.strip()})") from error
    cells.index += header_line + 1
    cells = cells.dropna(how="all")
    if cells.empty:
        raise RuncastError(f"{path}: no rows below the header")
    beyond = cells.iloc[:, len(names) :].notna().any(axis=1)
    if beyond.any():
        message = f"more cells than the header's {len(names)}; quote any that hold {separator!r}"
        raise RuncastError(f"{path}, line {beyond.idxmax()}: {message}")
    cells = cells.iloc[:, : len(names)].set_axis(names, axis=1)
    cells = cells.loc[:, cells.columns != ""]  # a saved index, or nothing at all
    # Concatenated files repeat their header.
    is_header = (cells.iloc[:, :2] == list(cells.columns[:2])).all(axis=1)
    return UserTable(str(path), cells[~is_header], separator)


def _find_header(path: Path, text: str, key_names: Collection[str]) -> tuple[int, str, list[str]]:
    lines = list(itertools.islice(_as_stream(text), HEADER_WITHIN_LINES))
    for separators in (SEPARATORS[:-1], SEPARATORS[-1]):  # a title has spaces too
        for (number, line), separator in itertools.product(enumerate(lines, 1), separators):
            try:
                names = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            except csv.Error:
                continue
            names = list(map(_as_text, names))
            if sum(map(bool, names)) > 1 and any(simplify_name(n) in key_names for n in names):
                return number, separator, names
    wanted = " or ".join(map(repr, key_names))
    raise RuncastError(f"{path}: found no header of several columns, one of them named {wanted}")
