"""Each guide's commands, word for word, in a folder that holds what the guide takes for given."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import random_formula

from runcast.sat.dimacs import format_dimacs
from runcast.workflow.location import WORKFLOW

# As the profile's last comment says for a cluster without accounting, and with less waiting.
THIS_SITE = """
slurm-status-command: squeue
slurm-no-account: true
slurm-init-seconds-before-status-checks: 2
seconds-between-status-checks: 2
"""


def follow(guide, folder):
    blocks = re.findall(
        r"```sh\n(.*?)```", (WORKFLOW / f"docs/guides/{guide}.md").read_text(), re.S
    )
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    command = ["bash", "-euo", "pipefail", "-c", "".join(blocks)]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert (folder / "results/report.html").exists()
    return done.stdout + done.stderr


@pytest.mark.workflow
def test_a_solver_and_a_folder(tmp_path, program):
    program("minisat")
    for seed in range(11):
        (folder := tmp_path / ("instances" if seed < 8 else "new")).mkdir(exist_ok=True)
        (folder / f"{seed}.cnf").write_bytes(
            format_dimacs(random_formula(seed, variables=120, ratio=4))
        )
    assert "Solved 3 of 3 instances" in follow("solver", tmp_path)
    assert len(list(tmp_path.glob("solutions/*"))) == 3


@pytest.mark.workflow
def test_a_table_of_old_runs(tmp_path, random):
    features = pd.DataFrame(
        {"instance": [f"i{k}" for k in range(20)], "size": random.uniform(2, 5, 20)}
    )
    features[:15].to_csv(tmp_path / "features.csv", index=False)
    features[15:].to_csv(tmp_path / "new.csv", index=False)
    runs = features.loc[np.repeat(range(15), 20)]
    times = random.exponential(np.exp(runs.pop("size")))
    runs.assign(runtime=times.clip(max=300), solved=times < 300).to_csv(
        tmp_path / "runs.csv", index=False
    )
    assert "Expect 5.0 of 5 instances" in follow("table", tmp_path)


@pytest.mark.slurm
def test_a_cluster(tmp_path):
    (tmp_path / "slurm").mkdir()
    (tmp_path / "slurm/config.yaml").write_text(
        (WORKFLOW / "slurm/config.yaml").read_text() + THIS_SITE
    )
    assert "first,600,600," in follow("cluster", tmp_path)
    assert len(pd.read_csv(tmp_path / "results/first/races.csv")) == 6
