"""Lin-Kernighan descent whose steps are sequential moves of up to five edges (Helsgaun 2000).

Its work is the number of candidate edges that it tries to add. Indices in the innermost loops are
unsigned, which spares numba's test for a negative one.
"""

import functools
from typing import Any

import numpy as np
from numpy import uint32

from runcast.jit import inline, kernel
from runcast.tsp.features.moves import (
    EDGES,
    HEAD,
    MOST_MOVES,
    TOUCHED,
    WAITING,
    WORK,
    Search,
    cost,
    cut_at,
    leaves_a_tour,
    make_move,
    relink,
    wrapped,
)


@inline
def _wake(search: Search, city: int) -> None:
    if not search.is_queued[city]:
        registers = search.registers
        search.queue[wrapped(registers[HEAD] + registers[WAITING], len(search.tour))] = city
        search.is_queued[city] = 1
        registers[WAITING] += 1


@inline
def _is_untouched(search: Search, one: int, two: int) -> bool:
    """Each move of a chain must end on such an edge, or it could go round in circles."""
    apart = abs(search.old_position[one] - search.old_position[two])
    is_original = (search.registers[TOUCHED] == 0) | (apart == 1) | (apart == len(search.tour) - 1)
    for place in range(0, search.registers[TOUCHED], 2):
        a, b = search.touched[place], search.touched[place + 1]
        is_original &= ((a != one) | (b != two)) & ((a != two) | (b != one))
    return is_original


@inline
def _closes(search: Search, edges: int, shape: int) -> bool:
    if not search.verdicts[edges, uint32(shape)]:
        search.verdicts[edges, shape] = 1 + leaves_a_tour(search, np.int64(edges))
    return search.verdicts[edges, uint32(shape)] == 2


@inline
def _closing_cost(search: Search, city: int) -> float:
    anchor = search.move[0]
    if search.last_anchor[city] != anchor:
        search.last_anchor[city] = anchor
        search.closing_cost[city] = cost(search, city, uint32(anchor))
    return search.closing_cost[city]


def _extending(deeper: Any, edges: int) -> Any:
    """The search from a move that has removed so many edges, with the gain before closing.

    A move's shape numbers the order and the directions in which the tour meets its edges.
    """

    @inline
    def extend(search: Search, gain: float, shape: int) -> int:
        move, cuts, links = search.move, search.cuts, search.links
        end = uint32(move[2 * edges - 1])
        for k in range(search.neighbours.shape[1]):
            city, left = uint32(search.neighbours[end, k]), gain - search.costs[end, k]
            if left == -np.inf:
                break
            if (left <= 0) | (city == links[end, 0]) | (city == links[end, 1]):
                continue
            search.registers[WORK] += 1
            for side in range(2):
                freed, total = uint32(links[city, side]), left + search.link_costs[city, side]
                gains = total - _closing_cost(search, freed) > 0.5
                if (edges + 1 == EDGES) & (not gains) & (total <= search.best_gain[0]):
                    continue
                cut, is_forward = cut_at(search, city, freed)
                cut = wrapped(cut - cuts[0], len(search.tour))
                rank, is_removed = 0, cut == 0
                for edge in range(1, edges):
                    rank, is_removed = rank + (cuts[edge] < cut), is_removed | (cuts[edge] == cut)
                if is_removed:
                    continue
                move[2 * edges], move[2 * edges + 1], cuts[edges] = city, freed, cut
                longer = 2 * (shape * edges + rank) + is_forward
                if gains and _closes(search, edges + 1, longer):
                    return edges + 1
                found = deeper(search, total, longer)
                if found:
                    return found
        return 0

    return extend


@inline
def _consider(search: Search, gain: float, shape: int) -> int:
    is_better = (gain > search.best_gain[0]) & _closes(search, EDGES, shape)
    if is_better and _is_untouched(search, search.move[-2], search.move[-1]):
        search.best_gain[0] = gain
        for place in range(2 * EDGES):
            search.best_move[place] = search.move[place]
    return 0


# Gives the edges of the first move that shortens the tour, or else 0 and leaves a `best_move`.
_find_move = functools.reduce(_extending, range(EDGES - 1, 0, -1), _consider)


@inline
def _improve(search: Search, anchor: int, freed: int) -> bool:
    """Chain moves from this edge until the tour is shorter, or else undo them."""
    move, registers, count = search.move, search.registers, len(search.tour)
    gain, registers[TOUCHED] = cost(search, anchor, freed), 0
    for step in range(MOST_MOVES):
        move[0], move[1], search.best_gain[0] = anchor, freed, 0
        search.cuts[0], is_forward = cut_at(search, anchor, freed)
        edges = _find_move(search, gain, np.int64(is_forward))
        if edges:
            make_move(search, edges)
            for place in range(registers[TOUCHED]):
                _wake(search, search.touched[place])
            return True
        if not search.best_gain[0] or abs(search.best_gain[0] - gain) < 1e-6:
            break
        for city in range(0 if step else count):
            search.old_position[city] = search.position[city]
        for place in range(2 * EDGES):
            move[place] = search.best_move[place]
        make_move(search, np.int64(EDGES))
        gain, freed = search.best_gain[0], move[-1]
    for city in range(count if registers[TOUCHED] else 0):
        index = uint32(search.old_position[city])
        search.position[city], search.tour[index] = index, city
    for place in range(registers[TOUCHED]):
        relink(search, search.touched[place])
    return False


@kernel
def descend(search: Search, kept: np.ndarray, most_work: int) -> tuple[int, int]:
    """Improve `tour` up to a local optimum or `most_work`, and give its improvements and work.

    No chain starts at the edge from a city to one of the two in its row of `kept`.
    """
    registers, count, improvements = search.registers, len(search.tour), 0
    registers[WORK] = 0
    for index in range(count):
        search.position[search.tour[index]] = index
    for city in search.tour:
        relink(search, city)
        _wake(search, city)
    while registers[WAITING]:
        city = search.queue[registers[HEAD]]
        registers[HEAD] = wrapped(registers[HEAD] + 1, count)
        registers[WAITING] -= 1
        search.is_queued[city] = 0
        for side in range(2 if registers[WORK] < most_work else 0):
            other = search.links[city, side]
            if other not in (kept[city, 0], kept[city, 1]) and _improve(search, city, other):
                improvements += 1
                break
    return improvements, registers[WORK]
