"""The log of a job that is still running."""

import re
import sys
from pathlib import Path

import pandas as pd

from runcast.errors import RuncastError
from runcast.files import read_text
from runcast.traces import moptipy
from runcast.traces.points import Points, TraceColumns
from runcast.traces.tables import names_for, table_points
from runcast.user_tables import UserTable, parse_user_table

CLOCKS = ("seconds", "steps", "time")
_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
# Rows of numbers with no header: the time comes first, and the quality last.
_BARE_ROW = rf"^[ \t]*(?P<time>{_NUMBER})(?:[ \t,;]+(?P<quality>{_NUMBER}))+[ \t]*$"


class NothingYet(RuncastError):
    """The log holds no point so far."""


def log_points(path: Path, pattern: str | None, columns: TraceColumns) -> Points:
    text = _whole_lines(path, read_text(path).replace("\r\n", "\n").replace("\r", "\n"))
    text = text if pattern else re.sub(r"\A#[ \t]*", "", text)  # a header, as numpy writes it
    if not pattern and not re.search(r"\b\d", text):
        raise NothingYet(f"{path}: no progress is logged yet")
    if text.startswith(moptipy.MARK):
        return moptipy.moptipy_points([(path, text)], columns)
    if pattern or re.match(_BARE_ROW, text.lstrip()[:1000], re.MULTILINE):
        return table_points(_matches(path, text, pattern or _BARE_ROW), TraceColumns(), path.stem)
    try:
        table = parse_user_table(path, text, names_for("quality", columns))
    except RuncastError as error:
        raise RuncastError(f"{error}. For a solver's own output, give a `pattern`") from None
    return table_points(table, columns, path.stem)


def _whole_lines(path: Path, text: str) -> str:
    """A last line with no ending counts only if it is as long as the one before, field by field."""
    whole, _, last = text.rpartition("\n")
    before, own = (re.findall(r"[^\s,;]+", line) for line in (whole.rpartition("\n")[2], last))
    if not own or (len(own) == len(before) and len(own[-1]) >= len(before[-1])):
        return text
    print(f"{path}: left out its last line, which may still be being written", file=sys.stderr)
    return whole


def _matches(path: Path, text: str, pattern: str) -> UserTable:
    try:
        compiled = re.compile(pattern, re.MULTILINE)
    except re.error as error:
        raise RuncastError(f"the pattern is not a regular expression: {error}") from None
    clocks = [name for name in CLOCKS if name in compiled.groupindex]
    if not clocks or "quality" not in compiled.groupindex:
        example = r"'^(?P<seconds>\S+) o (?P<quality>\d+)'"
        raise RuncastError(
            f"the pattern needs groups named quality and seconds or steps, as in {example}"
        )
    rows, line, counted = {}, 1, 0
    for match in compiled.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        rows[line] = match[clocks[0]], match["quality"]
    if not rows:
        raise NothingYet(f"{path}: no line matches the pattern yet")
    return UserTable(
        str(path), pd.DataFrame(rows.values(), list(rows), [clocks[0], "quality"], object)
    )
