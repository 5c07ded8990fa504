"""Input beyond a stated limit is refused. `benchmarks/limits.py` times that, under a memory cap."""

import gzip

import pytest
from readers import READERS, STORED, TRACES

import runcast
from runcast.errors import RuncastError
from runcast.files import read_json
from runcast.tsp.maps import read_places


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        ("DIMACS", "p cnf 9 1000000000000\n1 0", "the limits are"),
        ("runs", "instance,runtime" + ",x" * 10_000 + "\na,1", "limit of 10,000 columns"),
        ("runs", "instance,runtime" + ",x" * 9000 + "\n" * 30_000, "200,000,000 cells"),
        ("runs", "instance,runtime\na,1e300", "line 2: runtime must be .* at most 4.6e"),
        ("traces", TRACES.replace(",1,9,", ",1,1e300,"), "the quality 1e.300 is not from"),
        ("moptipy", READERS["moptipy"].text.replace("FEs: 50", "FEs: nan"), "the time nan"),
        ("ASlib cutoff", "algorithm_cutoff_time: -1", "found no algorithm_cutoff_time"),
        ("stored runs", STORED.replace("[99,30]", "[99]"), "line 1 .*lists differ in length"),
        ("stored runs", STORED.replace('"solved"', '"done"'), "line 1 is no batch of runs .status"),
    ],
    ids=lambda value: value[:12],
)
def test_a_refusal_names_its_cause(tmp_path, reader, text, message):
    with pytest.raises(RuncastError, match=message):
        READERS[reader](tmp_path, text.encode())


def test_a_map_that_expands_beyond_reason_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("runcast.tsp.maps.MAX_BYTES", 2**20)
    (path := tmp_path / "a.osm.gz").write_bytes(gzip.compress(b" " * 2**22))
    with pytest.raises(RuncastError, match="larger than the limit"):
        read_places(path)


def test_what_is_too_small_to_divide_by_counts_as_zero(tmp_path):
    (path := tmp_path / "a.csv").write_text(TRACES.replace("2,7,0", "2,7,1e-320"))
    assert runcast.read_traces(path).to_frame().quality.tolist() == [9, 4, 4, 8, 0]


def test_a_damaged_file_of_runcasts_own_is_named(tmp_path):
    (path := tmp_path / "a.json").write_text('{"values": ')
    with pytest.raises(RuncastError, match=r"a\.json is damaged .* delete it"):
        read_json(path)
