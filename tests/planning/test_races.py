import io
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import (
    is_running,
    random_cities,
    random_formula,
    satisfies,
    shortest_tour_length,
    wait_until,
    write_script,
)

from runcast.racing.series import read_plan
from runcast.runs.hardware import usable_cores
from runcast.sat.dimacs import format_dimacs
from runcast.tsp.tsplib import format_tsplib

pytestmark = pytest.mark.skipif(usable_cores() < 2, reason="races need two cores")
COMMAND = [sys.executable, "-m", "runcast"]
FORMULA = random_formula(1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.cnf").write_bytes(format_dimacs(FORMULA))


def runcast(*words, code=0):
    done = subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, check=False)
    assert done.returncode == code and "Traceback" not in done.stderr, done.stderr
    return done


def external(body):
    write_script(Path("solver"), f"sleep 300 & echo $$ $! >> pids\n{body}")
    solver = {"command": "./solver {instance} {seed}", "solved": {"exit_codes": [10]}}
    Path("config.yaml").write_text(
        yaml.safe_dump({"solvers": {"mine": solver}, "scenarios": {"s": {}}})
    )


def pids():
    return Path("pids").read_text().split() if Path("pids").exists() else []


def test_a_race_prints_a_model_in_the_competitions_format():
    first, *lines = runcast("race", "a.cnf", "--cores", 2).stdout.splitlines()
    *literals, last = [int(word) for line in lines for word in line.removeprefix("v ").split()]
    assert (first, last, [abs(x) for x in literals]) == ("s SATISFIABLE", 0, list(range(1, 31)))
    assert satisfies([x > 0 for x in literals], FORMULA.clause_lists())
    assert "Not solved" in runcast("race", "a.cnf", "--max-steps", 1, code=1).stderr


def test_walks_that_finish_together_end_quietly():
    assert runcast("race", "a.cnf", "--cores", 2, "--repeat", 50).stderr == ""


def test_a_race_of_lkh_prints_a_tour(elkai):
    Path("a.tsp").write_bytes(format_tsplib(cities := random_cities(3, 9)))
    assert "needs a --target" in runcast("race", "a.tsp", code=1).stderr
    text = runcast("race", "a.tsp", "--target", optimum := shortest_tour_length(cities)).stdout
    tour = np.array(re.search(r"TOUR_SECTION(.*)-1", text, re.S)[1].split(), int) - 1
    assert cities.tour_length(tour) == optimum


def test_the_first_solution_stops_the_rest():
    external("if mkdir first; then sleep 0.3; echo s SATISFIABLE; exit 10; fi; wait")
    assert runcast("race", "a.cnf", "--solver", "mine", "--cores", 2).stdout == "s SATISFIABLE\n"
    assert len(pids()) == 4 and not any(map(is_running, pids()))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_race_that_is_killed_leaves_no_process(number):
    external("wait")
    process = subprocess.Popen([*COMMAND, "race", "a.cnf", "--solver", "mine", "--cores", "2"])
    wait_until(lambda: len(pids()) == 4)
    process.send_signal(number)
    assert process.wait() != 0
    wait_until(lambda: not any(map(is_running, pids())), 10)


def test_a_plans_times_are_read_in_its_own_unit():
    text = "order,instance,cores,cutoff,tries,all_cores,budget,unit\n1,a,1,500,1,2,4000,{}\n"
    Path("plan.csv").write_text(text.format("ms"))
    assert read_plan(Path("plan.csv"))[["cutoff", "budget"]].iloc[0].tolist() == [0.5, 4]
    Path("plan.csv").write_text(text.format("nodes"))
    with pytest.raises(ValueError, match="cannot count 'nodes'"):
        read_plan(Path("plan.csv"))


def test_an_external_solver_gets_what_is_left_of_a_budget():
    external("exit 10")
    header = "order,instance,cores,cutoff,tries,all_cores,budget,unit"
    Path("plan.csv").write_text(f"{header}\n1,a,1,60,1,1,60,seconds\n")
    done = runcast("race", "a.cnf", "--solver", "mine", "--plan", "plan.csv")
    assert pd.read_csv(io.StringIO(done.stdout)).status.tolist() == ["solved"]


def test_a_plan_is_carried_out_within_its_budget():
    for seed in range(5):
        Path(f"i{seed}.cnf").write_bytes(
            format_dimacs(random_formula(seed, ratio=3 if seed else 9))
        )
    files = sorted(Path().glob("i*.cnf"))
    runs = pd.DataFrame(
        {
            "instance": np.repeat([path.stem for path in files], 30),
            "steps": np.tile(np.arange(10, 40), 5),
        }
    )
    runs.assign(
        solved=runs.instance != "i0", steps=runs.steps.where(runs.instance != "i0", 900)
    ).to_csv("runs.csv")
    Path("plan.csv").write_text(runcast("plan", "runs.csv", "--cores", 2, "--time", 5000).stdout)
    done = runcast("race", *files, "--plan", "plan.csv", "--solutions", "found")
    table = pd.read_csv(io.StringIO(done.stdout)).set_index("instance")
    assert table.status["i0"] != "solved" and table.ended_at.max() <= 5000
    solved = set(table.index[table.status == "solved"])
    assert {path.stem for path in Path("found").iterdir()} == solved and len(solved) >= 2
    assert f"Solved {len(solved)} of 5 instances. The plan expected 4" in done.stderr
