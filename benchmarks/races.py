"""Real two-core races beside their forecast."""

import io
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from common import RUNCAST, SHAPES, show, write_formula
from scenarios import FOLDER, prepare

from runcast.models.metrics import is_covered

RACED, RACES = 8, 12


def model_of(name: str) -> Path:
    prepare([name])
    target = f"results/{name}/model.json"
    subprocess.run([*RUNCAST, "run", target, "--quiet", "all"], cwd=FOLDER, check=True)
    return FOLDER / target


def races(folder: Path, seed: int) -> None:
    """On new instances. Where a mean is forecast, the noise of its few races is allowed for."""
    model = model_of("sat5-probsat")
    files = [write_formula(folder, SHAPES["5-SAT n=500"], seed, k) for k in range(RACED)]

    def table(*words: object) -> pd.DataFrame:
        return pd.read_csv(
            io.StringIO(subprocess.check_output([*RUNCAST, *map(str, words)], text=True))
        )

    raced = table(
        "race", *files, "--cores", 2, "--repeat", RACES, "--model", model, "--max-seconds", 20
    )
    steps = raced.groupby("instance").steps
    forecast = table("predict", model, *files, "--cores", 2).set_index("instance")
    means, noise = forecast.assign(actual=steps.mean()), steps.sem() / steps.mean() / np.log(10)
    row = {
        "races": len(raced),
        "within a race's interval": raced.steps.between(raced.race_lower, raced.race_upper).mean(),
        "means within theirs": is_covered(means, noise**2).mean(),
        "raced over forecast": np.exp(np.log(means.actual / means.predicted).mean()),
    }
    show("Two-core races of probSAT on 5-SAT", [row])


PARTS = [races]
