"""Kruskal's algorithm, and the tree of its merges, from which bottlenecks are read."""

from typing import NamedTuple, Self

import numpy as np

from runcast.jit import inline, kernel


class Merges(NamedTuple):
    """A forest in which each component's root hangs below that of a larger one, once joined."""

    above: np.ndarray
    size: np.ndarray
    step: np.ndarray  # at which a root was hung
    edge: np.ndarray  # by step
    pairs: np.ndarray  # by step: of cities that it joined

    @classmethod
    def room_for(cls, cities: int) -> Self:
        return cls(*np.zeros((3, cities), np.int32), *np.zeros((2, cities - 1), np.int64))


@inline
def kruskal(ends: np.ndarray, order: np.ndarray, merges: Merges) -> None:
    above, size, steps = merges.above, merges.size, 0
    for city in range(len(above)):
        above[city], size[city], merges.step[city] = city, 1, len(above)
    for edge in order:
        small, large = ends[0, edge], ends[1, edge]
        while above[small] != small:
            small = above[small]
        while above[large] != large:
            large = above[large]
        if small != large:
            if size[small] > size[large]:
                small, large = large, small
            merges.edge[steps], merges.pairs[steps] = edge, np.int64(size[small]) * size[large]
            above[small], merges.step[small] = large, steps
            size[large] += size[small]
            steps += 1
            if steps == len(above) - 1:
                return


def merges_of(ends: np.ndarray, order: np.ndarray, cities: int) -> Merges:
    """`order` lists edges by rising weight, and must connect all cities."""
    merges = Merges.room_for(cities)
    _merge(ends, order, merges)
    return merges


def bottlenecks(merges: Merges, ends: np.ndarray) -> np.ndarray:
    """For each pair of cities, the heaviest edge on the tree's path between them."""
    found = np.empty(ends.shape[1], np.int64)
    _bottlenecks(merges, ends, found)
    return found


@kernel
def _merge(ends: np.ndarray, order: np.ndarray, merges: Merges) -> None:
    kruskal(ends, order, merges)


@kernel
def _bottlenecks(merges: Merges, ends: np.ndarray, found: np.ndarray) -> None:
    for k in range(len(found)):
        one, two, last = ends[0, k], ends[1, k], 0
        while one != two:
            if merges.step[one] > merges.step[two]:
                one, two = two, one
            last, one = merges.step[one], merges.above[one]
        found[k] = merges.edge[last]
