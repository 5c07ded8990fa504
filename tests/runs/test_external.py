import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import is_running, wait_until, write_script

from runcast.errors import RuncastError
from runcast.instances.format import Format
from runcast.runs.command import fill
from runcast.runs.identity import identify
from runcast.runs.outcome import Cutoff
from runcast.runs.runners import open_solver
from runcast.sat.format import CnfFormat

STORE = Path("store")
GENEROUS = Cutoff(1000, 20, 30, 1000)
BURN = f"{sys.executable} -c 'import time\nwhile time.process_time() < 0.3: pass'"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(body, cutoff=GENEROUS, name="a.cnf", extra=(), **settings):
        script = write_script(tmp_path / "solver", body)
        (path := Path(name)).write_text("p cnf 2 2\n1 2 0\n-1 0\n")
        command = [str(script), "{instance}", "{seed}", "{tmpdir}", *extra]
        solver = {"command": command, "solved": {"exit_codes": [10]}} | settings
        with open_solver(solver, CnfFormat(), STORE) as bind:
            return bind(path, CnfFormat().load(path).instance)(7, cutoff)

    return run


PATTERN = {"solved": {"pattern": "^s SATISFIABLE"}}
STEPS = {"steps": r"flips: (\S+)"}


@pytest.mark.parametrize(
    ("body", "settings", "status", "steps"),
    [
        ("exit 10", {}, "solved", None),
        ("echo flips: 1; echo flips: 1,234 >&2; exit 10", STEPS, "solved", 1234),
        (r"printf '\xff\r\ns SATISFIABLE\r\nv -1 2 0\r\n'", PATTERN, "solved", None),
        ("echo v 1 2 0; exit 10", {}, "error", None),
        ("echo v 1 2 0; exit 10", {"check_model": False}, "solved", None),
        ("echo s SATISFIABLE; kill -SEGV $$", PATTERN, "error", None),
        ("echo s SATISFIABLE; exit 139", PATTERN, "error", None),
        ("exit 0", {}, "error", None),
        ("echo flips: 1000", STEPS, "cutoff", 1000),
        ("echo flips: 999", STEPS, "error", 999),
        ("echo flips: 1000; exit 1", STEPS, "error", 1000),
        ("exit 0", {"extra": ["{cutoff_seconds}"]}, "error", None),
        ("exit 0", {"extra": ["{cutoff_steps}"]}, "cutoff", None),
        ("exit 3", {"gave_up": {"exit_codes": [3]}}, "cutoff", None),
        ("echo std::bad_alloc >&2; kill -ABRT $$", {}, "memout", None),
        ("yes", {"max_output_mb": 1}, "error", None),
    ],
)
def test_each_ending_is_told_apart(run, body, settings, status, steps):
    assert run(body, **settings)[:2] == (status, steps)


def test_a_silent_exit_too_quick_for_its_steps_is_no_timeout(run):
    outcome = run("echo usage", GENEROUS._replace(steps=1e9), extra=["{cutoff_steps}"])
    assert (outcome.status, outcome.output[-5:]) == ("error", "usage")


def test_a_file_that_the_solver_writes_is_no_part_of_it(run):
    command = [str(Path("solver").absolute()), "{instance}", "{seed}", "{tmpdir}", "--log=out"]
    solver = {"command": command, "solved": {"exit_codes": [10]}}
    run("echo 1 >> out; exit 10", extra=command[-1:])
    before = identify(solver, STORE)
    run("echo 1 >> out; exit 10", extra=command[-1:])
    assert identify(solver, STORE).identity == before.identity


def test_a_crash_keeps_its_output(run):
    output = run("echo before; echo broken >&2; exit 3").output
    assert "exited with code 3" in output
    assert output.endswith("before\nbroken")


def test_a_run_killed_from_outside_is_made_again(run):
    assert run("[ -e once ] && exit 10; touch once; kill -TERM $$").status == "solved"


def test_a_full_disk_is_not_blamed_on_the_solver(run):
    with pytest.raises(RuncastError, match="disk space"):
        run("echo x > /dev/full")


def test_file_names_and_parameters_stay_single_arguments(run, tmp_path):
    name, value = 'it\'s "a" $(touch pwned) {seed} -x.cnf', "a b; touch pwned"
    extra = ["--p={p}", "{cutoff_steps}", "{cutoff_seconds}", "{{x}}"]
    run('printf "%s\\n" "$@" > args; exit 10', name=name, extra=extra, parameters={"p": value})
    instance, seed, scratch, *rest = Path("args").read_text().splitlines()
    assert (instance, seed, rest) == (
        str(tmp_path / name),
        "7",
        [f"--p={value}", "1000", "20", "{x}"],
    )
    assert not Path("pwned").exists()
    assert not Path(scratch).parent.exists()


def test_other_braces_are_left_alone():
    assert fill(["{print $1}", "{a}{a}"], {"a": 2.0}) == ["{print $1}", "22"]


def test_cpu_time_counts_children_and_orphans_but_not_sleep(run):
    outcome = run(
        f"{BURN}\n( (setsid {BURN}; touch done) & )\nuntil [ -e done ]; do sleep 0.2; done; exit 10"
    )
    assert 0.6 <= outcome.seconds < 0.9
    sleeper = run("sleep 0.3; exit 10")
    assert sleeper.seconds < 0.1 < 0.3 <= sleeper.wall_seconds


SPAWN = """(setsid bash -c 'trap "" INT TERM; echo $$ > pid; while :; do :; done' &)
until [ -s pid ]; do sleep 0.01; done
"""


@pytest.mark.parametrize(
    ("ending", "cutoff", "status"),
    [
        ("exit 10", GENEROUS, "solved"),
        ("kill -SEGV $$", GENEROUS, "error"),
        ("sleep 100", GENEROUS._replace(seconds=0.2), "cutoff"),
        ("sleep 100", GENEROUS._replace(wall_seconds=0.3), "cutoff"),
    ],
)
def test_nothing_outlives_a_run(run, ending, cutoff, status):
    assert run(SPAWN + ending, cutoff).status == status
    assert not is_running(Path("pid").read_text())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_the_worker(tmp_path, number):
    script = write_script(tmp_path / "solver", SPAWN + "sleep 100")
    code = (
        "from runcast.runs.process import *\n"
        f"with Processes() as p: p.run([{str(script)!r}], Limits(99, 99, 999, 1), p.root)"
    )
    (scratch := tmp_path / "scratch").mkdir()
    environment = os.environ | {"TMPDIR": str(scratch)}
    worker = subprocess.Popen(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, start_new_session=True
    )
    wait_until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
    os.killpg(worker.pid, number)
    worker.wait()
    wait_until(
        lambda: not is_running((tmp_path / "pid").read_text()) and not any(scratch.iterdir()), 10
    )


def test_a_stopped_solver_may_still_report_its_steps_but_not_a_solution(run):
    body = "trap 'echo flips: 42; exit 10' INT; while :; do :; done"
    assert run(body, GENEROUS._replace(seconds=0.1), **STEPS)[:2] == ("cutoff", 42)


def test_memory_is_that_of_the_whole_tree(run):
    hog = f"{sys.executable} -c 'import time; x = b\"x\" * 100 * 2**20; time.sleep(1)'"
    assert 200 < run(f"{hog} & {hog}; wait; exit 10").memory_mb < 260
    assert run(f"{hog} & {hog}; exit 10", GENEROUS._replace(memory_mb=150)).status == "memout"
    assert run("sleep 0.1; exit 10").memory_mb < 20


def test_traces_take_their_times_from_the_output_or_from_the_clock(run):
    stated = run(
        "echo at 5 0.5 best -3.5; exit 10",
        trace=r"at (?P<steps>\d+) (?P<seconds>\S+) best (?P<quality>\S+)",
    )
    assert stated.trace == [(5, 0.5, -3.5)]
    first, second = run(f"echo o 9; {BURN}; echo o 4; exit 10", trace=r"^o (\d+)").trace
    assert (first[2], second[2]) == (9, 4)
    assert first[1] < 0.1 < 0.25 < second[1]


def test_a_program_that_cannot_start_is_an_error(tmp_path):
    (script := write_script(tmp_path / "solver", "")).write_text("#!/no/such/interpreter\n")
    solver = {"command": [str(script), "{instance}", "{seed}"], "solved": {"exit_codes": [0]}}
    with (
        pytest.raises(RuncastError, match="cannot start"),
        open_solver(solver, Format(), STORE) as bind,
    ):
        bind(script, None)(1, GENEROUS)


def test_identity_follows_content_and_not_times(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = [
        write_script(tmp_path / name, "") for name in ("solver", "script", "options", "library")
    ]
    solver = {
        "command": "./solver script --in=options {instance} {seed}",
        "solved": {"exit_codes": [0]},
        "depends_on": "lib*",
    }
    pinned = identify(solver | {"version": 2}, STORE).identity
    for file in files:
        before = identify(solver, STORE)
        file.write_text(file.read_text())
        assert identify(solver, STORE).identity == before.identity
        file.write_text(f"new {file.name}")
        assert identify(solver, STORE).identity != before.identity
        assert Path(before.changed_file()).name == file.name
    assert identify(solver | {"version": 2}, STORE).identity == pinned


def test_what_a_script_uses_is_part_of_the_solver(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tools := tmp_path / "tools").mkdir()
    write_script(tools / "wrapper", 'exec "$(dirname "$0")/main.py" "$@" > ./log')
    write_script(tools / "main.py", "import os, first as f")
    (tools / "first.py").write_text("from second import x")
    for name in ("tools/second.py", "tools/unused.py", "log"):
        Path(name).touch()
    solver = {"command": "tools/wrapper {instance} {seed}", "solved": {"exit_codes": 0}}
    names = [Path(file).name for file in identify(solver, STORE).stamps]
    assert names == ["wrapper", "main.py", "first.py", "second.py"]
