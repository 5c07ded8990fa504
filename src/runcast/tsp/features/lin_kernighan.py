"""Chained Lin-Kernighan search (Lin and Kernighan 1973; Martin, Otto and Felten 1991).

Removing an edge leaves a path. Each exchange joins its free end to a city further along, and so
reverses a prefix of it. While a chain of exchanges is tried, only the lengths of those prefixes
are kept; the tour itself changes once a chain has proved shorter.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from runcast.jit import inline, kernel
from runcast.rng import below, draw, scramble
from runcast.tsp.cities import Cities, Space, length

DEPTH = 24
BREADTH = (5, 3, 2)  # the choices tried at the first levels; one after that
KICK_WALK = 12  # steps between the cities that a kick cuts at
MOST_FLIPS = 4096  # to undo; a kick that leads to more is kept
TINY = 1e-6
HEAD, WAITING, FLIPS, MOVES = range(4)


class Search(NamedTuple):
    space: Space
    neighbours: np.ndarray  # the candidates of each city, and -1 where it has no more
    costs: np.ndarray  # of the edges to them
    penalties: np.ndarray  # by city; they change no tour's rank, but guide the search
    tour: np.ndarray
    position: np.ndarray
    queue: np.ndarray  # of cities to try, as a ring
    is_queued: np.ndarray
    flips: np.ndarray  # start and length of each reversal since the last kick
    registers: np.ndarray
    # By level of the chain:
    prefix: np.ndarray
    free_end: np.ndarray
    joined: np.ndarray
    gain: np.ndarray
    tried: np.ndarray  # a bit for each candidate
    breadth: np.ndarray


def new_search(cities: Cities, neighbours: np.ndarray, penalties: np.ndarray) -> Search:
    count, each = len(cities), np.arange(len(cities))[:, None]
    costs = cities.distances(each, neighbours.clip(0)) + penalties[each] + penalties[neighbours]
    tour, position, queue, is_queued = np.zeros((4, count), np.int32)
    prefix, free_end, joined, tried, breadth = np.zeros((5, DEPTH + 1), np.int64)
    state = (tour, position, queue, is_queued, np.zeros((MOST_FLIPS, 2), np.int64))
    levels = (prefix, free_end, joined, np.zeros(DEPTH + 1), tried, breadth)
    return Search(
        cities.space, neighbours, costs, penalties, *state, np.zeros(4, np.int64), *levels
    )


@inline
def _cost(search: Search, i: int, j: int) -> float:
    return length(search.space, i, j) + search.penalties[i] + search.penalties[j]


@inline
def _wrapped(index: int, count: int) -> int:
    return index + count * ((index < 0) - (index >= count))


@inline
def _wake(search: Search, city: int) -> None:
    if not search.is_queued[city]:
        registers = search.registers
        search.queue[_wrapped(registers[HEAD] + registers[WAITING], len(search.tour))] = city
        search.is_queued[city] = 1
        registers[WAITING] += 1


@kernel
def _reverse(tour: np.ndarray, position: np.ndarray, start: int, size: int) -> None:
    count = len(tour)
    end = _wrapped(start + size - 1, count)
    for _ in range(size // 2):
        first, last = tour[start], tour[end]
        tour[start], tour[end], position[first], position[last] = last, first, end, start
        start, end = _wrapped(start + 1, count), _wrapped(end - 1, count)


@inline
def _flip(search: Search, start: int, size: int) -> None:
    _reverse(search.tour, search.position, start, size)
    if search.registers[FLIPS] < MOST_FLIPS:
        search.flips[search.registers[FLIPS], 0] = start
        search.flips[search.registers[FLIPS], 1] = size
    search.registers[FLIPS] += 1


@inline
def _commit(search: Search, anchor: int, levels: int) -> None:
    count = len(search.tour)
    for level in range(levels):
        here, size = search.position[anchor], search.prefix[level]
        is_forward = search.tour[_wrapped(here + 1, count)] == search.free_end[level]
        start = _wrapped(here + 1 if is_forward else here - size, count)
        if 2 * size > count:  # reversing the rest gives the same cycle
            start, size = _wrapped(start + size, count), count - size
        _flip(search, start, size)
        _wake(search, search.free_end[level])
        _wake(search, search.joined[level])
    _wake(search, search.free_end[levels])
    _wake(search, anchor)


@inline
def _before(search: Search, city: int, origin: int, way: int, level: int) -> tuple[int, int]:
    """The city's index on the path as the chain has left it, and the city before it."""
    count, prefix = len(search.tour), search.prefix
    index = _wrapped(way * (search.position[city] - origin), count)
    for k in range(level):
        index = prefix[k] - 1 - index if index < prefix[k] else index
    earlier = max(index - 1, 0)
    for k in range(level - 1, -1, -1):
        earlier = prefix[k] - 1 - earlier if earlier < prefix[k] else earlier
    return index, search.tour[_wrapped(origin + way * earlier, count)]


@inline
def _was_added(search: Search, one: int, two: int, level: int) -> bool:
    found = False
    for k in range(level):
        end, joined = search.free_end[k], search.joined[k]
        found |= ((end == one) & (joined == two)) | ((end == two) & (joined == one))
    return found


@inline
def _improve(search: Search, anchor: int, way: int) -> float:
    """Apply the first chain from this edge that shortens the tour, and return by how much."""
    origin = _wrapped(search.position[anchor] + way, len(search.tour))
    search.free_end[0], search.gain[0] = (
        search.tour[origin],
        _cost(search, anchor, search.tour[origin]),
    )
    search.tried[0], search.breadth[0] = 0, BREADTH[0]
    level, best_gain, best_levels = 0, TINY, 0
    while level >= 0:
        end, gain = search.free_end[level], search.gain[level]
        choice, choice_gain, choice_index, choice_end = -1, -np.inf, 0, 0
        for k in range(search.neighbours.shape[1] if search.breadth[level] else 0):
            city, left = search.neighbours[end, k], gain - search.costs[end, k]
            if city < 0 or city == anchor or left <= best_gain or search.tried[level] >> k & 1:
                continue
            index, freed = _before(search, city, origin, way, level)
            total = left + _cost(search, city, freed)
            if index > 1 and total > choice_gain and not _was_added(search, city, freed, level):
                choice, choice_gain, choice_index, choice_end = k, total, index, freed
        if choice < 0:
            if best_levels:
                _commit(search, anchor, best_levels)
                return best_gain
            level -= 1
            continue
        search.tried[level] |= 1 << choice
        search.breadth[level] -= 1
        search.prefix[level], search.joined[level] = choice_index, search.neighbours[end, choice]
        level += 1
        search.free_end[level], search.gain[level], search.tried[level] = choice_end, choice_gain, 0
        search.breadth[level] = BREADTH[level] if level < len(BREADTH) else level < DEPTH
        closed = choice_gain - _cost(search, choice_end, anchor)
        if closed > best_gain:
            best_gain, best_levels = closed, level
    return 0.0


@kernel
def _descend(search: Search) -> float:
    registers, gained = search.registers, 0.0
    while registers[WAITING]:
        city = search.queue[registers[HEAD]]
        registers[HEAD] = _wrapped(registers[HEAD] + 1, len(search.tour))
        registers[WAITING] -= 1
        search.is_queued[city] = 0
        for way in (1, -1):
            gain = _improve(search, city, way)
            if gain:
                gained += gain
                registers[MOVES] += 1
                break
    return gained


@kernel
def optimise(search: Search, tour: np.ndarray) -> int:
    """Descend from the tour to a local optimum, and return the number of improvements."""
    search.registers[:] = 0
    for index in range(len(tour)):
        search.tour[index], search.position[tour[index]] = tour[index], index
        _wake(search, tour[index])
    _descend(search)
    return search.registers[MOVES]


@inline
def _wander(search: Search, city: int, counter: uint64) -> tuple[int, uint64]:
    for _ in range(KICK_WALK):
        counter, bits, _ = draw(counter)
        step = search.neighbours[city, below(bits, search.neighbours.shape[1])]
        city = city if step < 0 else step
    return city, counter


@kernel
def kick(search: Search, kicks: int, seed: int) -> int:
    """Try double bridges, each with a descent, and return how many shortened the tour."""
    tour, count, counter, improved = search.tour, len(search.tour), scramble(uint64(seed)), 0
    for _ in range(kicks):
        counter, bits, _ = draw(counter)
        centre = np.int64(below(bits, count))
        one, counter = _wander(search, centre, counter)
        two, counter = _wander(search, centre, counter)
        three, counter = _wander(search, centre, counter)
        a, b = search.position[centre], search.position[one]
        c, d = search.position[two], search.position[three]
        a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
        a, b, c, d = min(a, c), min(max(a, c), min(b, d)), max(max(a, c), min(b, d)), max(b, d)
        if a == b or b == c or c == d:
            continue
        change, search.registers[FLIPS] = 0.0, 0
        for cut, partner in ((a, c), (b, d), (c, a), (d, b)):
            after = tour[_wrapped(cut + 1, count)]
            change += _cost(search, tour[partner], after) - _cost(search, tour[cut], after)
            _wake(search, tour[cut])
            _wake(search, after)
        for start, stop in ((a, b), (b, c), (c, d), (a, d)):
            _flip(search, start + 1, stop - start)
        change -= _descend(search)
        improved += change < -0.5
        if change > 0.5 and search.registers[FLIPS] <= MOST_FLIPS:
            for k in range(search.registers[FLIPS] - 1, -1, -1):
                _reverse(tour, search.position, search.flips[k, 0], search.flips[k, 1])
    return improved
