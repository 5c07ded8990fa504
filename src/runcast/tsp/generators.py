"""portgen and portcgen, the generators of the 8th DIMACS Implementation Challenge."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from runcast.instances.generator import Generator
from runcast.settings import Count, Listed
from runcast.tsp.cities import FEWEST_CITIES, MAX_CITIES, Cities
from runcast.tsp.tsplib import format_tsplib

MODULUS, SIDE = 10**9, 10**6
CITIES_PER_CLUSTER = 100


def subtractive_stream(seed: int) -> Iterator[int]:
    """Knuth's generator, seeded as the originals seed it."""
    table, previous, current = [0] * 55, seed, 1
    table[0] = seed
    for i in range(1, 55):
        table[21 * i % 55] = current
        previous, current = current, (previous - current) % MODULUS
    for k in itertools.count(1):
        at = -k % 55
        table[at] = (table[at] - table[(at + 24) % 55]) % MODULUS
        if k > 165:
            yield table[at]


class PointGenerator(Generator):
    version, suffix = 1, ".tsp"
    fewest: ClassVar[int] = FEWEST_CITIES

    # A number, or the least and the most, between which each size is equally likely.
    cities: Annotated[
        list[Annotated[Count, Field(le=MAX_CITIES)]], Listed, Field(min_length=1, max_length=2)
    ]

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if not self.fewest <= self.cities[0] <= self.cities[-1]:
            raise ValueError(f"cities is a number from {self.fewest}, or a range like [500, 1200]")
        return self

    @property
    def file_bytes(self) -> int:
        return 24 * self.cities[-1]

    @staticmethod
    @abstractmethod
    def points(count: int, seed: int) -> np.ndarray:
        """Those that the original program writes."""

    def generate(self, random: np.random.RandomState) -> bytes:
        seed, count = random.randint(MODULUS), random.randint(self.cities[0], self.cities[-1] + 1)
        cities = Cities("EUC_2D", self.points(int(count), int(seed)))
        return format_tsplib(cities, f"{self.generator} N={count}, seed={seed}")


class Portgen(PointGenerator):
    """Uniform in a square."""

    @staticmethod
    def points(count: int, seed: int) -> np.ndarray:
        draws = np.fromiter(subtractive_stream(seed), float, 2 * count)
        return (draws // (MODULUS // SIDE)).reshape(count, 2)


class Portcgen(PointGenerator):
    """Normal around uniform centres."""

    fewest = CITIES_PER_CLUSTER

    @staticmethod
    def points(count: int, seed: int) -> np.ndarray:
        draws, spread = subtractive_stream(seed), 1 / math.sqrt(count)
        centres = [
            [int(next(draws) / MODULUS * SIDE) for _ in "xy"]
            for _ in range(count // CITIES_PER_CLUSTER)
        ]
        points = []
        for _ in range(count):
            x, y = centres[int(next(draws) / MODULUS * len(centres))]
            squared = 1.0
            while not 0 < squared < 1:  # Marsaglia's polar method
                u, v = (2 * next(draws) / MODULUS - 1 for _ in "uv")
                squared = u * u + v * v
            t = math.sqrt(-2 * math.log(squared) / squared)
            points.append((x + int(v * t * spread * SIDE), y + int(u * t * spread * SIDE)))
        return np.array(points, float)
