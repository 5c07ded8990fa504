"""Independent descents from noisy greedy tours."""

from typing import NamedTuple

import numpy as np

from runcast.tsp.features.construction import greedy_tour
from runcast.tsp.features.graph import Graph, edge_keys, tour_edges
from runcast.tsp.features.lin_kernighan import descend
from runcast.tsp.features.moves import Search

WORK_PER_CITY = 2000  # at most, in one descent


class Optima(NamedTuple):
    """Each field has a row for each descent."""

    starts: np.ndarray
    tours: np.ndarray
    improvements: np.ndarray

    @property
    def edges(self) -> np.ndarray:
        return np.array([edge_keys(tour_edges(tour)) for tour in self.tours])

    @property
    def shares(self) -> np.ndarray:
        """Of the tours that have it, for each edge that any has."""
        return np.unique(self.edges, return_counts=True)[1] / len(self.tours)


def local_optima(graph: Graph, search: Search, descents: int, seed: int) -> Optima:
    random, rows = np.random.RandomState(seed), []
    for _ in range(descents):
        search.tour[:] = start = greedy_tour(graph, random)
        improvements, _ = descend(
            search, np.full_like(search.links, -1), WORK_PER_CITY * len(start)
        )
        rows.append((start, search.tour.copy(), improvements))
    return Optima(*map(np.array, zip(*rows, strict=True)))
