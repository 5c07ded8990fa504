"""A symmetric TSP instance, with the distances of TSPLIB95 (Reinelt 1995)."""

import functools
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from runcast.errors import RuncastError
from runcast.files import digest_bytes
from runcast.jit import inline, kernel

FEWEST_CITIES, MAX_CITIES, MAX_CITIES_IN_A_MATRIX = 3, 100_000, 5000
MAX_DISTANCE = 2**30 - 1  # solvers add distances up in 32 bits
EARTH_RADIUS = 6378.388  # as TSPLIB has it, in km

EUC, CEIL, ATT, MAN, MAX, GEO, XRAY1, XRAY2, EXPLICIT = range(9)
# The rule and the number of coordinates of each EDGE_WEIGHT_TYPE.
METRICS = {
    "EUC_2D": (EUC, 2),
    "EUC_3D": (EUC, 3),
    "CEIL_2D": (CEIL, 2),
    "ATT": (ATT, 2),
    "MAN_2D": (MAN, 2),
    "MAN_3D": (MAN, 3),
    "MAX_2D": (MAX, 2),
    "MAX_3D": (MAX, 3),
    "GEO": (GEO, 2),
    "XRAY1": (XRAY1, 3),
    "XRAY2": (XRAY2, 3),
    "EXPLICIT": (EXPLICIT, 0),
}


class Space(NamedTuple):
    """An instance as compiled code takes it."""

    rule: int
    points: np.ndarray  # cities x 3; for GEO, in radians
    matrix: np.ndarray  # empty unless the rule is EXPLICIT


@dataclass(frozen=True, eq=False)
class Cities:
    metric: str
    values: np.ndarray  # a row for each city: its coordinates or, if EXPLICIT, its distances
    credit: str = field(default="", kw_only=True)  # that must stay with the data

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_planar(self) -> bool:
        """Whether distances are those of a flat map."""
        return self.metric in ("EUC_2D", "CEIL_2D", "ATT")

    @functools.cached_property
    def digest(self) -> str:
        return digest_bytes(self.metric.encode(), (self.values + 0.0).astype("<f8").tobytes())

    @functools.cached_property
    def space(self) -> Space:
        rule, dimensions = METRICS[self.metric]
        points, matrix = np.zeros((len(self), 3)), np.zeros((0, 0), np.int32)
        if rule == EXPLICIT:
            matrix = np.ascontiguousarray(self.values, np.int32)
        elif rule == GEO:  # degrees, with the minutes after the point
            degrees = np.trunc(self.values)
            points[:, :2] = np.radians(degrees + (self.values - degrees) * 5 / 3)
        else:
            points[:, :dimensions] = self.values
        return Space(rule, points, matrix)

    @property
    def diameter(self) -> float:
        """No distance is longer."""
        if self.metric in ("EXPLICIT", "GEO"):
            return float(self.values.max() if self.metric == "EXPLICIT" else 4 * EARTH_RADIUS)
        with np.errstate(over="ignore"):
            return float(np.ptp(self.values, axis=0).sum() * (100 if "XRAY" in self.metric else 1))

    def checked(self, source: object) -> Cities:
        if not FEWEST_CITIES <= len(self) <= MAX_CITIES:
            limits = f"from {FEWEST_CITIES} to {MAX_CITIES:,}"
            raise RuncastError(f"{source}: {len(self):,} cities, where there must be {limits}")
        if self.diameter > MAX_DISTANCE:
            raise RuncastError(
                f"{source}: distances reach beyond {MAX_DISTANCE:,}; scale them down"
            )
        return self

    def subset(self, chosen: np.ndarray) -> Cities:
        rows = self.values[chosen]
        return Cities(self.metric, rows[:, chosen] if self.metric == "EXPLICIT" else rows)

    def distances(self, first: ArrayLike, second: ArrayLike, rounded: bool = True) -> np.ndarray:
        """Between the cities of two arrays, which broadcast."""
        pairs = np.array(np.broadcast_arrays(first, second), np.int64)
        found = np.empty(pairs.shape[1:])
        _measure(self.space, pairs.reshape(2, -1), rounded, found.reshape(-1))
        return found

    def tour_length(self, tour: np.ndarray) -> int:
        if not np.array_equal(np.sort(tour), np.arange(len(self))):
            raise ValueError("a tour visits each city once")
        return int(self.distances(tour, np.roll(tour, 1)).sum())


@inline
def distance(space: Space, i: int, j: int) -> float:
    """Before rounding."""
    rule, points = space.rule, space.points
    x, y, z = points[i, 0] - points[j, 0], points[i, 1] - points[j, 1], points[i, 2] - points[j, 2]
    if rule <= CEIL:
        return math.sqrt(x * x + y * y + z * z)
    if rule == EXPLICIT:
        return float(space.matrix[i, j])
    if rule == ATT:
        return math.sqrt((x * x + y * y) / 10)
    if rule == GEO:
        across, both = math.cos(y), math.cos(points[i, 0] + points[j, 0])
        cosine = 0.5 * ((1 + across) * math.cos(x) - (1 - across) * both)
        return EARTH_RADIUS * math.acos(max(min(cosine, 1.0), -1.0))
    x, y, z = abs(x), abs(y), abs(z)
    if rule == MAN:
        return x + y + z
    if rule == MAX:
        return max(x, y, z)
    x = min(x, abs(x - 360))
    return 100 * (max(x, y, z) if rule == XRAY1 else max(x / 1.25, y / 1.5, z / 1.15))


@inline
def length(space: Space, i: int, j: int) -> int:
    """What an edge adds to a tour."""
    exact = distance(space, i, j)
    if space.rule in (CEIL, ATT):
        return math.ceil(exact)
    return int(exact + (1.0 if space.rule == GEO else 0.5))


@kernel
def _measure(space: Space, pairs: np.ndarray, rounded: bool, found: np.ndarray) -> None:
    for k in range(len(found)):
        i, j = pairs[0, k], pairs[1, k]
        found[k] = length(space, i, j) if rounded else distance(space, i, j)
