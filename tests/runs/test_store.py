import math
import shutil
from pathlib import Path

import pandas as pd
import pytest
from helpers import wait_until
from hypothesis import given
from hypothesis import strategies as st

from runcast.errors import RuncastError
from runcast.runs import store
from runcast.runs.merge import merge_parts
from runcast.runs.outcome import Cutoff, Outcome
from runcast.runs.plan import missing_runs, plan_round, seconds_left
from runcast.runs.request import Request
from runcast.runs.results import check_runs
from runcast.runs.scheduling import Scheduling
from runcast.runs.store import SegmentWriter, finite_limits, read_batches, solver_folder
from runcast.seeds import FIRST_PROBE_SEED, probe_seed, run_seeds

IDENTITY = {"builtin": "probsat", "parameters": {}, "version": 1}
MANIFEST = pd.DataFrame({"instance": ["a"], "digest": ["aa"], "bytes_digest": ["aa"]})
SEEDS = run_seeds(1, "aa", 1000).tolist()


def record(folder, cutoff, *outcomes):
    with SegmentWriter(folder, IDENTITY, "task", cutoff) as writer:
        for seed, (status, steps, seconds) in zip(SEEDS, outcomes, strict=False):
            writer.add("aa", seed, Outcome(status, steps, seconds, seconds))
    return writer.path


def request(folder, cutoff, runs=1, **changes):
    common = {"scenario": "s", "problem": "sat", "solver": IDENTITY, "seed": 1, "measure": "steps"}
    return Request(store=folder, runs=runs, limits=finite_limits(cutoff), **common | changes)


def merge_runs(wanted, identity, manifest):
    return merge_parts(wanted, identity, manifest)["full"]


def read(folder, cutoff, runs=1):
    table = merge_runs(request(folder, cutoff, runs), IDENTITY, MANIFEST).runs
    return [(r.status, r.steps, r.seconds) if r.settled else None for r in table.itertuples()]


@pytest.mark.parametrize(
    ("stored", "cutoff", "expected"),
    [
        (("solved", 80, 8.0), Cutoff(80), ("solved", 80, 8.0)),
        (("solved", 80, 8.0), Cutoff(1000), ("solved", 80, 8.0)),
        (("solved", 80, 8.0), Cutoff(20), ("cutoff", 20, 2.0)),
        (("solved", 80, 8.0), Cutoff(seconds=4), ("cutoff", 40, 4.0)),
        (("cutoff", 100, 10.0), Cutoff(100), ("cutoff", 100, 10.0)),
        (("cutoff", 100, 10.0), Cutoff(50), ("cutoff", 50, 5.0)),
        (("cutoff", 100, 10.0), Cutoff(101), None),
        (("cutoff", 100, 10.0), Cutoff(1000, 5), ("cutoff", 50, 5.0)),
        (("cutoff", 3, 0.3), Cutoff(100, 60, 90, 500), ("cutoff", 3, 0.3)),
        (("cutoff", 3, 0.3), Cutoff(100, 60, 900, 500), None),
        (("memout", 80, 8.0), Cutoff(1000, 60, 90, 500), ("memout", 80, 8.0)),
        (("memout", 80, 8.0), Cutoff(100, 60, 90, 501), None),
        (("error", 80, 8.0), Cutoff(1000), ("error", 80, 8.0)),
    ],
)
def test_status_is_derived_from_the_cutoff_on_reading(tmp_path, stored, cutoff, expected):
    record(tmp_path, Cutoff(100, 60, 90, 500), stored)
    assert read(tmp_path, cutoff) == [expected]


def test_of_several_records_the_most_telling_counts(tmp_path):
    record(tmp_path, Cutoff(10), ("cutoff", 10, 1.0), ("error", 0, 0.0), ("solved", 5, 0.5))
    record(tmp_path, Cutoff(99), ("solved", 50, 5.0), ("cutoff", 99, 9.9), ("solved", 5, 0.7))
    expected = [("solved", 50, 5.0), ("cutoff", 99, 9.9), ("solved", 5, 0.5), None]
    assert read(tmp_path, Cutoff(99), runs=4) == expected


@given(data=st.data())
def test_damage_loses_runs_but_never_alters_one(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("store")
    path = record(folder, Cutoff(99), ("solved", 12, 0.5))
    line = path.read_bytes()
    at = data.draw(st.integers(0, len(line) - 2))
    torn = data.draw(st.booleans())
    path.write_bytes(line[:at] if torn else line[:at] + bytes([line[at] ^ 1]) + line[at + 1 :])
    assert read(folder, Cutoff(99)) == [None]
    path.write_bytes(path.read_bytes() + b"\n" + line)
    assert read(folder, Cutoff(99)) == [("solved", 12, 0.5)]


def test_a_finished_run_reaches_the_disk_while_the_next_goes_on(tmp_path):
    with SegmentWriter(tmp_path, IDENTITY, "task", Cutoff(9)) as writer:
        writer.add("aa", SEEDS[0], Outcome("solved", 1, 0.1, 0.1))
        wait_until(lambda: read(tmp_path, Cutoff(9)) == [("solved", 1, 0.1)])


def test_a_full_disk_is_an_error_and_not_a_silent_loss(tmp_path):
    writer = SegmentWriter(tmp_path, IDENTITY, "task", Cutoff(9))
    writer.path = Path("/dev/full")
    with pytest.raises(RuncastError, match="cannot write runs"), writer:
        writer.add("aa", 1, Outcome("solved", 1, 0.1, 0.1))


def test_a_store_of_format_1_opens_whole(tmp_path):
    """The fixture stands for what users hold. Never regenerate it."""
    shutil.copytree(Path(__file__).parents[1] / "fixtures/store-1", tmp_path, dirs_exist_ok=True)
    expected = [
        ("solved", 12, 0.5),
        ("cutoff", 99, 4.0),
        ("error", pytest.approx(math.nan, nan_ok=True), 0.25),
    ]
    assert read(tmp_path, Cutoff(99), runs=3) == expected
    merged = merge_runs(request(tmp_path, Cutoff(99), 3, traced_runs=3), IDENTITY, MANIFEST)
    assert (merged.outputs, merged.traces) == ({2: "boom"}, {0: [(3, 0.1, 7.0)]})


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(store, "FORMAT", store.FORMAT + 1)
        record(tmp_path, Cutoff(9), ("solved", 1, 0.1))
    with pytest.raises(RuncastError, match="newer runcast"):
        list(read_batches(solver_folder(tmp_path, IDENTITY), {"aa"}))


def test_seconds_of_different_cpus_are_not_pooled_silently(tmp_path, monkeypatch):
    for model, count in (("old", 1), ("new", 2)):
        monkeypatch.setattr(store, "cpu_model", lambda model=model: model)
        record(tmp_path, Cutoff(9), *[("solved", 1, 0.1)] * count)

    def settled(**changes):
        wanted = request(tmp_path, Cutoff(9), 2, **changes)
        merged = merge_runs(wanted, IDENTITY, MANIFEST)
        check_runs(merged, wanted)
        return merged.runs.settled.sum()

    with pytest.raises(RuncastError, match=r"different CPUs: 'new' \(1 runs\), 'old'"):
        settled(measure="seconds")
    assert settled(measure="steps") == settled(measure="seconds", pool_cpu_models=True) == 2
    assert [settled(measure="seconds", cpu_model=model) for model in ("old", "new")] == [1, 2]


@given(st.integers(), st.integers(1, 3000))
def test_more_runs_only_append_seeds_and_probes_use_none_of_them(master, count):
    seeds = run_seeds(master, "aa", count)
    assert len(set(seeds)) == count
    assert list(run_seeds(master, "aa", 2 * count)[:count]) == list(seeds)
    assert 0 < seeds.min() <= seeds.max() < FIRST_PROBE_SEED <= probe_seed("aa", "x") < 2**31


def planned(folder, runs, cutoff, **scheduling):
    wanted = request(folder, cutoff, runs)
    table = merge_runs(wanted, IDENTITY, MANIFEST).runs
    return plan_round(table, wanted, IDENTITY, {"aa": folder}, Scheduling(**scheduling), 2)


@pytest.mark.parametrize(
    ("seconds_each", "runs", "workers"),
    [(1e-4, 1000, 1), (0.1, 1000, 2), (36, 1000, 26), (360, 109, 26)],  # 25, evened out
)
def test_jobs_follow_cpu_time_and_not_the_number_of_runs(tmp_path, seconds_each, runs, workers):
    record(tmp_path, Cutoff(99), *[("solved", 50, seconds_each)] * 10)
    tasks = planned(tmp_path, runs, Cutoff(99)).tasks
    assert len(tasks) == workers
    assert sorted(seed for task in tasks for seed in task.seeds["aa"]) == sorted(SEEDS[10:runs])


def test_workers_fit_the_wall_limit_with_their_longest_run(tmp_path):
    record(tmp_path, Cutoff(seconds=300), *[("solved", 50, 100.0)] * 10)
    tasks, minutes = planned(tmp_path, 1000, Cutoff(seconds=300), wall_minutes=20)
    assert tasks[0].box_seconds + 300 < 60 * minutes <= 60 * 20


def test_crashes_are_tried_again_only_where_they_dominate(tmp_path):
    record(tmp_path, Cutoff(9), ("solved", 1, 0.1), *[("error", 1, 0.1)] * 2)
    runs = merge_runs(request(tmp_path, Cutoff(9), 3), IDENTITY, MANIFEST).runs
    assert [len(missing_runs(runs[:count])) for count in (2, 3)] == [0, 2]


def test_a_mended_crash_does_not_come_back_under_a_higher_cutoff(tmp_path):
    record(tmp_path, Cutoff(9), ("error", 0, 0.1))
    record(tmp_path, Cutoff(9), ("cutoff", 9, 0.9))
    assert read(tmp_path, Cutoff(9)) + read(tmp_path, Cutoff(99)) == [("cutoff", 9, 0.9), None]
    record(tmp_path, Cutoff(99), ("error", 50, 5.0))
    assert read(tmp_path, Cutoff(99)) == [("error", 50, 5.0)]


@pytest.mark.parametrize(
    ("stored", "limit", "changes", "settled"),
    [
        ("solved", 9, {"measure": "seconds"}, True),
        ("solved", 5, {"measure": "seconds"}, False),
        ("cutoff", 9, {"measure": "steps"}, False),
        ("error", 9, {}, True),
        ("error", 9, {"crash_retries": 1}, False),
    ],
)
def test_runs_without_steps_count_only_where_they_can(tmp_path, stored, limit, changes, settled):
    record(tmp_path, Cutoff(9), (stored, None, 0.1))
    runs = merge_runs(request(tmp_path, Cutoff(limit), **changes), IDENTITY, MANIFEST).runs
    assert runs.settled.tolist() == [settled]


def test_a_cutoff_that_cannot_stop_the_solver_saves_no_time(tmp_path):
    record(tmp_path, Cutoff(10, 60), ("solved", 1000, 30.0))
    wanted = request(tmp_path, Cutoff(10, 60), 3, solver={"command": ["solver", "{instance}"]})
    assert seconds_left(merge_runs(wanted, IDENTITY, MANIFEST).runs, wanted) == 60
