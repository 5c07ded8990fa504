"""Kills the workflow 50 times at random moments, and compares its end with an undisturbed run."""

import random
import signal
import subprocess
import sys
from pathlib import Path

from common import ROOT

sys.path.append(str(ROOT / "tests"))
from helpers import wait_until
from project import Project, kill_everything

KILLS = 50
TARGETS = ("results/s/runs.csv", "results/builtin/runs.csv")
WAYS = {
    "SIGKILL to all": kill_everything,
    "SIGTERM to all": lambda process: kill_everything(process, signal.SIGTERM),
    "SIGKILL to Snakemake alone": lambda process: process.kill(),
}


def new_project(folder: Path) -> Project:
    folder.mkdir()
    project = Project(folder)
    hard = {"generator": "random_ksat", "k": 3, "variables": 2000, "ratio": 4.1, "count": 4}
    project.config["instances"]["hard"] = hard
    builtin = {"instances": "hard", "solver": "probsat", "runs": 2000, "cutoff": {"steps": 1e6}}
    project.config["scenarios"]["builtin"] = builtin
    project.config["cluster"] = {"worker_minutes": 0.05, "max_workers": 4}
    project.scenario["runs"] = 1000
    return project


def kills(root: Path, seed: int) -> None:
    chance = random.Random(seed)
    calm, troubled = new_project(Path(root, "calm")), new_project(Path(root, "troubled"))
    calm.run(*TARGETS)
    (troubled.folder / "pause").write_text("0.1")
    kept: set[tuple[str, str]] = set()
    for kill in range(1, KILLS + 1):
        process, way = troubled.start(*TARGETS), chance.choice(list(WAYS))
        if chance.random() < 0.7:  # or most kills would fall into Snakemake's start
            wait_until(lambda known=kept: len(troubled.stored()) > len(known), 120)
        try:
            output = process.communicate(timeout=chance.uniform(0, 3))[0]
            sys.exit(f"The workflow ended by itself before kill {kill}:\n{output}")
        except subprocess.TimeoutExpired:
            WAYS[way](process)
            process.wait()
        before, kept = kept, set(troubled.stored())
        assert before <= kept, "a stored run was lost"
        print(f"{kill}: {way}; {len(kept)} runs stored", file=sys.stderr)
    (troubled.folder / "pause").unlink()
    troubled.run(*TARGETS)

    same = ["instance", "seed", "status", "steps"]
    for scenario in troubled.config["scenarios"]:
        assert troubled.table(scenario=scenario)[same].equals(calm.table(scenario=scenario)[same])
    assert sorted(troubled.stored()) == sorted(calm.stored()), "a run was stored twice"
    print(f"{KILLS} kills: all {len(calm.stored())} runs are stored once, with the same steps")


PARTS = [kills]
