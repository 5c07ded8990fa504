import re
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from helpers import random_cities, write_script
from project import RUNS

from runcast.tsp.tsplib import format_tsplib
from runcast.workflow.location import WORKFLOW

# Improves by one in each step, from 200 down to a floor, which few seeds have lower than others.
OPTIMISER = """\
echo "$(basename "$1") $2" >> calls.log
floor=$(($3 + ($2 % 5 > 0)))
for ((q = 200; q >= floor; q--)); do echo "step $((201 - q)): $q"; done; echo "steps: 999\""""
LKH_PROGRAM = """\
import re, sys
from elkai._elkai import solve_problem
settings = open(sys.argv[1]).read()
path = re.search("PROBLEM_FILE = (.*)", settings)[1]
solve_problem(settings.replace(path, ":stdin:") + "TRACE_LEVEL = 1\\n", open(path).read())
"""


def optimiser(floor):
    return {
        "command": f"./solver.sh {{instance}} {{seed}} {floor}",
        "trace": r"^step (?P<steps>\d+): (?P<quality>\d+)",
        "steps": r"^steps?:? (\d+)",
        "seeded": False,
    }


def test_tsp_through_the_whole_chain(project, elkai):
    scenario = {"instances": "made", "solver": "lkh", "runs": 5, "cutoff": {"steps": 12}}
    project.config = {
        "instances": {"made": {"generator": "portgen", "cities": [90, 160], "count": 6}},
        "scenarios": {"s": scenario | {"measure": "seconds", "cores": [1, 2]}},
    }
    project.run()
    runs, targets = project.table(), project.table("targets").set_index("instance")
    last = project.table("traces").groupby(["instance", "seed"], sort=False).quality.min()
    assert len(runs) == 30 and set(targets.basis) == {"best known"}
    assert last.groupby("instance").min().tolist() == targets.target.tolist()
    assert (runs.status == "solved").tolist() == (
        last.to_numpy() == targets.target[runs.instance]
    ).tolist()
    assert project.table("metrics").instances.tolist() == [6] * 4
    assert "the best known quality" in (project.folder / "results/report.html").read_text()
    (path,) = project.folder.glob("store/instances/*/1.tsp.gz")
    assert "\n1,8," in project.run("results/s/model.json", str(path), command="predict")


@pytest.mark.workflow
def test_targets_move_for_all_solvers_and_a_wider_gap_costs_no_runs(project):
    write_script(project.folder / "solver.sh", OPTIMISER)
    project.config["solvers"] = {"mock": optimiser(150), "better": optimiser(149)}
    project.scenario |= {"runs": 14, "cutoff": {"steps": 999}, "target": {"long_runs": 1}}
    project.run(RUNS)
    runs = project.table()
    assert set(project.table("targets").target) == {150}
    assert runs.steps.tolist() == [51 if seed % 5 == 0 else 999 for seed in runs.seed]
    assert "left" in project.run(command="status") and "s,42,42," in project.output

    project.config["scenarios"]["wide"] = project.scenario | {
        "target": {"gap": "2%", "long_runs": 1}
    }
    assert project.runs_made("results/wide/runs.csv") == 0
    assert set(project.table(scenario="wide").steps) == {48}

    project.config["scenarios"]["b"] = project.scenario | {"solver": "better"}
    project.run(RUNS, "results/b/runs.csv")
    assert set(project.table("targets").target) == {149}
    assert set(project.table().status) == {"cutoff"} and set(project.table().steps) == {999}
    assert project.runs_made(RUNS) == 0


@pytest.mark.workflow
def test_scenarios_that_share_runs_and_targets_make_each_run_once(project):
    write_script(project.folder / "solver.sh", OPTIMISER.replace("($2 % 5 > 0)", "0"))
    project.config["solvers"] = {"mock": optimiser(150)}
    project.config["scenarios"]["wide"] = project.scenario | {"target": {"gap": 0.1}}
    assert project.runs_made(RUNS, "results/wide/runs.csv") == 18


@pytest.mark.workflow
def test_the_documented_lkh_recipe_matches_the_built_in_solver(project, elkai):
    docs = (WORKFLOW / "docs/tsp.md").read_text()
    recipe = yaml.safe_load(re.search(r"```yaml\n(solvers:.*?)```", docs, re.S)[1])["solvers"][
        "my-lkh"
    ]
    (program := project.folder / "bin/LKH").parent.mkdir()
    program.write_text(f"#!{sys.executable}\n{LKH_PROGRAM}")
    program.chmod(0o755)
    project.environment["PATH"] += f":{program.parent}"
    cities = random_cities(4, 200)
    Path(project.folder, "data/a.tsp").write_bytes(format_tsplib(cities))
    pd.DataFrame(cities.values[:150], columns=["x", "y"]).to_csv(project.folder / "data/b.csv")
    project.config["instances"] = {
        "mine": {"files": ["data/*.tsp", "data/*.csv"], "problem": "tsp"}
    }
    project.scenario |= {"runs": 3, "cutoff": {"seconds": 1}, "target": {"long_runs": 1}}
    project.config["solvers"] = {"mock": recipe}
    project.config["scenarios"]["own"] = project.scenario | {"solver": "lkh"}
    project.run(RUNS, "results/own/runs.csv")
    columns = ["instance", "seed", "status", "steps"]
    assert project.table()[columns].equals(project.table(scenario="own")[columns])
    assert set(project.table().status) == {"solved"}
