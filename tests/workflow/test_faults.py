import os
import signal

import psutil
import pytest
from helpers import wait_until, write_script
from project import MOCK, RUNS, kill_everything

pytestmark = pytest.mark.workflow


def interrupt(project, how):
    """Stop the workflow once some runs are stored, and check that the same command carries on."""
    project.scenario["runs"] = 30
    (project.folder / "pause").write_text("0.1")
    process = project.start(RUNS)
    wait_until(project.stored)
    how(process)
    process.wait()
    (project.folder / "pause").unlink()
    kept = len(project.stored())
    made = project.runs_made(RUNS)
    project.assert_steps_are_the_mocks(90)
    assert len(project.stored()) == 90
    return kept, made


def test_after_sigkill_only_unstored_runs_are_made_again(project):
    kept, made = interrupt(project, kill_everything)
    assert 0 < kept == 90 - made < 90


@pytest.mark.parametrize(
    "how",
    [lambda p: kill_everything(p, signal.SIGTERM), lambda p: os.killpg(p.pid, signal.SIGINT)],
    ids=["preemption", "ctrl-c"],
)
def test_after_a_warning_no_finished_run_is_lost(project, how):
    interrupt(project, how)
    assert 90 <= len(project.calls()) <= 90 + 2 * os.cpu_count()


def test_workers_that_outlive_their_workflow_are_not_doubled(project):
    interrupt(project, lambda process: process.kill())
    assert len(project.calls()) == 90


def test_a_full_disk_stops_the_work_and_loses_nothing_stored(project, tmp_path):
    """The disk fills in the middle of a worker's second line."""
    (tmp_path / "sitecustomize.py").write_text(
        "import os\n"
        "def fsync(fd, real=os.fsync, lines=[]):\n"
        "    if os.readlink(f'/proc/self/fd/{fd}').endswith('.runs'):\n"
        "        lines.append(os.fstat(fd).st_size)\n"
        "        if len(lines) > 1:\n"
        "            os.ftruncate(fd, lines[0] + 40)\n"
        "            raise OSError(28, os.strerror(28))\n"
        "    real(fd)\n"
        "os.fsync = fsync\n"
    )
    project.environment["PYTHONPATH"] = str(tmp_path)
    project.scenario["runs"] = 30
    (project.folder / "pause").write_text("0.1")
    assert "No space left on device" in project.run(RUNS, "--cores", "1", fails=True)
    kept = len(project.stored())
    del project.environment["PYTHONPATH"]
    (project.folder / "pause").unlink()
    assert 0 < kept == 90 - project.runs_made(RUNS)
    project.assert_steps_are_the_mocks(90)


def test_time_boxed_workers_finish_over_several_rounds(project):
    project.config["cluster"] = {"worker_minutes": 0.005, "max_workers": 2}
    (project.folder / "pause").write_text("0.1")
    assert project.runs_made(RUNS) == 18
    assert (project.folder / "results/_work/runs/s/2").exists()
    project.assert_steps_are_the_mocks(18)


def test_a_scenario_that_mostly_crashes_stops_early_until_it_is_mended(project):
    project.scenario["runs"] = 100
    write_script(
        project.folder / "solver.sh", f"[ -e licence ] || {{ echo no licence; exit 1; }}\n{MOCK}"
    )
    output = project.run(RUNS, "--cores", "1", fails=True)
    assert "10 of 10 runs crashed" in output
    assert "no licence" in output[-600:]
    (project.folder / "licence").touch()
    assert project.runs_made(RUNS) == 300
    project.assert_steps_are_the_mocks(300)


@pytest.mark.parametrize(
    ("body", "message"),
    [("echo flips: 50; exit 10", "ignores its seed"), ("sleep 9", "steps cannot be the measure")],
)
def test_worthless_runs_are_refused_early(project, body, message):
    project.scenario |= {"runs": 100, "wall_seconds": 0.3}
    write_script(project.folder / "solver.sh", body)
    assert message in project.run(RUNS, "--cores", "1", fails=True)
    assert len(project.stored()) < 10


def test_a_solver_edited_in_mid_run_mislabels_nothing_and_a_second_workflow_waits_outside(project):
    (project.folder / "pause").write_text("60")
    process = project.start(RUNS, "--cores", "1")
    wait_until(project.calls)
    assert "another workflow here is still running" in project.run(RUNS, fails=True)
    write_script(project.folder / "new.sh", "exit 10").replace(project.folder / "solver.sh")
    for child in psutil.Process(process.pid).children(recursive=True):
        if child.name() == "sleep":
            child.kill()
    assert "solver.sh changed while the workflow was running" in process.communicate()[0]
    assert not project.stored()
