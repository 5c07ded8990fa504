"""TSP files, as the rest of runcast sees them."""

from pathlib import Path

import numpy as np

from runcast.errors import RuncastError
from runcast.files import read_bytes, uncompressed
from runcast.instances.format import Format, Loaded
from runcast.tsp.cities import FEWEST_CITIES, Cities
from runcast.tsp.tsplib import format_tsplib, parse_tsplib
lazy from runcast.tsp.maps import cities_at, read_places
lazy from runcast.tsp.points import read_points

TABLES, MAPS = (".csv", ".tsv", ".parquet", ".pq"), (".osm", ".pbf")


class TspFormat(Format):
    standard_suffix = ".tsp"

    @staticmethod
    def example() -> Cities:
        return Cities("EUC_2D", np.arange(40.0).reshape(-1, 2) ** 3 % 101)

    def load(self, path: Path) -> Loaded:
        cities = _read(path, uncompressed(path).suffix.lower())
        # External solvers are given a copy, which holds nothing else.
        return Loaded(cities, cities.digest, cities.digest, cities.credit)

    def standard_copy(self, path: Path, instance: Cities) -> bytes:
        """Solvers differ in the spellings and matrix layouts that they take."""
        return format_tsplib(instance)


def _read(path: Path, suffix: str) -> Cities:
    if suffix in TABLES:
        return read_points(path)
    if suffix in MAPS:
        if len(places := read_places(path)) < FEWEST_CITIES:
            raise RuncastError(f"{path}: {len(places)} points of interest are too few for a tour")
        return cities_at(places).checked(path)
    return parse_tsplib(read_bytes(path), str(path))
