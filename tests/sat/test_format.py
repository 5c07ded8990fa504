import gzip

import pytest

from runcast.sat.format import CnfFormat
from runcast.sat.formula import Formula

STANDARD = b"c hello\np cnf 2 1\n1 -2 0\n"


@pytest.mark.parametrize(
    ("name", "content", "copy"),
    [
        ("a.cnf", STANDARD, None),
        ("a.cnf.gz", gzip.compress(STANDARD, mtime=0), STANDARD),
        ("a.cnf", STANDARD + b"%\n0\n", b"p cnf 2 1\n1 -2 0\n"),
        ("a.cnf", STANDARD + b"0\n", b"p cnf 2 1\n1 -2 0\n"),
    ],
)
def test_external_solvers_get_standard_dimacs(tmp_path, name, content, copy):
    (path := tmp_path / name).write_bytes(content)
    assert CnfFormat().standard_copy(path, CnfFormat().load(path).instance) == copy


@pytest.mark.parametrize(
    ("output", "fault"),
    [
        ("s SATISFIABLE\nv 1\nv -2 3 0\n", None),
        ("v 1 3 0", None),
        ("version 1\ns UNSATISFIABLE", None),
        ("v 1 2 -3 0", "does not satisfy"),
        ("v 1 0", "does not satisfy"),
        ("v 1 -1 3 0", "both true and false"),
        ("v 1 3 4 0", "beyond"),
    ],
)
def test_printed_models_are_checked(output, fault):
    found = CnfFormat().fault_in_answer(Formula.from_clauses(3, [[1, 2], [-1, 3]]), output)
    assert found is None if fault is None else fault in found
