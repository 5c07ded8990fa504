import os
import shutil

import pytest
from helpers import write_script
from project import MOCK, RUNS

from runcast.workflow.location import PACKAGE, WORKFLOW

pytestmark = pytest.mark.workflow
MODELS = {"fit_distributions", "cross_validate", "diagnose_model", "draw_scenario", "write_report"}


def test_growth_runs_only_what_is_new(project):
    assert project.runs_made(RUNS) == 18
    project.scenario["runs"] = 8
    project.write_instance("i3", 3)
    assert project.runs_made(RUNS) == 3 * 2 + 8

    censored = (project.table().status == "cutoff").sum()
    project.scenario["cutoff"]["steps"] = 90
    shutil.rmtree(project.folder / ".snakemake")  # Snakemake then knows nothing of old settings
    assert project.runs_made(RUNS) == censored > 0
    project.assert_steps_are_the_mocks(32)

    project.scenario["cutoff"]["steps"] = 30
    project.config["solvers"]["other"] = project.config["solvers"]["mock"] | {"version": 2}
    project.config["scenarios"]["t"] = project.scenario | {"solver": "other", "runs": 2}
    assert project.runs_made(RUNS, "results/t/runs.csv") == 4 * 2
    project.assert_steps_are_the_mocks(32)


def test_changed_content_is_run_again_whatever_its_date(project):
    def backdate(path):
        os.utime(project.folder / path, (1e9, 1e9))

    program = write_script(project.folder / "shell", 'exec bash "$@"')
    project.config["solvers"]["mock"]["command"] = (
        "./shell solver.sh {instance} {seed} {cutoff_steps}"
    )
    project.run(RUNS)
    project.write_instance("i0", 9)
    backdate("data/i0.cnf")
    (project.folder / "data/i1.cnf").touch()
    program.touch()
    assert project.runs_made(RUNS) == 6
    write_script(project.folder / "solver.sh", f"{MOCK} # new")
    backdate("solver.sh")
    assert project.runs_made(RUNS) == 18
    write_script(program, 'exec bash "$@" # new')
    assert project.runs_made(RUNS) == 18
    assert "Nothing to be done" in project.run(RUNS)


def test_what_is_no_part_of_a_run_costs_none(project, tmp_path):
    def install(name):
        package = tmp_path / name / "runcast"
        shutil.copytree(PACKAGE, package, copy_function=shutil.copy)
        for part in ("rules", "scripts", "envs", "profiles"):
            shutil.copytree(
                WORKFLOW / part, package / "_workflow" / part, copy_function=shutil.copy
            )
        shutil.copy(WORKFLOW / "Snakefile", package / "_workflow")
        project.environment["PYTHONPATH"] = str(package.parent)
        return package

    def append(path, text):
        path.write_text(path.read_text() + text)

    package = install("first")
    assert project.runs_made() == 18
    steps = project.table().steps
    append(package / "rtd/newton.py", "# a comment\n")
    assert "Nothing to be done" in project.run("--cores", "1")

    append(package / "models/metrics.py", "EDITED = 1\n")
    assert project.runs_made() == 0
    assert project.jobs_run() == {
        "cross_validate",
        "diagnose_model",
        "draw_scenario",
        "write_report",
    }

    project.scenario |= {"cores": [1, 3], "families": ["weibull"], "models": ["default"]}
    assert project.runs_made() == 0
    assert project.jobs_run() == MODELS
    assert project.table("metrics")[["model", "cores"]].to_numpy().tolist() == [
        ["default", 1],
        ["default", 3],
    ]

    assert project.runs_made(RUNS, "--forceall") == 0
    install("second")
    shutil.rmtree(project.folder / "results")
    project.config["scenarios"] = {"renamed": project.scenario}
    assert project.runs_made("results/renamed/runs.csv") == 0
    assert project.table(scenario="renamed").steps.equals(steps)


def test_scenarios_that_share_runs_make_them_once(project):
    project.config["scenarios"]["a"] = project.scenario | {"runs": 9, "cutoff": {"steps": 20}}
    assert project.runs_made(RUNS, "results/a/runs.csv") == 27


def test_a_module_that_comes_to_mean_another_build_is_run_again(project):
    for version in ("1", "2"):
        (project.folder / version).mkdir()
        write_script(project.folder / version / "tool", f"{MOCK} # {version}")
    project.environment["BASH_FUNC_module%%"] = '() { PATH="$PWD/$(cat "$2"):$PATH"; }'
    command = "tool {instance} {seed} {cutoff_steps}"
    project.config["solvers"]["mock"] |= {"command": command, "modules": ["latest"]}
    for version in ("1", "2"):
        (project.folder / "latest").write_text(version)
        assert project.runs_made(RUNS) == 18


def test_short_runs_take_the_next_seeds_and_can_later_become_full_ones(project):
    project.scenario["short_runs"] = {"runs": 10, "cutoff": {"steps": 30}}
    assert project.runs_made() == 48
    runs = project.table()
    assert runs.short.equals(runs.groupby("instance").cumcount() >= 6)
    assert runs.steps.equals(
        (1 + runs.seed % 100).clip(upper=runs.short.map({False: 70, True: 30}))
    )
    del project.scenario["short_runs"]
    project.scenario["runs"] = 16
    assert project.runs_made(RUNS) == (runs.short & (runs.status == "cutoff")).sum()
    project.assert_steps_are_the_mocks(48)


def test_the_adaptive_design_shares_its_runs_with_the_uniform_one(project):
    project.scenario |= {"runs": 30, "design": "adaptive", "cores": [1, 30]}
    project.run(RUNS)
    runs = project.table()
    assert runs.short.any() and (~runs.short).groupby(runs.instance).sum().min() >= 3
    assert ((runs.status == "solved") == (runs.steps == 1 + runs.seed % 100)).all()
    project.scenario["design"] = "uniform"
    assert 0 < project.runs_made(RUNS) <= (runs.short & (runs.status == "cutoff")).sum()
    project.assert_steps_are_the_mocks(90)
    project.scenario["design"] = "adaptive"
    assert project.runs_made(RUNS) == 0
    assert project.table()[["seed", "status", "steps"]].equals(runs[["seed", "status", "steps"]])
