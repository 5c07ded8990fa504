"""Against a real SLURM, and real conda environments."""

import shutil
import subprocess

import pytest
import yaml
from helpers import wait_until
from project import RUNS, Project

from runcast.workflow.location import WORKFLOW

FITS = "results/s/fits.csv"
SLURM = ["--profile", "slurm", "--slurm-status-command", "squeue", "--slurm-no-account"]
SLURM += ["--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"]
SAME = ["instance", "seed", "status", "steps"]


def slurm(*command):
    return subprocess.check_output(command, text=True).splitlines()


@pytest.fixture
def local(tmp_path):
    (tmp_path / "local").mkdir()
    return Project(tmp_path / "local")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "cluster").mkdir()
    shutil.copytree(WORKFLOW / "slurm", tmp_path / "cluster/slurm")
    return Project(tmp_path / "cluster")


@pytest.mark.slurm
def test_a_cancelled_job_and_an_edited_config_change_nothing(project, local):
    project.scenario |= {"runs": 40, "slurm": {"partition": "long", "constraint": "fast"}}
    (project.folder / "pause").write_text("0.2")
    process = project.start(FITS, *SLURM)
    wait_until(project.stored, 120)

    # Two of the four workers are still queued, and will read the config when they start.
    edited = project.config | {"seed": 2, "scenarios": {"renamed": project.scenario}}
    (project.folder / "config.yaml").write_text(yaml.safe_dump(edited))
    jobs = [line.split() for line in slurm("squeue", "-h", "-o", "%i %T %P %f %m %l")]
    assert {state for _, state, *_ in jobs} == {"RUNNING", "PENDING"}
    assert {tuple(job[2:]) for job in jobs} == {("long", "fast", "5000M", jobs[0][5])}
    slurm("scancel", next(job for job, state, *_ in jobs if state == "RUNNING"))
    wait_until(lambda: slurm("squeue", "-h", "-t", "CANCELLED"))
    (project.folder / "pause").unlink()
    output = process.communicate(timeout=600)[0]
    assert process.returncode == 0, output
    assert "7000M" in slurm("squeue", "-h", "-t", "all", "-o", "%m")

    local.scenario["runs"] = 40
    local.run(FITS)
    assert project.table()[SAME].equals(local.table()[SAME])
    assert project.table("fits").equals(local.table("fits"))
    assert len(project.stored()) == 120
    assert len(project.calls()) <= 120 + 1


@pytest.mark.conda
@pytest.mark.parametrize("where", [[], SLURM], ids=["local", "slurm"])
def test_conda_environments_give_the_same_steps(project, local, where):
    for one in (project, local):
        made = {"generator": "random_ksat", "k": 3, "variables": 50, "ratio": 4.2, "count": 4}
        one.config["instances"]["mine"] = made
        one.scenario |= {"solver": "probsat", "features": ["satzilla"], "cutoff": {"steps": 1e5}}
    (project.folder / "cadical.yaml").write_text("channels: [conda-forge]\ndependencies: [cadical]")
    project.config["solvers"]["cadical"] = {
        "command": "cadical --seed={seed} {instance}",
        "solved": {"exit_codes": [10]},
        "conda": "cadical.yaml",
        "trace": r"^c Version (\d)\.",  # Debian's, which may be on the PATH too, has no such number
    }
    project.config["scenarios"]["t"] = project.scenario | {
        "solver": "cadical",
        "cutoff": {"seconds": 9},
    }
    assert "add --sdm conda" in project.run(fails=True)

    conda = ["--sdm", "conda", "--conda-prefix", str(WORKFLOW / ".tools/conda")]
    assert "t,24," in project.run(*conda, command="check")
    project.run(*conda, *where)
    assert (project.folder / "results/report.html").exists()
    assert project.table(scenario="t").status.tolist() == ["solved"] * 24
    assert len(project.table("traces", "t")) == 24
    assert "Nothing to be done" in project.run(*conda, *where)
    local.run(RUNS)
    assert project.table()[SAME].equals(local.table()[SAME])
