"""A working folder in which tests run Snakemake itself, and count the solver runs it makes."""

import contextlib
import os
import re
import signal
import subprocess
import sys

import pandas as pd
import psutil
import yaml
from helpers import random_formula, write_script

from runcast.sat.dimacs import format_dimacs

# Takes 1 + seed % 100 steps, notes each start, and obeys a step cutoff.
MOCK = """\
echo "$(basename "$1") $2" >> calls.log
[ -e pause ] && sleep "$(cat pause)"
steps=$((1 + $2 % 100))
if ((steps > $3)); then echo "flips: $3"; exit 0; fi
echo "flips: $steps"; exit 10"""
RUNS = "results/s/runs.csv"


class Project:
    def __init__(self, folder):
        self.folder, self.environment = folder, dict(os.environ)
        self.runcast = [sys.executable, "-m", "runcast"]
        (folder / "data").mkdir()
        for number in range(3):
            self.write_instance(f"i{number}", number)
        write_script(folder / "solver.sh", MOCK)
        mock = {
            "command": "./solver.sh {instance} {seed} {cutoff_steps}",
            "solved": {"exit_codes": [10]},
            "steps": r"flips: (\d+)",
        }
        self.scenario = {
            "instances": "mine",
            "solver": "mock",
            "runs": 6,
            "cutoff": {"steps": 70},
            "features": [],
            "cores": [1, 2],
        }
        self.config = {
            "instances": {"mine": {"files": "data/*.cnf"}},
            "solvers": {"mock": mock},
            "scenarios": {"s": self.scenario},
        }

    def write_instance(self, name, seed):
        (self.folder / f"data/{name}.cnf").write_bytes(format_dimacs(random_formula(seed)))

    def save(self):
        (self.folder / "config.yaml").write_text(yaml.safe_dump(self.config))

    def start(self, *arguments, command="run"):
        self.save()
        return subprocess.Popen(
            [*self.runcast, command, *arguments],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, command="run", fails=False):
        process = self.start(*arguments, command=command)
        self.output = process.communicate()[0]
        assert bool(process.returncode) == fails, self.output
        assert "Traceback" not in self.output, self.output
        return self.output

    def runs_made(self, *arguments):
        before = len(self.calls())
        self.run(*arguments)
        return len(self.calls()) - before

    def jobs_run(self):
        return set(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", self.output)) - {"all"}

    def calls(self):
        log = self.folder / "calls.log"
        return log.read_text().splitlines() if log.exists() else []

    def table(self, name="runs", scenario="s"):
        return pd.read_csv(self.folder / f"results/{scenario}/{name}.csv")

    def stored(self):
        """Every record, duplicates included, as (instance, seed)."""
        found = []
        for segment in self.folder.glob("store/runs/*/*.runs"):
            for instance, seeds in re.findall(
                r'^\w+ (\w+) .*"seed":\[(.*?)\].*}$', segment.read_text(), re.M
            ):
                found += [(instance, seed) for seed in seeds.split(",")]
        return found

    def assert_steps_are_the_mocks(self, count):
        runs = self.table()
        assert len(runs.drop_duplicates(["instance", "seed"])) == len(runs) == count
        steps, cutoff = 1 + runs.seed % 100, self.scenario["cutoff"]["steps"]
        assert runs.steps.tolist() == steps.clip(upper=cutoff).tolist()
        assert (runs.status == "solved").tolist() == (steps <= cutoff).tolist()


def kill_everything(process, number=signal.SIGKILL):
    """As a scheduler does: every descendant, children first, whatever its process group."""
    with contextlib.suppress(psutil.NoSuchProcess):
        root = psutil.Process(process.pid)
        for member in [*reversed(root.children(recursive=True)), root]:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.send_signal(number)
