from pathlib import Path

import pytest
from helpers import write_script

from runcast.errors import RuncastError
from runcast.instances.format import Format
from runcast.runs.identity import identify
from runcast.runs.request import Request
from runcast.runs.store import read_batches, solver_folder
from runcast.runs.worker import Task, work

SOLVER = {
    "command": "./solver {instance} {seed}",
    "solved": {"exit_codes": [0]},
    "steps": r"^(\d+)",
}


@pytest.fixture
def plan(tmp_path, monkeypatch):
    """A task of three runs on each of 30 instances, whose files hold their numbers."""
    monkeypatch.chdir(tmp_path)

    def plan(body):
        write_script(tmp_path / "solver", f"read -r number < $1\n{body}")
        paths = {}
        for number in range(30):
            (path := Path(f"{number}.in")).write_text(f"{number}\n")
            paths[Format().load(path).digest] = path
        limits = {"seconds": 9, "wall_seconds": 9, "memory_mb": 999}
        common = {"scenario": "s", "store": "store", "problem": "other", "measure": "steps"}
        return Task(
            name="w0000",
            request=Request(solver=SOLVER, seed=1, runs=3, limits=limits, **common),
            identity=identify(SOLVER, Path("store")).identity,
            paths=paths,
            seeds=dict.fromkeys(paths, (1, 2, 3)),
            box_seconds=99,
            sound_runs=0,
            is_retry=False,
        )

    return plan


def statuses(task):
    batches = read_batches(solver_folder(Path("store"), task.identity), task.paths)
    return [status for _, batch in batches for status in batch["status"]]


def test_a_few_odd_instances_at_the_start_stop_nothing(plan):
    work(task := plan("((number < 5)) && exit 1; echo $((number < 10 ? 50 : 50 + $2))"))
    assert sorted(statuses(task)) == ["error"] * 15 + ["solved"] * 75


def test_a_solver_is_known_by_its_content_and_not_its_dates(plan):
    task = plan("touch solver $1; echo $2")
    Path("solver").touch()
    work(task)
    assert statuses(task) == ["solved"] * 90


def test_another_build_on_this_node_makes_no_run(plan):
    task = plan("echo $2")
    write_script(Path("solver"), "echo 1$2")
    with pytest.raises(RuncastError, match="not the one that was planned for"):
        work(task)
    assert not statuses(task)
