import gzip

import pandas as pd
import pytest

from runcast.errors import RuncastError
from runcast.runs.importing import Reading, read_runs
from runcast.tables import read_table, write_table

CLEAN = "instance,runtime,solved\n007,1234.5,true\nNA,0.25,false\n"
EXPECTED = [["007", "solved", 1234.5], ["NA", "cutoff", 0.25]]


def read(tmp_path, text, **options):
    (path := tmp_path / "runs.csv").write_bytes(text.encode())
    return read_runs(path, Reading(**options))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , ").upper(),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", ",\n"),
        "Runs of each instance, May\n\n" + CLEAN.replace("\n", "\n,,\n\n"),
        'sep=;\nSolved;Instance;Runtime\n1;007.cnf.xz;"1.234,5"\n0;NA;0,25\n',
        '"","instance","runtime","solved"\n"1","007","1,234.5",TRUE\n"2","NA",2.5e-1,FALSE\n',
        CLEAN.replace("NA,", "instance,runtime,solved\nNA,"),
        "instance,seed,status,steps,seconds,unit\n007,1,solved,9,1234.5,seconds\nNA,1,cutoff,9,0.25,seconds",
        "instance,seed,status,steps,seconds\n007,1,solved,,1234.5\nNA,1,cutoff,,0.25",
    ],
)
def test_tables_as_people_save_them_read_alike(tmp_path, text):
    assert read(tmp_path, text).table.iloc[:, :3].to_numpy().tolist() == EXPECTED


def test_compressed_files_and_data_frames_read_alike(tmp_path):
    (path := tmp_path / "runs.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    frame = pd.DataFrame(
        {"instance": ["007", "NA"], "runtime": [1234.5, 0.25], "solved": [True, False]}
    )
    typed = frame.astype({"instance": "category", "solved": "boolean"}).set_index("instance")
    typed.to_parquet(parquet := tmp_path / "runs.PARQUET", compression="zstd")
    (packed := tmp_path / "runs.parquet.gz").write_bytes(gzip.compress(parquet.read_bytes()))
    durations = frame.assign(runtime=pd.to_timedelta(frame.runtime, "s"))
    for source in (
        path,
        frame,
        frame.set_index(["instance", "solved"]),
        durations,
        parquet,
        packed,
    ):
        assert read_runs(source).table.iloc[:, :3].to_numpy().tolist() == EXPECTED


def test_a_broken_or_huge_parquet_file_is_refused(tmp_path, monkeypatch):
    pd.DataFrame({"instance": "a", "runtime": range(99)}).to_parquet(path := tmp_path / "r.parquet")
    monkeypatch.setattr("runcast.user_tables.MAX_CELLS", 100)
    with pytest.raises(RuncastError, match="more than the limit"):
        read_runs(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(RuncastError, match="not a sound Parquet file"):
        read_runs(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found no header"),
        ("instance,runtime,solved\n", "no rows"),
        ("instance,runtime\na,1\na,9\nb,9\n", "2 runs share the longest time, 9, and none"),
        ("instance,runtime,timed_out\na,1,no\na,9,yes\n", "if 'timed_out' is that"),
        ("instance,solver,runtime\na,x,1\na,y,9\n", "choose an `algorithm`, of x, y"),
        ("instance,runtime,solved\n" + "a,9,1\n" * 10 + "a,100,0\n", "looks like PAR10"),
        ("instance,time,status\na,3,0\na,20,0\nb,41,0\na,80,1\nb,80.2,1\n", "like an exit code"),
        ("instance,time,status\na,3,0\na,20,0\nb,41,0\nb,60,0\n", "like an exit code"),
        (CLEAN + "a,-1,true\n", "line 4: runtime must be a time of 0 or more"),
        (CLEAN + "\na,,false\n", "line 5: .* give the time at which"),
        (CLEAN + "a,3 s,true\n", "line 4: runtime is '3 s', not a number"),
        (CLEAN + "a,1,maybe\n", "line 4: solved is 'maybe'"),
        (CLEAN + ",1,true\n", "line 4: the instance's name is missing"),
        (CLEAN + "a,1,5,true\n", "line 4: more cells"),
        ("instance;runtime;solved\na;1.234;1\n", "line 2: .* decimals or thousands"),
        ("instance,runtime,Runtime,solved\na,1,2,1\n", "two columns"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(RuncastError, match=message):
        read(tmp_path, text)


def test_names_stay_text_in_a_spreadsheet_and_come_back_whole(tmp_path):
    names = ["=1+1", "'=x", "@a", "-b", "NA", "007", 'a,"b"']
    write_table(pd.DataFrame({"instance": names, "=f": -1.5}), path := tmp_path / "t.csv")
    assert path.read_text().splitlines()[:2] == ["instance,'=f", "'=1+1,-1.5"]
    assert read_table(path).to_dict("list") == {"instance": names, "=f": [-1.5] * 7}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("instance,par10,status\na,3,ok\na,100,timeout", {"cutoff": 10}),
        ("instance,runtime\na,3\na,100", {"cutoff": 10}),
        ("instance,runtime,status\na,3,1\na,10,0", {}),
        ("instance,runtime\na,3\na,10", {"cutoff": 10}),
        ("instance,flips,success\na,3,True\na,,False", {"cutoff": 10}),
        ("instance,solver,time,solved\na,x,3,1\na,y,7,1\na,x,10,0", {"algorithm": "x"}),
        (
            "Job,CPU s,Done\na,3,1\na,10,0",
            {"columns": {"instance": "job", "time": "CPU s", "status": "Done"}},
        ),
    ],
)
def test_other_peoples_conventions_can_be_stated(tmp_path, text, options):
    runs = read(tmp_path, text, **options).table
    assert runs.iloc[:, :3].to_numpy().tolist() == [["a", "solved", 3], ["a", "cutoff", 10]]


def test_an_aslib_folder_brings_its_cutoff(tmp_path):
    (tmp_path / "description.txt").write_text("algorithm_cutoff_time: 10\n")
    columns = ("instance_id", "repetition", "algorithm", "runtime", "runstatus")
    header = "% a note\n@RELATION r\n" + "".join(f"@attribute '{name}' X\n" for name in columns)
    rows = "@DATA\n'a,b.cnf',1,x,3,ok\n% another\n'a,b.cnf',2,x,100,timeout\nc,1,x,?,crash\n"
    (tmp_path / "algorithm_runs.arff").write_text(header + rows)
    runs = read_runs(tmp_path).table.iloc[:, :3].fillna(-1).to_numpy().tolist()
    assert runs == [["a,b", "solved", 3], ["a,b", "cutoff", 10], ["c", "error", -1]]


@pytest.mark.parametrize(
    ("source", "algorithm", "runs", "unsolved"),
    [
        ("aslib_SAT11-RAND", "march_rw_2011-03-02", 600, 0.582),
        ("aslib_TSP-ECJ2018", "eax", 18450, 0.214),
        ("sls-small/uf75-325.probsat.csv.xz", None, 100_000, 0.613),
        ("factoring/runs_35bit.csv", None, 36_000, 0),
    ],
)
def test_published_runs_read_as_their_sources_describe(shared, source, algorithm, runs, unsolved):
    table = read_runs(shared / "runs" / source, Reading(algorithm=algorithm)).table
    assert len(table) == runs
    assert (table.status != "solved").mean() == pytest.approx(unsolved, abs=6e-4)


def test_the_other_clock_is_kept_and_cut_off_in_proportion(tmp_path):
    text = "instance,flips,seconds,solved\na,50,1,1\na,400,8,1\n"
    assert read(tmp_path, text, cutoff=100).table.seconds.tolist() == [1, 2]


def test_names_that_look_like_numbers_come_back_as_they_were(tmp_path):
    names = ["007", "1.1", "1.10", "1e3"]
    write_table(pd.DataFrame({"instance": names}), tmp_path / "t.csv")
    assert read_table(tmp_path / "t.csv").instance.tolist() == names
