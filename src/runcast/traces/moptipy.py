"""moptipy's logs: one file for each run, in sections. It always minimises."""

import math
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from runcast.errors import RuncastError
from runcast.traces.points import Points, TraceColumns

MARK = "BEGIN_PROGRESS"
_PROGRESS = re.compile(rf"^{MARK}\s+(\S+)(.*?)(?:^END_PROGRESS|\Z)", re.MULTILINE | re.DOTALL)
_SETTING = re.compile(r"^([\w.]+):(.*)", re.MULTILINE)
# By unit: the column in PROGRESS, the run's length in STATE, and the size of their unit.
CLOCKS = {"evaluations": ("fes", "totalFEs", 1), "seconds": ("timeMS", "totalTimeMillis", 1e-3)}


def moptipy_points(logs: Iterable[tuple[Path, str]], columns: TraceColumns) -> Points:
    unit = "seconds" if columns.time in ("seconds", "timeMS") else "evaluations"
    runs, sizes = [], {}
    for path, text in logs:
        if progress := _PROGRESS.search(text):
            about = {name: value.strip() for name, value in _SETTING.findall(text)}
            try:
                runs.append(_run(path, progress, about, unit))
                sizes[runs[-1].instance[0]] = float(about.get("y.nvars", about.get("f.n", "nan")))
            except (ValueError, IndexError) as error:
                raise RuncastError(f"{path}: a damaged moptipy log ({error})") from None
    if not runs:
        raise RuncastError(f"{path}: no {MARK}; let moptipy log its improvements")
    features = pd.DataFrame({"size": sizes}).dropna(axis=1, how="all").rename_axis("instance")
    return Points(pd.concat(runs, ignore_index=True), unit, features, maximise=False)


def _run(path: Path, progress: re.Match[str], about: dict[str, str], unit: str) -> pd.DataFrame:
    column, total, size = CLOCKS[unit]
    names = progress[1].split(";")
    rows = np.array([line.split(";") for line in progress[2].split()], float)
    rows = rows[:, [names.index(column), names.index("f")]]
    rows = rows[np.isfinite(rows).all(axis=1)]
    best = rows[:, 1].min()
    if total in about and best > float(about.get("p.goalF", -math.inf)):  # it has no closing row
        rows = np.vstack([rows, [float(about[total]), best]])
    folders = path.absolute().parts[-3:-1]
    bound = float(about.get("f.lowerBound", "nan"))
    return pd.DataFrame({"time": rows[:, 0] * size, "quality": rows[:, 1]}).assign(
        algorithm=about.get("a.name", folders[0]),
        instance=about.get("f.name", folders[-1]),
        run=about.get("p.randSeed", path.stem),
        optimum=bound if math.isfinite(bound) else math.nan,
    )
