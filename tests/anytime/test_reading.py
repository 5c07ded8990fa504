import json

import numpy as np
import pandas as pd
import pytest
from readers import MOPTIPY

import runcast
from runcast.errors import RuncastError

CLEAN = """\
algorithm,instance,run,evaluations,quality
hc,a,1,1,9
hc,a,1,5,4
hc,a,1,50,4
hc,a,2,1,8
hc,a,2,7,0
"""
POINTS = [[1, 9], [5, 4], [50, 4], [1, 8], [7, 0]]


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="t.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return saved


def points(source, **reading):
    return (
        runcast.read_traces(source, **reading).to_frame()[["time", "quality"]].to_numpy().tolist()
    )


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Runs\n\n" + CLEAN.upper().replace(",", ";").replace("\n", "\r\n"),
        "run,fes,f\n1,50,4\n1,1,9\n1,3,11\n1,5,6\n1,5,4\n2,7,0\n2,1,8\n2,9,0\n",
        "evaluations cost\n1 9\n5 4\n50 4\n1 8\n7 0\n",
    ],
)
def test_tables_as_people_save_them(saved, text):
    assert points(saved(text)) == POINTS


def test_a_run_is_known_up_to_its_closing_row_and_a_solved_one_for_ever(saved):
    traces = runcast.read_traces(saved(CLEAN + "hc,b,1,1,7\nhc,b,1,99,7\n")).traces
    np.testing.assert_array_equal(
        traces.at(np.array([4.0, 50, 60]))[:2], [[9, 4, np.nan], [8, 0, 0]]
    )
    assert [x.tolist() for x in traces.hitting_times(0.0)] == [[50, 7, 99], [False, True, False]]


def test_rising_qualities_are_maximised_towards_the_best_seen(saved):
    traces = runcast.read_traces(saved("seconds,fitness\n0,-3.5\n1,-1\n4,2.25\n")).traces
    assert (traces.sign, traces.gaps.tolist(), traces.is_bounded) == (-1, [5.75, 3.25, 0], False)


@pytest.mark.parametrize(
    ("text", "reading", "message"),
    [
        (CLEAN.replace("5,4", "5,"), {}, "line 3: quality must be a finite number"),
        (CLEAN.replace(",7,0", ",-7,0"), {}, "line 6: evaluations must be a time of 0 or more"),
        (CLEAN.replace("hc,a,2,1", "hc,,2,1"), {}, "line 5: the instance is missing"),
        ("t,f\n1,5\n2,9\n3,4\n4,8\n", {}, "both rise and fall"),
        ("t,f\n4,5\n3,6\n2,7\n1,8\n", {}, "time goes backwards"),
        ("t,f,optimum\n1,9,2\n2,8,3\n", {}, "line 3: optimum must be one value"),
        ("when,f\n1,5\n", {}, "no column named"),
        (CLEAN, {"bound": 1}, "0 is beyond the bound 1"),
        (CLEAN, {"algorithm": "hd"}, "unknown algorithm 'hd'"),
    ],
)
def test_faults_are_named(saved, text, reading, message):
    with pytest.raises(RuncastError, match=message):
        runcast.read_traces(saved(text), **reading)


def iohprofiler(saved, path="data/f1.dat"):
    runs = [{"evals": 50}, {"evals": 7}]
    about = {
        "function_id": 1,
        "function_name": "F",
        "maximization": False,
        "algorithm": {"name": "hc"},
    }
    saved(
        "evaluations raw_y x0\n1 9 0\n5 4 0\n50 77 0\nevaluations raw_y x0\n1 8 0\n7 0 0\n",
        "hc/data/f1.dat",
    )
    scenarios = [{"dimension": 1, "path": path, "runs": runs}]
    return saved(json.dumps(about | {"scenarios": scenarios}), "hc/IOHprofiler_f1_F.json")


def test_iohprofilers_last_row_is_not_the_best(saved, tmp_path):
    assert points(iohprofiler(saved)) == points(tmp_path) == POINTS
    with pytest.raises(RuncastError, match="leads out of its folder"):
        points(iohprofiler(saved, "../../secret"))


def test_moptipys_run_length_is_in_its_state(saved, tmp_path):
    path = saved(MOPTIPY, "rls/onemax/rls_onemax_0x1a.txt")
    assert points(path) == points(tmp_path) == POINTS[:3]
    assert points(path, columns={"time": "seconds"}) == [[0.001, 9], [0.002, 4], [0.03, 4]]


def test_real_logs(shared):
    folder = shared / "anytime/formats"
    table = (
        runcast.read_traces(folder / "iohprofiler")
        .to_frame()
        .groupby(["algorithm", "instance", "run"], sort=False)
    )
    listed = [
        (run["best"]["y"], run["evals"])
        for path in sorted(folder.glob("iohprofiler/*/*.json"))
        for run in json.loads(path.read_text())["scenarios"][0]["runs"]
    ]
    np.testing.assert_allclose(
        np.column_stack([table.quality.last(), table.time.last()]), listed, atol=1e-9
    )
    runs = runcast.read_traces(folder / "moptipy").traces.runs
    assert runs.groupby("algorithm").end.unique().map(list).to_dict() == {
        "rls_flip1": [np.inf],
        "rs": [2000],
    }
    assert len(runs) == 12 and len(listed) == 60


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("seconds,cost\n1,120\n4,105\n9,10", None),
        ("seconds,cost\n1,120\n4,105", None),
        ('"seconds","cost"\r"1","120"\r"4","105"\r', None),
        ("# time cost\n1 120\n4 105\n", None),
        ("1\t7000\t120\n4\t9000\t105\n", None),
        ("c hello\n1.0 o 120\nc more\n4.0 o 105\n9.0 o", r"^(?P<seconds>\S+) o (?P<quality>\d+)"),
        ("BEGIN_PROGRESS\nfes;timeMS;f\n1;1;120\n4;1;105\n9;", None),
    ],
)
def test_a_growing_log_is_read_up_to_its_last_whole_line(saved, text, pattern):
    found = runcast.forecast(saved(text, "job.log"), pattern=pattern).iloc[0]
    assert (found.now, found.present) == (4, 105)


def test_a_log_and_a_history_must_keep_one_clock(saved):
    with pytest.raises(RuncastError, match="in seconds, and the earlier ones in evaluations"):
        runcast.forecast(pd.DataFrame({"seconds": [1, 2], "quality": [9, 8]}), history=saved(CLEAN))


def test_sources_of_different_algorithms_are_read_together(saved):
    own, other = saved(CLEAN), saved(CLEAN.replace("hc", "sa"), "other.csv")
    both = runcast.read_traces([own, other]).to_frame()
    assert both.algorithm.tolist() == ["hc"] * 5 + ["sa"] * 5 and points([own, other]) == POINTS * 2
    with pytest.raises(RuncastError, match="more than one has traces of hc"):
        runcast.read_traces([own, own])
    with pytest.raises(RuncastError, match="units of time"):
        runcast.read_traces(
            [own, saved(other.read_text().replace("evaluations", "seconds"), "s.csv")]
        )
