"""IOHprofiler's logs: a JSON file for each function, and a .dat file for each dimension."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel, ValidationError

from runcast.errors import RuncastError
from runcast.files import read_bytes, read_text
from runcast.settings import explain
from runcast.traces.points import Points

PATTERN = "IOHprofiler*.json"


class _Run(BaseModel):
    evals: int


class _Scenario(BaseModel):
    dimension: int
    path: str
    runs: list[_Run]


class _Algorithm(BaseModel):
    name: str


class _Function(BaseModel):
    function_id: int
    function_name: str
    maximization: bool
    algorithm: _Algorithm
    scenarios: list[_Scenario]


def iohprofiler_points(paths: Sequence[Path]) -> Points:
    """A function in one dimension is an instance. What IOHprofiler calls instances are its runs."""
    runs, directions, dimensions = [], set(), {}
    for path in paths:
        try:
            about = _Function.model_validate_json(read_bytes(path))
        except ValidationError as error:
            raise RuncastError(
                f"{path}: not IOHprofiler's JSON ({explain(error.errors()[0])[1]})"
            ) from None
        directions.add(about.maximization)
        for scenario in about.scenarios:
            name = f"f{about.function_id}_{about.function_name}_d{scenario.dimension}"
            dimensions[name] = scenario.dimension
            runs += [
                (about.algorithm.name, name, rows)
                for rows in _runs(path, scenario, about.maximization)
            ]
    if len(directions) > 1 or not runs:
        fault = "some of its functions are minimised and some maximised" if runs else "no runs"
        raise RuncastError(f"{paths[0].parent}: {fault}; name the JSON file of one function")
    keys = pd.DataFrame([run[:2] for run in runs], columns=["algorithm", "instance"])
    keys["run"] = (1 + keys.groupby(["algorithm", "instance"]).cumcount()).astype(str)
    rows = keys.loc[keys.index.repeat([len(run[2]) for run in runs])].reset_index(drop=True)
    rows[["time", "quality"]] = np.vstack([run[2] for run in runs])
    features = pd.DataFrame({"dimension": dimensions}, dtype=float).rename_axis("instance")
    return Points(rows, "evaluations", features, directions.pop())


def _runs(about: Path, scenario: _Scenario, maximise: bool) -> Iterator[np.ndarray]:
    """Each begins with the header. Its last row is the last value tried, and not the best."""
    path = about.parent / scenario.path.replace("\\", "/")
    if Path(scenario.path).is_absolute() or ".." in Path(scenario.path.replace("\\", "/")).parts:
        raise RuncastError(f"{about}: its path {scenario.path!r} leads out of its folder")
    blocks = re.split(r"(?m)^evaluations\s+raw_y.*$", read_text(path))[1:]
    if len(blocks) < len(scenario.runs):
        raise RuncastError(
            f"{path}: {len(blocks)} runs, where {about.name} lists {len(scenario.runs)}"
        )
    for number, (block, run) in enumerate(zip(blocks, scenario.runs, strict=False), 1):
        try:
            rows = np.array(
                [line.split()[:2] for line in block.splitlines() if line.strip()], float
            )
            rows = rows[np.isfinite(rows[:, 1]) & (rows[:, 0] >= 0) & (rows[:, 0] < np.inf)]
            best = rows[:, 1].max() if maximise else rows[:, 1].min()
        except ValueError, IndexError:
            raise RuncastError(
                f"{path}: run {number} is not rows of evaluations and raw_y"
            ) from None
        yield np.vstack([rows, [run.evals, best]]) if run.evals > rows[-1, 0] else rows
