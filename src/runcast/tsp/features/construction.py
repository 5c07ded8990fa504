"""A first tour, by the greedy edge heuristic with some noise."""

import numpy as np

from runcast.jit import kernel
from runcast.tsp.cities import Space, distance
from runcast.tsp.features.graph import Graph

NOISE = 0.3  # the most by which an edge may seem longer


def greedy_tour(graph: Graph, random: np.random.RandomState) -> np.ndarray:
    count = len(graph.cities)
    noise = 1 + NOISE * random.random(len(graph.distances))
    order = np.argsort(noise * graph.distances, kind="stable")
    links, tour = np.full((count, 2), -1, np.int32), np.empty(count, np.int32)
    _link(graph.ends, order, links, np.arange(count))
    _chain(graph.cities.space, links, np.flatnonzero(links[:, 1] < 0), tour)
    return tour


@kernel
def _link(ends: np.ndarray, order: np.ndarray, links: np.ndarray, far_end: np.ndarray) -> None:
    """Take each edge in turn that joins the ends of two paths."""
    for edge in order:
        one, two = ends[0, edge], ends[1, edge]
        if links[one, 1] < 0 and links[two, 1] < 0 and far_end[one] != two:
            links[one, 0 if links[one, 0] < 0 else 1] = two
            links[two, 0 if links[two, 0] < 0 else 1] = one
            first, last = far_end[one], far_end[two]
            far_end[first], far_end[last] = last, first


@kernel
def _chain(space: Space, links: np.ndarray, loose: np.ndarray, tour: np.ndarray) -> None:
    """Walk each path, and go on from its end to the nearest loose end."""
    city, placed, left = loose[0], 0, len(loose)
    while placed < len(tour):
        first, previous = city, -1
        while city >= 0:
            tour[placed] = city
            placed += 1
            city, previous = links[city, 1 if links[city, 0] == previous else 0], city
        nearest, kept = np.inf, 0
        for k in range(left):
            if loose[k] != first and loose[k] != previous:
                loose[kept] = loose[k]
                kept += 1
                apart = distance(space, previous, loose[k])
                if apart < nearest:
                    city, nearest = loose[k], apart
        left = kept
