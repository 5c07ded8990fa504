"""Cities from the points of interest of an OpenStreetMap extract."""

from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator
lazy import osmium

from runcast.errors import RuncastError
from runcast.files import (
    DECOMPRESSORS,
    MAX_BYTES,
    digest,
    read_chunks,
    read_json,
    stamp,
    write_json,
)
from runcast.instances.generator import MAX_INSTANCES, Source, evenly_spread, write_compressed
from runcast.instances.naming import find_instances
from runcast.settings import Count, Positive, Strings
from runcast.tsp.cities import FEWEST_CITIES, MAX_CITIES, Cities
from runcast.tsp.earth import cities_on_earth, project
from runcast.tsp.tsplib import MAP_CREDIT, format_tsplib

KEYS = ["amenity", "shop", "tourism", "leisure", "historic"]
MAX_PLACES, MAX_EXPANSION = 20_000_000, 100
Size = Annotated[Count, Field(ge=FEWEST_CITIES, le=MAX_CITIES)]


def read_places(path: Path, keys: Sequence[str] = KEYS) -> np.ndarray:
    """The distinct longitudes and latitudes of the nodes that have any of the keys."""
    if path.suffix.lower() in DECOMPRESSORS:  # osmium would go on for as long as it expands
        deque(read_chunks(path, max(MAX_BYTES, MAX_EXPANSION * (stamp(path) or [0])[0])), 0)
    degrees = array("d")
    try:
        # osmium would hand a name that begins like a URL to curl.
        nodes = osmium.FileProcessor(path.absolute(), osmium.osm.NODE)
        for node in nodes.with_filter(osmium.filter.KeyFilter(*keys)):
            if (place := node.location).valid():  # type: ignore[union-attr]
                degrees.extend((place.lon, place.lat))
            if len(degrees) > 2 * MAX_PLACES:
                raise RuntimeError(f"more than the limit of {MAX_PLACES:,} places")
    except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
        raise RuncastError(
            f"{path}: cannot be read as an OpenStreetMap extract ({error})"
        ) from None
    return np.unique(np.reshape(degrees, (-1, 2)), axis=0)


def cities_at(places: np.ndarray) -> Cities:
    return cities_on_earth(places, MAP_CREDIT)


class MapWindows(Source):
    """An instance for each extract, or for each of the disjoint squares that it is cut into."""

    version = 1

    extracts: Annotated[Strings, Field(min_length=1)]
    keys: Annotated[Strings, Field(min_length=1)] = KEYS
    window_km: Annotated[Positive, Field(ge=0.001)] | None = None
    min_cities: Size = 50  # a window with fewer is left out
    max_cities: Size = 5000  # one with more is cut into four

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.min_cities > self.max_cities:
            raise ValueError("min_cities cannot exceed max_cities")
        find_instances(self.extracts)
        return self

    @property
    def file_bytes(self) -> int:
        return 24 * self.max_cities + max(path.stat().st_size for path in self.inputs) // 100

    @property
    def inputs(self) -> list[Path]:
        return list(find_instances(self.extracts).values())

    def size(self, store: Path) -> int:
        """An extract that is still to be cut counts as one."""
        indexes = [self._index(extract, store) for extract in self.inputs]
        return sum(len(read_json(index)) if index.exists() else 1 for index in indexes)

    def paths(self, name: str, seed: int, store: Path) -> dict[str, Path]:
        return {
            f"{extract_name}{window}": index.with_name(f"window{window}.tsp.gz")
            for extract_name, extract in find_instances(self.extracts).items()
            if (index := self._index(extract, store)).exists()
            for window in read_json(index)
        }

    def make(
        self, name: str, seed: int, store: Path, jobs: int, most: int | None = None
    ) -> dict[str, Path]:
        for extract in self.inputs:
            if not (index := self._index(extract, store)).exists():
                self._cut(extract, index)
        paths = self.paths(name, seed, store)
        if not 0 < len(paths) <= MAX_INSTANCES:
            raise RuncastError(
                f"{name}: {len(paths):,} windows have {self.min_cities} places or more, where "
                f"there must be 1 to {MAX_INSTANCES:,}; change min_cities, window_km or keys"
            )
        return evenly_spread(paths, most)

    def _index(self, extract: Path, store: Path) -> Path:
        """Lists the windows, once all are written. Runs outlast a change of folder."""
        recipe = [self.model_dump(exclude={"extracts"}), self.version, extract.name, stamp(extract)]
        return store / "instances" / digest(recipe) / "windows.json"

    def _cut(self, extract: Path, index: Path) -> None:
        places, names = read_places(extract, self.keys), []
        for window, members in self._windows(places) if len(places) else ():
            content = format_tsplib(cities_at(places[members]).checked(extract))
            write_compressed(index.with_name(f"window{window}.tsp.gz"), content)
            names.append(window)
        write_json(index, names)

    def _windows(self, places: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        metres = project(places)
        metres -= metres.min(axis=0)

        def squares(
            name: str, members: np.ndarray, side: float
        ) -> Iterator[tuple[str, np.ndarray]]:
            cells = (metres[members] // side).astype(np.int64)
            cells -= cells.min(axis=0)
            order = np.lexsort(cells.T[::-1])
            starts = np.flatnonzero(np.diff(cells[order], axis=0).any(axis=1)) + 1
            for rows in np.split(order, starts):
                own = f"{name}-e{cells[rows[0], 0]}n{cells[rows[0], 1]}" if len(starts) else name
                if len(rows) > self.max_cities and side > 1:
                    yield from squares(own, members[rows], side / 2)
                elif self.min_cities <= len(rows) <= self.max_cities:
                    yield own, members[rows]

        side = 1000 * self.window_km if self.window_km else metres.max() + 1
        return squares("", np.arange(len(places)), side)
