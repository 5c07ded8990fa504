"""Series of trials, as Helsgaun (2000) describes them.

Each walks along the surest edges of the best tours so far and chooses the rest at random, descends
from there, and gives the best tour those of its parts that are shorter.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import uint64

from runcast.jit import kernel
from runcast.rng import below, draw, scramble
from runcast.tsp.cities import Cities
from runcast.tsp.features.graph import edge_keys, sparse_graph
from runcast.tsp.features.held_karp import ascend
from runcast.tsp.features.lin_kernighan import descend
from runcast.tsp.features.merging import Parts, adopt, is_linked
from runcast.tsp.features.moves import Search, cost, new_search

CANDIDATES = 5  # of each city, as LKH has
UPKEEP, UPKEEP_PER_CITY = 2000, 5  # what a trial costs beside its descent, in units of that work


class Candidates(NamedTuple):
    neighbours: np.ndarray  # by rising α
    is_sure: np.ndarray  # whether the edge to each is in a minimum 1-tree


@dataclass(eq=False)
class Series:
    """Its tours are given as each city's two neighbours, which are -1 before the first."""

    best: np.ndarray
    former: np.ndarray  # the best before that
    length: float = np.inf
    work: int = 0


class Trials:
    """Makes the trials of any number of series, and merges all their tours into one `elite`."""

    def __init__(self, cities: Cities, seed: int) -> None:
        graph, ascent, count = sparse_graph(cities), ascend(cities), len(cities)
        neighbours = graph.best_neighbours(ascent.alpha, CANDIDATES)
        keys = edge_keys(np.array(np.broadcast_arrays(np.arange(count)[:, None], neighbours)))
        is_sure = np.isin(keys, edge_keys(graph.ends[:, ascent.alpha <= 0]))
        with_room = np.pad(neighbours, [(0, 0), (0, 4)], constant_values=-1)
        self.cities, self.candidates = cities, Candidates(neighbours, is_sure)
        self.search = new_search(cities, with_room, ascent.penalties)
        self.search.tour[:] = np.arange(count)
        self.parts, self.random = Parts.room_for(count), np.random.RandomState(seed)
        self.elite, self.made = self.new_series(), 0

    def new_series(self) -> Series:
        return Series(*np.full((2, len(self.cities), 2), -1, np.int32))

    def make(self, series: Series, most_work: int) -> None:
        search, candidates, kept = self.search, self.candidates, series.best
        if not series.work:
            kept = np.where(candidates.is_sure[:, :2], candidates.neighbours[:, :2], -1)
        _offer(search, candidates, series.best, series.former)
        _walk(search, candidates, series.best, series.former, self.random.randint(2**31))
        work = descend(search, kept, most_work)[1] + UPKEEP + UPKEEP_PER_CITY * len(self.cities)
        series.work, self.made = series.work + work, self.made + 1
        self._merge(self.elite, search.links)
        if self._merge(series, search.links):
            self._merge(self.elite, series.best)

    def _merge(self, series: Series, links: np.ndarray) -> bool:
        if series.length == np.inf:
            series.best[:], series.length = links, self.cities.tour_length(self.search.tour)
            return True
        merged = series.best.copy()
        if saved := adopt(self.search.space, merged, links.copy(), self.parts):
            series.best, series.former, series.length = merged, series.best, series.length - saved
        return saved > 0


@kernel
def _offer(search: Search, candidates: Candidates, best: np.ndarray, former: np.ndarray) -> None:
    """First the edges of both the best tours, then the given candidates, then those of either."""
    given, neighbours, costs = candidates.neighbours.shape[1], search.neighbours, search.costs
    for city in range(len(best)):
        costs[city], count = np.inf, 0
        for k in range(-2, given + 4):
            if k < 0:
                other = best[city, k] if is_linked(former, city, best[city, k]) else -1
            elif k < given:
                other = candidates.neighbours[city, k]
            else:
                other = best[city, k - given] if k < given + 2 else former[city, k - given - 2]
            is_new = other >= 0
            for at in range(count):
                is_new &= neighbours[city, at] != other
            if is_new:
                neighbours[city, count], costs[city, count] = other, cost(search, city, other)
                count += 1


@kernel
def _walk(
    search: Search, candidates: Candidates, best: np.ndarray, former: np.ndarray, seed: int
) -> None:
    """Where no candidate is left, it goes on at the next free city of the last tour."""
    count, last, is_placed = len(search.tour), search.spare, search.old_position
    counter, bits, _ = draw(scramble(uint64(seed)))
    start = np.int64(below(bits, count))
    for index in range(count):
        last[index], is_placed[index] = search.tour[(start + index) % count], 0
    city, looked = last[0], 0
    for index in range(count):
        search.tour[index], is_placed[city] = city, 1
        counter, bits, _ = draw(counter)
        chosen, top = -1, uint64(0)
        for k in range(candidates.neighbours.shape[1]):
            other = candidates.neighbours[city, k]
            if other >= 0 and not is_placed[other]:
                is_known = is_linked(best, city, other) | is_linked(former, city, other)
                is_kept = candidates.is_sure[city, k] & is_known
                rank = scramble(bits + uint64(k)) >> uint64(1) | uint64(is_kept) << uint64(63)
                if rank >= top:
                    chosen, top = other, rank
        while chosen < 0 and looked < count:
            chosen, looked = -1 if is_placed[last[looked]] else last[looked], looked + 1
        city = chosen
