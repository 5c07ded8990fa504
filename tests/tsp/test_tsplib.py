import gzip
import itertools

import numpy as np
import pytest
import tsplib95
from helpers import small_cities
from hypothesis import given

from runcast.errors import RuncastError
from runcast.tsp.format import TspFormat
from runcast.tsp.tsplib import MAP_CREDIT, TRIANGLES, format_tsplib, parse_tsplib

POINTS = """\
NAME : square
TYPE : TSP
DIMENSION : 4
EDGE_WEIGHT_TYPE : EUC_2D
NODE_COORD_SECTION
1 0 0
2 30 0
3 30 40
4 0 40.5
EOF
"""


def matrix_file(layout, numbers, count=3):
    head = f"DIMENSION: {count}\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}"
    return f"{head}\nEDGE_WEIGHT_SECTION\n{numbers}\n"


def assert_as_tsplib95(text, pairs):
    cities, oracle = parse_tsplib(text.encode()), tsplib95.parse(text)
    nodes = list(oracle.get_nodes())
    assert len(cities) == len(nodes)
    pairs = [(i, j) for i, j in pairs(len(nodes)) if i != j]
    expected = [oracle.get_weight(nodes[i], nodes[j]) for i, j in pairs]
    assert cities.distances(*np.transpose(pairs)).tolist() == expected


def test_real_files_have_the_distances_of_tsplib95(shared, random):
    def pairs(n):
        return itertools.combinations(range(n), 2) if n < 230 else random.randint(n, size=(4000, 2))

    paths = sorted((shared / "tsplib").glob("*.tsp"))
    assert len(paths) == 31
    for path in paths:
        if path.stem == "linhp318":
            with pytest.raises(RuncastError, match="line 6: FIXED_EDGES_SECTION"):
                TspFormat().load(path)
        else:
            assert_as_tsplib95(path.read_text(), pairs)


@given(small_cities())
def test_every_kind_of_distance_is_written_and_read_as_tsplib95_reads_it(cities):
    content = format_tsplib(cities)
    assert parse_tsplib(content).digest == cities.digest
    if cities.metric != "GEO" or len(np.unique(cities.values, axis=0)) == len(cities):
        assert_as_tsplib95(content.decode(), lambda n: itertools.combinations(range(n), 2))


@pytest.mark.parametrize("layout", TRIANGLES)
def test_matrix_layouts(layout):
    numbers = " ".join(map(str, range(1, 16 if "DIAG" in layout else 11)))
    assert_as_tsplib95(matrix_file(layout, numbers, 5), lambda n: np.ndindex(n, n))


@pytest.mark.parametrize(
    "saved",
    [
        POINTS.lower().encode(),
        POINTS.replace("\n", "\r\n").encode("utf-8-sig"),
        POINTS.replace("\n", "\r").encode(),
        POINTS.replace(" : ", ":").replace(" ", "\t").replace("\n", " \n\n").encode(),
        POINTS.replace("EOF\n", "").replace("SECTION", "SECTION :").encode(),
        POINTS.replace("1 0 0\n2 30 0", "02 3.0e+01 -0\n1 0 0").encode(),
        ("My instance\nCOMMENT: Grötschel\nCOMMENT: again\n" + POINTS + "junk 1").encode("latin-1"),
    ],
)
def test_files_as_people_save_them(saved):
    assert parse_tsplib(saved).digest == parse_tsplib(POINTS.encode()).digest


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (POINTS.replace(": TSP", ": ATSP"), "line 2: TYPE is 'ATSP'"),
        (POINTS.replace("EUC_2D", "EUC2D"), "line 4: .*did you mean 'EUC_2D'"),
        (POINTS.replace(": 4", ": 5"), "line 9: .* 12 numbers.* 5 cities .* takes 15"),
        (POINTS.replace(": 4", ": 1000000000000"), "line 3: .* at most 100,000"),
        (POINTS.replace("40.5", "40,5"), "line 9: expected a number, found '40,5'"),
        (POINTS.replace("40.5", "nan"), "line 9: expected a number, found 'nan'"),
        (POINTS.replace("40.5", "1e999"), "too large"),
        (POINTS.replace("40.5", "1e10"), "distances reach beyond"),
        (POINTS.replace("3 30", "2 30"), "numbered from 1 to 4"),
        (POINTS.replace("NAME : square", "DIMENSION : 4"), "DIMENSION is given twice"),
        ("", "EDGE_WEIGHT_TYPE is missing"),
        (matrix_file("FULL_MATRIX", "0 1 2 1 0 3 2 4 0"), "from 2 to 3 differs from the way back"),
        (matrix_file("UPPER_ROW", "1 2.5 3"), "from 1 to 3 is no whole number"),
        (matrix_file("UPPER_ROW", "1 2 -3"), "from 2 to 3 is not from 0"),
        (matrix_file("UPPER_ROW", "1", 2), "2 cities, where there must be from 3"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(RuncastError, match=message):
        parse_tsplib(text.encode())


def test_the_maps_credit_survives_copying(tmp_path):
    text = POINTS.replace("NAME : square", "COMMENT : from OpenStreetMap")
    (path := tmp_path / "a.tsp.gz").write_bytes(gzip.compress(text.encode()))
    copy = TspFormat().standard_copy(path, TspFormat().load(path).instance)
    assert parse_tsplib(copy).credit == MAP_CREDIT
