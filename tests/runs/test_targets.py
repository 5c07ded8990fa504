import shutil
import time
from pathlib import Path

import pandas as pd
import pytest
from helpers import write_script

from runcast.errors import RuncastError
from runcast.instances.format import Format
from runcast.runs.merge import merge_parts
from runcast.runs.outcome import Cutoff, Outcome
from runcast.runs.request import Aim, Request
from runcast.runs.runners import open_solver
from runcast.runs.store import SegmentWriter
from runcast.runs.targets import Targets, read_optima
from runcast.seeds import run_seeds

MANIFEST = pd.DataFrame({"instance": ["a"], "digest": ["aa"], "bytes_digest": ["aa"]})
SOLVER = {"command": ["./solver", "{instance}", "{seed}"], "trace": r"^o (\S+)"}
SEEDS = run_seeds(1, "aa", 9).tolist()


def request(store, solver=SOLVER, **aim):
    common = {"scenario": "s", "problem": "other", "seed": 1, "measure": "steps", "runs": 2}
    aim = Aim(**{"long_runs": 1, "long_limits": {"steps": 99}} | aim)
    return Request(store=store, solver=solver, limits={"steps": 99}, aim=aim, **common)


def record(store, run, status, qualities, solver=SOLVER):
    """Ten steps and a second for each point."""
    trace = [(10 * i, float(i), quality) for i, quality in enumerate(qualities, 1)]
    steps, seconds = trace[-1][:2] if status == "solved" else (99, 9.9)
    with SegmentWriter(store, solver, "task", Cutoff(99)) as writer:
        writer.add("aa", SEEDS[run], Outcome(status, steps, seconds, seconds, trace=trace))


def read(store, part="full", solver=SOLVER, peers=(), **aim):
    wanted = request(store, solver, **aim)
    runs = merge_parts(wanted, solver, MANIFEST, Targets.of(wanted, solver, peers, MANIFEST))[
        part
    ].runs
    return [(run.status, run.steps) if run.settled else None for run in runs.itertuples()]


def test_a_better_run_moves_the_target_and_unsettles_those_that_stopped_before(tmp_path):
    record(tmp_path, 0, "cutoff", [120, 100])
    assert read(tmp_path, "long") == [("cutoff", 99)]
    assert read(tmp_path) == [("solved", 20), None]
    record(tmp_path, 1, "solved", [130, 110, 100])
    assert read(tmp_path) == [("solved", 20), ("solved", 30)]
    record(tmp_path, 2, "solved", [95])
    assert read(tmp_path) == [("cutoff", 99), None]
    assert read(tmp_path, gap=0.2) == [("solved", 20), ("solved", 20)]


def test_stored_targets_open_whole(tmp_path):
    """The fixture stands for what users hold. Never regenerate it."""
    shutil.copytree(Path(__file__).parents[1] / "fixtures/targets-1", tmp_path, dirs_exist_ok=True)
    assert read(tmp_path, gap=0.05) == [("solved", 20), ("solved", 30)]
    assert read(tmp_path) == [("cutoff", 99), None]  # another solver's checked record is 96


def test_a_run_that_stopped_at_a_target_is_no_long_run(tmp_path):
    record(tmp_path, 0, "solved", [100])
    assert read(tmp_path, "long") == [None]
    assert read(tmp_path, "long", optima={"a.tsp": 100}) == []


def test_maximising_with_negative_qualities(tmp_path):
    solver = SOLVER | {"maximise": True}
    record(tmp_path, 0, "cutoff", [-20.5, -11, -10], solver)
    assert read(tmp_path, solver=solver)[0] == ("solved", 30)
    assert read(tmp_path, solver=solver, gap=0.1)[0] == ("solved", 20)


def test_another_solvers_claim_counts_only_where_it_takes_part(tmp_path):
    other = SOLVER | {"trace": "(wrong)"}
    record(tmp_path, 0, "cutoff", [100])
    record(tmp_path, 0, "cutoff", [1], other)
    read(tmp_path, solver=other)
    assert read(tmp_path)[0] == read(tmp_path, peers=[other], shared=False)[0] == ("solved", 10)
    assert read(tmp_path, peers=[other])[0] == ("cutoff", 99)


def test_a_published_optimum_holds_until_it_is_beaten(tmp_path):
    targets = Targets.of(request(tmp_path, optima={"a": 50}, gap=0.5), SOLVER, [], MANIFEST)
    for found, expected in ((60, [75, 50, "published"]), (40, [60, 40, "best known"])):
        targets.note("aa", [(1, 1, found)])
        assert targets.table(MANIFEST).iloc[0].tolist() == ["a", *expected]
    with pytest.raises(RuncastError, match="none of the instances, which are named like 'a'"):
        Targets.of(request(tmp_path, optima={"b": 50}), SOLVER, [], MANIFEST)


def test_tables_of_optima(tmp_path):
    (path := tmp_path / "o.csv").write_text("Optima\nName;Optimum\na.tsp;7542\nb;\n\nc;1,5\n")
    assert read_optima(path) == {"a": 7542, "c": 1.5}
    path.write_text("name,optimum\na,1\na.tsp,2\n")
    with pytest.raises(RuncastError, match="line 3: a second, different optimum"):
        read_optima(path)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(body, target, **settings):
        write_script(tmp_path / "solver", body)
        with open_solver(SOLVER | settings, Format(), Path("store")) as bind:
            runner = bind(Path("my {seed} file"), None)
            return [runner(7, Cutoff(seconds=9, wall_seconds=30), target) for _ in range(2)][1]

    return run


def test_an_external_solver_is_stopped_at_the_target(run):
    start = time.monotonic()
    outcome = run("echo o 9; printf 'o 1'; sleep 0.05; echo 2; echo o 5; sleep 60", 5)
    assert (outcome.status, [point[2] for point in outcome.trace]) == ("solved", [9, 12, 5])
    assert time.monotonic() - start < 20


@pytest.mark.parametrize(
    ("body", "target", "status"),
    [
        ("echo o 5", 5, "solved"),
        ("echo o 6", 5, "cutoff"),
        ("echo o 6", None, "cutoff"),
        ("echo o 6; exit 1", 5, "error"),
        ("echo cost 5", 5, "error"),
    ],
)
def test_how_an_optimisers_run_ends(run, body, target, status):
    assert run(body, target).status == status


@pytest.mark.parametrize(("target", "told"), [(12.0, "12"), (None, "-1000000000000000")])
def test_a_parameter_file_is_filled_from_its_template(run, target, told):
    settings = {
        "command": ["./solver", "{tmpdir}/run.par"],
        "templates": {"run.par": "FILE = {instance}\nSEED = {seed}\nOPTIMUM = {target}\n"},
    }
    run('cp "$1" seen; echo o 99', target, **settings)
    path = Path("my {seed} file").absolute()
    assert Path("seen").read_text() == f"FILE = {path}\nSEED = 7\nOPTIMUM = {told}\n"
