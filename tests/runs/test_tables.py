import gzip

import pandas as pd
import pytest

from runcast.errors import RuncastError
from runcast.runs.tables import read_runs
from runcast.tables import read_table, write_table

CLEAN = "instance,runtime,solved\n007,1234.5,true\nNA,0.25,false\n"
EXPECTED = [["007", "solved", 1234.5], ["NA", "cutoff", 0.25]]


def read(tmp_path, text, **options):
    (path := tmp_path / "runs.csv").write_bytes(text.encode())
    return read_runs(path, **options)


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
    assert read(tmp_path, text).table.to_numpy().tolist() == EXPECTED


def test_compressed_files_and_data_frames_read_alike(tmp_path):
    (path := tmp_path / "runs.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    frame = pd.DataFrame(
        {"instance": ["007", "NA"], "runtime": [1234.5, 0.25], "solved": [True, False]}
    )
    for source in (path, frame, frame.set_index("instance")):
        assert read_runs(source).table.to_numpy().tolist() == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found no header"),
        ("instance,runtime,solved\n", "no rows"),
        ("instance,runtime\na,1\n", "no column named 'status'"),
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
