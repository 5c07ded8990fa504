"""ASlib scenario folders (Bischl et al. 2016), whose tables are ARFF files."""

import re
from pathlib import Path

import yaml
from pydantic import TypeAdapter

from runcast.errors import RuncastError
from runcast.files import read_text
from runcast.settings import Positive
from runcast.user_tables import UserTable, parse_rows

RUNS, FEATURES = "algorithm_runs.arff", "feature_values.arff"
MAX_DESCRIPTION_BYTES = 2**20
_ATTRIBUTE = re.compile(r"""^[ \t]*@attribute\s+(?:'([^']*)'|"([^"]*)"|(\S+))""", re.I | re.M)


def read_arff(path: Path) -> UserTable:
    text = re.sub(r"^%.*", "", read_text(path), flags=re.MULTILINE)
    start = re.search(r"^[ \t]*@data\b.*", text, re.IGNORECASE | re.MULTILINE)
    if start is None:
        raise RuncastError(f"{path}: no @DATA line, so it is not an ARFF file")
    names = ["".join(groups) for groups in _ATTRIBUTE.findall(text, 0, start.start())]
    quote = "'" if re.search(r"(^|,)[ \t]*'", text[start.end() :], re.MULTILINE) else '"'
    return parse_rows(path, text, text.count("\n", 0, start.start()) + 1, ",", names, quote)


def stated_cutoff(folder: Path) -> float | None:
    path = folder / "description.txt"
    try:
        cutoff = yaml.safe_load(read_text(path, MAX_DESCRIPTION_BYTES))["algorithm_cutoff_time"]
        return None if cutoff in ("?", None) else TypeAdapter(Positive).validate_python(cutoff)
    except (yaml.YAMLError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise RuncastError(f"{path}: found no algorithm_cutoff_time ({error})") from None
