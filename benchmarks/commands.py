"""How long the commands take, and real two-core races beside their forecast."""

import io
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import RUNCAST, SHAPES, SHARED, measure, seed_option, show, write_formula
from scenarios import FOLDER, prepare
from scipy.special import ndtri

from runcast.tables import read_table

RACED, RACES = 8, 12
MANY = 10_000


def model_of(name: str) -> Path:
    prepare([name])
    target = f"results/{name}/model.json"
    subprocess.run([*RUNCAST, "run", target, "--quiet", "all"], cwd=FOLDER, check=True)
    return FOLDER / target


def timings(folder: Path, seed: int) -> None:
    model, random = model_of("sat5-probsat"), np.random.RandomState(seed)
    names, large = [f"i{k}" for k in range(MANY)], model_of("sat3-probsat")
    features = read_table(model.with_name("features.csv")).sample(
        MANY, replace=True, random_state=seed
    )
    features.assign(instance=names).to_csv(folder / "features.csv", index=False)
    times = random.exponential(np.repeat(random.lognormal(4, 1.5, MANY), 30))
    pd.DataFrame({"instance": np.repeat(names, 30), "runtime": times, "solved": True}).to_csv(
        folder / "runs.csv"
    )
    traces, budget = SHARED / "anytime/maxsat_traces.csv.xz", ["--cores", 256, "--time"]
    commands = {
        "--help": ["--help"],
        "predict, 3-SAT n=10,000": [
            "predict",
            large,
            write_formula(folder, SHAPES["3-SAT n=10,000"], seed),
        ],
        "plan a budget, from a model": [
            "plan",
            model,
            "--features",
            "features.csv",
            *budget,
            "10s",
        ],
        "plan a budget, from 30 runs each": ["plan", "runs.csv", *budget, "1h"],
        "plan a deadline": ["plan", "runs.csv", "--deadline", 10],
        "plan restarts": ["plan", "runs.csv", "--restarts", "--cores", 1],
        "curves, 600 pooled": ["curves", traces],
    }
    rows = []
    for name, words in commands.items():
        cost = min(
            (measure([*RUNCAST, *words], folder) for _ in range(2)),
            key=lambda one: one.wall_seconds,
        )
        rows.append(
            {
                "command": name,
                "seconds": cost.wall_seconds,
                "CPU": cost.cpu_seconds,
                "MB": cost.peak_mb,
            }
        )
    show(f"Commands; plans are for {MANY:,} instances", rows)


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
    means = (
        table("predict", model, *files, "--cores", 2)
        .set_index("instance")
        .assign(raced=steps.mean())
    )
    miss, noise = np.log(means.raced / means.predicted), steps.sem() / steps.mean()
    reach = np.log(means.upper.where(miss > 0, means.lower) / means.predicted)
    row = {
        "races": len(raced),
        "within a race's interval": raced.steps.between(raced.race_lower, raced.race_upper).mean(),
        "means within theirs": np.mean(miss**2 <= reach**2 + (ndtri(0.95) * noise) ** 2),
        "raced over forecast": np.exp(miss.mean()),
    }
    show("Two-core races of probSAT on 5-SAT", [row])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (timings, races):
            part(Path(scratch), seed_option(__doc__))
