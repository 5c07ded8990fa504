"""Generators, tables of points and maps."""

import numpy as np
import pytest
from helpers import all_distances

from runcast.errors import RuncastError
from runcast.tsp.earth import project
from runcast.tsp.format import TspFormat
from runcast.tsp.generators import Portcgen, Portgen
from runcast.tsp.maps import MapWindows
from runcast.tsp.tsplib import MAP_CREDIT, parse_tsplib

DISTINCT_PLACES = {
    "Helsinki.osm.pbf": 1652,
    "andorra.osm.pbf": 1327,
    "monaco.osm.pbf": 618,
    "baltimore.osm.pbf": 561,
    "liechtenstein.osm.pbf": 402,
    "krems.osm.gz": 214,
    "harrisburg.osm.pbf": 212,
    "pyrosm-test.osm.pbf": 10,
}


@pytest.mark.parametrize(
    ("generator", "first", "last", "sums"),
    [
        (Portgen, [140237, 801141], [47594, 950873], [508605748, 496415496]),
        (Portcgen, [877915, 39773], [835391, 90416], [521674817, 505088146]),
    ],
)
def test_generators_give_the_challenges_instances(generator, first, last, sums):
    points = generator.points(1000, 1000)
    assert [points[0].tolist(), points[-1].tolist(), points.sum(0).tolist()] == [first, last, sums]


def test_sizes_cover_their_range(random):
    generator = Portgen(generator="portgen", cities=[5, 8], count=1)
    assert {len(parse_tsplib(generator.generate(random))) for _ in range(60)} == {5, 6, 7, 8}
    with pytest.raises(ValueError, match="from 100"):
        Portcgen(generator="portcgen", cities=50, count=1)


@pytest.fixture
def load(tmp_path):
    def load(text, name="a.csv"):
        (tmp_path / name).write_text(text)
        return TspFormat().load(tmp_path / name).instance

    return load


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n0,0\n300.5,0\n0,400\n",
        "My shops\n\nName;Y;X\na;0;0\n\nb;0;300,5\nc;400;0\nTotal;400;300,5\n",
        "x,y\n0,0\n300.5,0\n0,400\nMean,133\n",
        "name,x,y\na,0,0\nb,300.5,0\nc,0,400\nAverage,100,133\n",
        "brand,x,y\nShell,0,0\nEsso,300.5,0\nTotal,0,400\n",
        "# x,y\n0,0\n300.5,0\n0,400\n",
        "# x y\n0 0\n300.5 0\n0 400\n",
        "0,0\n300.5,0\n0,400",
        "\n0 0\n300.5  0\n0 400\n",
        "0\t0\n300,5\t0\n0\t400\n",
    ],
)
def test_tables_of_points(load, text):
    assert load(text).values.tolist() == [[0, 0], [300.5, 0], [0, 400]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,0,0\n2,3,0\n3,0,4\n", "no header"),
        ("x,y\n0,0\n3,\n0,4\n", "line 3: y needs a finite number"),
        ("lat,lon\n0,0\n151,-33\n0,4\n", "line 3: .*swapped"),
        ("x,y\n0,0\n", "1 cities"),
        ("0,1\n0,0\n3,0\n0,4\n", "line 1: .* numbers of the columns"),
    ],
)
def test_faults_in_tables_of_points(load, text, message):
    with pytest.raises(RuncastError, match=message):
        load(text)


@pytest.mark.parametrize("header", ["X,Y,lon,lat", "X,height,lon,lat"])
def test_degrees_prevail_over_x_and_y(load, header):
    degrees = load("lon,lat\n0,0\n1,0\n0,1\n")
    assert load(f"{header}\n0,0,0,0\n1,0,1,0\n0,1,0,1\n").digest == degrees.digest


def test_points_in_the_unit_square_are_not_rounded_away(load):
    distances = all_distances(load("x,y\n0,0\n0.3,0\n0,0.4\n"))
    assert distances[np.triu_indices(3, 1)].tolist() == [3000, 4000, 5000]


@pytest.mark.parametrize(
    ("places", "metres"),
    [
        ([[0, 0], [1, 0]], 111_319),  # a degree of the equator
        ([[179.5, 0], [-179.5, 0]], 111_319),
        ([[10, 44.5], [10, 45.5]], 111_132),  # and of a meridian
        ([[0, 89.5], [180, 89.5]], 111_694),
        ([[144.424868, -37.951033], [143.926496, -37.652821]], 54_972),  # Vincenty's own example
    ],
)
def test_projection_keeps_distances_on_the_ellipsoid(places, metres):
    assert np.hypot(*np.diff(project(np.array(places, float)), axis=0)[0]) == pytest.approx(
        metres, abs=3
    )


def test_places_far_apart_are_measured_on_the_globe(load):
    distances = all_distances(load("lat,lon\n0,0\n0,-120.5\n90,0\n"))
    assert distances[np.triu_indices(3, 1)] == pytest.approx(
        [120.5 * 111.32, 10_019, 10_019], abs=2
    )


def test_real_extracts(shared):
    loaded = {name: TspFormat().load(shared / "osm" / name) for name in DISTINCT_PLACES}
    assert {name: len(one.instance) for name, one in loaded.items()} == DISTINCT_PLACES
    assert {one.credit for one in loaded.values()} == {MAP_CREDIT}


def write_map(path, places):
    nodes = (
        f'<node id="{i}" lon="{lon:.7f}" lat="{lat:.7f}"><tag k="{key}" v="x"/></node>'
        for i, (lon, lat, key) in enumerate(places, 1)
    )
    path.write_text(f'<?xml version="1.0"?><osm version="0.6">{"".join(nodes)}</osm>')


@pytest.mark.parametrize(
    ("settings", "windows"),
    [({}, [1]), ({"window_km": 4}, [9]), ({"max_cities": 60}, range(7, 17))],
)
def test_windows_share_the_places_out(tmp_path, random, settings, windows):
    places = [(*place, "shop") for place in random.uniform(0, 0.1, (400, 2))]
    write_map(tmp_path / "land.osm", [*places, places[0], (0.05, 0.05, "highway")])
    source = MapWindows(generator="osm", extracts=str(tmp_path / "*.osm"), min_cities=3, **settings)
    assert not source.paths("set", 1, tmp_path)
    files = source.make("set", 1, tmp_path, jobs=1)
    loaded = [TspFormat().load(path) for path in files.values()]
    assert len(files) == source.size(tmp_path) and len(files) in windows
    assert sum(len(one.instance) for one in loaded) == 400
    assert max(len(one.instance) for one in loaded) <= source.max_cities
    assert max(np.ptp(o.instance.values, axis=0).max() for o in loaded) <= 1e3 * (
        source.window_km or 12
    )
    assert {one.credit for one in loaded} == {MAP_CREDIT}
    assert all(name.startswith("land") for name in files)


def test_faults_in_maps(tmp_path, load):
    with pytest.raises(RuncastError, match="cannot be read as an OpenStreetMap extract"):
        load("no map", "a.osm.pbf")
    write_map(tmp_path / "few.osm", [(1, 1, "shop")])
    with pytest.raises(RuncastError, match="0 windows have 50 places"):
        MapWindows(generator="osm", extracts=str(tmp_path / "few.osm")).make("s", 1, tmp_path, 1)
