import bz2
import gzip
import lzma

import pytest
from helpers import formulas
from hypothesis import given
from hypothesis import strategies as st

from runcast.errors import RuncastError
from runcast.files import read_bytes
from runcast.sat.dimacs import format_dimacs, parse_dimacs, read_dimacs

CLEAN = b"p cnf 3 2\n1 -2 0\n2 3 0\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        b"c caf\xe9\nc\n\np cnf 3  2 \n 1 -2 0\n2 3 0\n%\n0\n\n",
        CLEAN + b"0\n",
        CLEAN + b"\x1a",
        CLEAN.replace(b"\n", b"\r\n"),
        CLEAN.replace(b"\n", b"\r"),
        CLEAN.replace(b" ", b"\t"),
        CLEAN.upper().rstrip(),
        b"\xef\xbb\xbf" + CLEAN,
        b"p cnf 3 2\n1\n-2\nc between\n0 +2\n\n3 0 c done",
    ],
)
def test_layout_does_not_matter(content):
    formula = parse_dimacs(content)
    assert (formula.variables, formula.clause_lists()) == (3, [[1, -2], [2, 3]])
    assert formula.digest == parse_dimacs(CLEAN).digest


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("XZ", lzma), ("bz2", bz2)])
def test_compressed_files_are_read_unless_truncated(tmp_path, suffix, module):
    path = tmp_path / f"a.cnf.{suffix}"
    path.write_bytes(module.compress(CLEAN))
    assert read_dimacs(path).clause_lists() == [[1, -2], [2, 3]]
    path.write_bytes(module.compress(CLEAN)[:-6])
    with pytest.raises(RuncastError, match="truncated"):
        read_dimacs(path)


def test_an_archive_is_not_expanded_past_the_limit(tmp_path):
    path = tmp_path / "bomb.gz"
    path.write_bytes(gzip.compress(bytes(2**22)))
    with pytest.raises(RuncastError, match="limit of 1 MiB"):
        read_bytes(path, 2**20)


def test_odd_clauses_are_kept_as_written_but_indexed_tidily():
    formula = parse_dimacs(b"p cnf 3 4\n1 1 -2 0\n2 -2 3 0\n0\n-3 0\n")
    assert formula.clause_lists() == [[1, 1, -2], [2, -2, 3], [], [-3]]
    assert formula.index.lengths.tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "line 1: expected the header"),
        (b"c hi\n1 2 0\n", "line 2: expected the header"),
        (b"p wcnf 3 1 9\n9 1 0\n", "line 1: expected the header"),
        (b"p cnf 3 1000000000000\n", "line 1: the limits"),
        (b"p cnf 3 3\n1 0\n2 0\n", "line 3: only 2 of the header's 3"),
        (b"p cnf 3 2\r\n1 0\r\n2 3", "line 3: the last clause does not end"),
        (b"p cnf 3 1\n1 0\n2 0\n", "line 3: more clauses"),
        (b"p cnf 3 2\n1 0\n-4 0\n", "line 3: literal '-4' is beyond"),
        (b"p cnf 3 1\n18446744073709551617 0\n", "line 2: literal"),
        (b"p cnf 3 1\n1 2.5 0\n", "line 2: expected a literal"),
        (b"p cnf 3 1\n1 - 2 0\n", "line 2: expected a literal"),
        (b"p cnf 3 2\n1 0\n\0\0\0", "line 3: expected a literal"),
    ],
)
def test_faults_are_named_with_their_line(content, message):
    with pytest.raises(RuncastError, match=f"a.cnf, {message}"):
        parse_dimacs(content, "a.cnf")


@given(formulas())
def test_writing_and_reading_give_the_same_formula(formula):
    assert parse_dimacs(format_dimacs(formula)).clause_lists() == formula.clause_lists()


@given(formulas(), st.data())
def test_every_truncation_is_noticed(formula, data):
    content = format_dimacs(formula).rstrip()
    with pytest.raises(RuncastError):
        parse_dimacs(content[: data.draw(st.integers(0, len(content) - 1))])


def test_every_satlib_file_reads(shared):
    formulas = {path: read_dimacs(path) for path in shared.glob("satlib/*/*.cnf")}
    assert len(formulas) > 400
    assert {f.clauses for path, f in formulas.items() if "uf250" in path.name} == {1065}
