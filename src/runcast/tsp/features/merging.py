"""The better parts of two tours (Möbius et al. 1999; Whitley, Hains and Howe 2009).

Tours are given as each city's two neighbours. The edges that only one of them has fall into
components, and each of those may be taken from either, so long as one cycle is left.
"""

from typing import NamedTuple

import numpy as np

from runcast.jit import inline, kernel
from runcast.tsp.cities import Space, length

MOST_PAIRED = 12  # partners tried for a part that alone would split the tour


class Parts(NamedTuple):
    cities: np.ndarray  # component by component
    starts: np.ndarray
    savings: np.ndarray  # of taking the other tour's edges
    is_listed: np.ndarray

    @classmethod
    def room_for(cls, count: int) -> Parts:
        return cls(*np.zeros((4, count + 1), np.int64))


@inline
def is_linked(links: np.ndarray, city: int, other: int) -> bool:
    return (links[city, 0] == other) | (links[city, 1] == other)


@inline
def _find_parts(space: Space, own: np.ndarray, other: np.ndarray, parts: Parts) -> int:
    parts.is_listed[:] = 0
    found = listed = 0
    for first in range(len(own)):
        is_alike = is_linked(own, first, other[first, 0]) & is_linked(own, first, other[first, 1])
        if is_alike or parts.is_listed[first]:
            continue
        parts.starts[found], parts.cities[listed], parts.is_listed[first] = listed, first, 1
        done, listed, twice = listed, listed + 1, 0
        while done < listed:
            city, done = parts.cities[done], done + 1
            for k in range(4):
                end = own[city, k] if k < 2 else other[city, k - 2]
                if not (is_linked(own, city, end) and is_linked(other, city, end)):
                    twice += length(space, city, end) * (1 if k < 2 else -1)
                    if not parts.is_listed[end]:
                        parts.cities[listed], parts.is_listed[end], listed = end, 1, listed + 1
        parts.savings[found], found = twice // 2, found + 1
    parts.starts[found] = listed
    return found


@inline
def _trade(own: np.ndarray, other: np.ndarray, parts: Parts, part: int) -> None:
    for city in parts.cities[parts.starts[part] : parts.starts[part + 1]]:
        for side in range(2):
            own[city, side], other[city, side] = other[city, side], own[city, side]
    parts.savings[part] *= -1


@kernel
def _is_one_cycle(links: np.ndarray) -> bool:
    previous, city, steps = 0, links[0, 0], 1
    while city:
        previous, city, steps = city, links[city, 0] + links[city, 1] - previous, steps + 1
    return steps == len(links)


@kernel
def _try(own: np.ndarray, other: np.ndarray, parts: Parts, one: int, two: int) -> bool:
    """Take one part, or two, if that leaves a tour."""
    for attempt in range(2):
        _trade(own, other, parts, one)
        if two != one:
            _trade(own, other, parts, two)
        if not attempt and _is_one_cycle(own):
            return True
    return False


@kernel
def adopt(space: Space, own: np.ndarray, other: np.ndarray, parts: Parts) -> int:
    """Shorten `own` by parts of `other`, which is spoilt, and return by how much."""
    found, saved = _find_parts(space, own, other, parts), 0
    if parts.savings[:found].sum() > 0:  # start from the shorter tour
        for part in range(found):
            saved += parts.savings[part]
            _trade(own, other, parts, part)
    for one in range(found):
        saving = parts.savings[one]
        if saving > 0 and _try(own, other, parts, one, one):
            saved += saving
    for one in range(found):
        for two in range(min(found, MOST_PAIRED) if parts.savings[one] > 0 else 0):
            saving = parts.savings[one] + parts.savings[two]
            if two != one and saving > 0 and _try(own, other, parts, one, two):
                saved += saving
                break
    return saved
