"""A tour under local search, and sequential moves on it.

A move is a row of cities: it removes the edge from each even place to the next, and adds the
edge from each odd place to the next, which for the last is the first.
"""

import math
from typing import NamedTuple

import numpy as np

from runcast.jit import inline, kernel
from runcast.tsp.cities import Cities, Space, length

EDGES, MOST_MOVES = 5, 50  # in a move, and moves in a chain
SHAPES = 2**EDGES * math.factorial(EDGES - 1)
HEAD, WAITING, TOUCHED, WORK = range(4)


class Search(NamedTuple):
    space: Space
    penalties: np.ndarray  # by city; they change no tour's rank, but guide the search
    neighbours: np.ndarray  # the candidates of each city
    costs: np.ndarray  # of the edges to them, and infinite where it has no more
    tour: np.ndarray
    position: np.ndarray
    links: np.ndarray  # each city's two neighbours on the tour
    link_costs: np.ndarray
    last_anchor: np.ndarray  # by city: the last to which it closed a move
    closing_cost: np.ndarray  # of that edge
    old_position: np.ndarray  # before the chain that is being tried
    spare: np.ndarray
    queue: np.ndarray  # of cities to try, as a ring
    is_queued: np.ndarray
    touched: np.ndarray  # the moves of the chain
    registers: np.ndarray
    move: np.ndarray
    best_move: np.ndarray
    best_gain: np.ndarray
    cuts: np.ndarray  # by edge of the move: its position; but for the first, from that one on
    verdicts: np.ndarray  # by edges and shape: 0 if not yet known, 2 if that leaves a tour, else 1
    # The ends of the pieces that a move cuts the tour into, numbered in the tour's order:
    end_of: np.ndarray  # by place in the move
    joined: np.ndarray
    end_position: np.ndarray


def new_search(cities: Cities, neighbours: np.ndarray, penalties: np.ndarray) -> Search:
    """A row of `neighbours` ends in -1 where its city has no more candidates."""
    count, each = len(cities), np.arange(len(cities))[:, None]
    costs = cities.distances(each, neighbours.clip(0)) + penalties[each] + penalties[neighbours]
    by_city = ("tour", "position", "old_position", "spare", "queue", "is_queued")
    by_place = ("move", "best_move", "cuts", "end_of", "joined", "end_position")
    return Search(
        cities.space,
        penalties,
        neighbours,
        np.where(neighbours < 0, np.inf, costs),
        links=np.zeros((count, 2), np.int32),
        link_costs=np.zeros((count, 2)),
        last_anchor=np.full(count, -1, np.int32),
        closing_cost=np.zeros(count),
        touched=np.zeros(2 * EDGES * MOST_MOVES, np.int32),
        registers=np.zeros(4, np.int64),
        best_gain=np.zeros(1),
        verdicts=np.zeros((EDGES + 1, SHAPES), np.int8),
        **{name: np.zeros(count, np.int32) for name in by_city},
        **{name: np.zeros(2 * EDGES, np.int32) for name in by_place},
    )


@inline
def cost(search: Search, i: int, j: int) -> float:
    return length(search.space, i, j) + search.penalties[i] + search.penalties[j]


@inline
def wrapped(index: int, count: int) -> int:
    return index + count * ((index < 0) - (index >= count))


@inline
def relink(search: Search, city: int) -> None:
    for side in range(2):
        other = search.tour[wrapped(search.position[city] + 2 * side - 1, len(search.tour))]
        search.links[city, side], search.link_costs[city, side] = other, cost(search, city, other)


@inline
def cut_at(search: Search, one: int, two: int) -> tuple[int, bool]:
    """The position before a tour's edge, and whether the tour meets `one` first."""
    first, second = search.position[one], search.position[two]
    is_forward = (second - first == 1) | (first - second == len(search.tour) - 1)
    return first if is_forward else second, is_forward


@inline
def _across(end: int, edges: int) -> int:
    """The other end of the same piece. Odd ends are where one starts."""
    return wrapped(end + 2 * (end & 1) - 1, 2 * edges)


@kernel
def leaves_a_tour(search: Search, edges: int) -> bool:
    """Whether the first so many edges of `move` do. Numbers and joins the ends of its pieces."""
    move, cuts, end_of, joined = search.move, search.end_position, search.end_of, search.joined
    for edge in range(edges):
        cuts[edge], is_forward = cut_at(search, move[2 * edge], move[2 * edge + 1])
        end_of[2 * edge] = not is_forward
    for edge in range(edges):
        for other in range(edges):
            end_of[2 * edge] += 2 * (cuts[other] < cuts[edge])
        end_of[2 * edge + 1] = end_of[2 * edge] ^ 1
    for edge in range(edges):
        one, two = end_of[2 * edge + 1], end_of[wrapped(2 * edge + 2, 2 * edges)]
        joined[one], joined[two] = two, one
    end, pieces = joined[2], 1
    while end != 1:
        end, pieces = joined[_across(end, edges)], pieces + 1
    return pieces == edges


@kernel
def make_move(search: Search, edges: int) -> None:
    """The longest piece stays where it is, and the others are laid out after it."""
    count, at, spare = len(search.tour), search.end_position, search.spare
    leaves_a_tour(search, edges)
    for place in range(2 * edges):
        at[search.end_of[place]] = search.position[search.move[place]]
    first, longest = 1, -1
    for end in range(1, 2 * edges, 2):
        size = wrapped(at[_across(end, edges)] - at[end], count)
        if size > longest:
            first, longest = end, size
    end, laid = search.joined[_across(first, edges)], 0
    while end != first:
        way, index = 2 * (end & 1) - 1, at[end]
        size = wrapped(way * (at[_across(end, edges)] - index), count) + 1
        for k in range(size):
            spare[np.uint32(laid + k)] = search.tour[np.uint32(wrapped(index + way * k, count))]
        laid += size
        end = search.joined[_across(end, edges)]
    after = at[_across(first, edges)] + 1
    for k in range(laid):
        index = wrapped(after + k, count)
        search.tour[np.uint32(index)], search.position[np.uint32(spare[k])] = spare[k], index
    for place in range(2 * edges):
        relink(search, search.move[place])
        search.touched[search.registers[TOUCHED]] = search.move[place]
        search.registers[TOUCHED] += 1
